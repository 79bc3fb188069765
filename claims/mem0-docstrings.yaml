# From `ledger draft`: where Mem0's docstrings and its code disagree.
vendor: Mem0
tags: [docstrings]
package: mem0ai==2.0.8
dependencies_as_of: release
env:
  MEM0_TELEMETRY: "False"
source: {by: vendor}

drafted:
  - {package: mem0ai==2.0.8, checked: 812, failed: 1}

claims:
  - id: mem0.embeddings.base.embeddingbase.embed-memory_action-default-b755f5
    says: The default of memory_action in mem0.embeddings.base.EmbeddingBase.embed is None.
    # This is the abstract method. Its implementations do have the default.
    source:
      quote: embedding to use. Must be one of "add", "search", or "update". Defaults to None.
      docstring: mem0.embeddings.base.EmbeddingBase.embed
    probe:
      parameter: mem0.embeddings.base.EmbeddingBase.embed
      name: memory_action
      equals: null
      documented: true
    expect: FAIL
