# From `ledger draft`: where the README and docstrings of Hindsight's server disagree with its code.
# The first four are the README's Python example, in which no call after `initialize` can work.
vendor: Hindsight
package: hindsight-api-slim==1.1.0
dependencies_as_of: release
source: {by: vendor}

drafted:
  - {package: hindsight-api-slim==1.1.0, checked: 2322, failed: 5}

claims:
  - id: hindsight_api.memoryengine.create_memory_bank-shown-7ad725
    says: There is hindsight_api.MemoryEngine.create_memory_bank, as the README shows.
    tags: [readme]
    source:
      quote: bank = await memory.create_memory_bank(
      readme: sdist:README.md
    probe:
      attribute: hindsight_api.MemoryEngine.create_memory_bank
      on_instance: true
      own_module: true
    expect: FAIL

  - id: hindsight_api.memoryengine.retain-memory_bank_id-shown-25c133
    says: hindsight_api.MemoryEngine.retain takes memory_bank_id, as the README shows.
    tags: [readme]
    source: {quote: 'memory_bank_id=bank.id,', readme: 'sdist:README.md'}
    probe: {parameter: hindsight_api.MemoryEngine.retain, name: memory_bank_id}
    expect: FAIL

  - id: hindsight_api.memoryengine.recall-memory_bank_id-shown-01f731
    says: hindsight_api.MemoryEngine.recall takes memory_bank_id, as the README shows.
    tags: [readme]
    source: {quote: 'memory_bank_id=bank.id,', readme: 'sdist:README.md'}
    probe: {parameter: hindsight_api.MemoryEngine.recall, name: memory_bank_id}
    expect: FAIL

  - id: hindsight_api.memoryengine.reflect-shown-4a35cf
    says: There is hindsight_api.MemoryEngine.reflect, as the README shows.
    tags: [readme]
    source: {quote: response = await memory.reflect(, readme: 'sdist:README.md'}
    probe:
      attribute: hindsight_api.MemoryEngine.reflect
      on_instance: true
      own_module: true
    expect: FAIL

  - id: hindsight_api.localstcrossencoder.__init__-max_concurrent-default-7131c3
    says: The default of max_concurrent in hindsight_api.LocalSTCrossEncoder.__init__ is 2.
    tags: [docstrings]
    source:
      quote: 'max_concurrent: Maximum concurrent reranking calls (default: 2)'
      docstring: hindsight_api.LocalSTCrossEncoder.__init__
    probe:
      parameter: hindsight_api.LocalSTCrossEncoder.__init__
      name: max_concurrent
      equals: 2
      documented: true
    expect: FAIL
