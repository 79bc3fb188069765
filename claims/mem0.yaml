# Since 2.0.0, search takes the user in `filters`, while add still takes `user_id`. A harness that
# misses this gets only errors, and may report them as the product's score.
vendor: Mem0
package: mem0ai==2.0.8
dependencies_as_of: release
env:
  MEM0_TELEMETRY: "False"

claims:
  - id: mem0-add-user-id
    says: Memory.add declares a user_id parameter.
    tags: [api]
    source:
      by: vendor
      url: &repository https://github.com/mem0ai/mem0
      docstring: mem0.Memory.add
      quote: ID of the user creating the memory
    probe:
      parameter: mem0.Memory.add
      name: user_id
    expect: PASS

  - id: mem0-search-user-id
    says: Memory.search(query, user_id=...) finds that user's memories.
    tags: [search]
    # The example in the README of 1.0.11.
    source: &old-example
      by: vendor
      url: *repository
      readme: package
      quote: memory.search(query=message, user_id=user_id
    timeout: 180
    probe:
      script: probes/mem0.py::search
      args: [Alice drinks green tea.]
      path: results[].memory
      contains: Alice drinks green tea.
      # The script lets these through only when search itself refuses user_id.
      fails_on: [ValueError, TypeError]
    expect: FAIL

  - id: mem0-search-user-id-declared
    says: Memory.search accepts user_id, judging by its signature.
    tags: [api, search]
    source: *old-example
    probe:
      parameter: mem0.Memory.search
      name: user_id
    # The signature ends in **kwargs, so only a call can tell.
    expect: INCONCLUSIVE

  - id: mem0-search-filters
    says: 'Memory.search(query, filters={"user_id": ...}) finds that user''s memories.'
    tags: [search]
    source:
      by: vendor
      url: *repository
      readme: package
      quote: 'memory.search(query=message, filters={"user_id": user_id}'
    timeout: 180
    probe:
      script: probes/mem0.py::search
      args: [Alice drinks green tea.]
      kwargs: {through_filters: true}
      path: results[].memory
      contains: Alice drinks green tea.
      # 1.0.11 refuses this call with a ValidationError of its own.
      fails_on: [ValueError, TypeError, ValidationError]
    expect: PASS
