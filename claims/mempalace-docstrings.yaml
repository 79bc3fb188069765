# From `ledger draft --all`, which found nothing false in this release: a few statements that hold.
vendor: MemPalace
tags: [docstrings]
package: mempalace==3.5.0
dependencies_as_of: release
source: {by: vendor}

drafted:
  - {package: mempalace==3.5.0, checked: 212, failed: 0}

claims:
  - id: mempalace.entity_detector.detect_entities-languages-default
    says: The default of languages in mempalace.entity_detector.detect_entities is ("en",).
    source:
      quote: Tuple of language codes whose entity patterns should be applied (union). Defaults to ``("en",)``.
      docstring: mempalace.entity_detector.detect_entities
    probe:
      parameter: mempalace.entity_detector.detect_entities
      name: languages
      equals: [en]
      documented: true

  - id: mempalace.layers.memorystack.wake_up-wing-f09055
    says: mempalace.layers.MemoryStack.wake_up has a parameter wing.
    source:
      quote: 'wing: Optional wing filter for L1 (project-specific wake-up).'
      docstring: mempalace.layers.MemoryStack.wake_up
    probe:
      parameter: mempalace.layers.MemoryStack.wake_up
      name: wing
      documented: true

  - id: mempalace.searcher.search_memories-wing
    says: mempalace.searcher.search_memories has a parameter wing.
    source:
      quote: 'wing: Optional wing filter.'
      docstring: mempalace.searcher.search_memories
    probe:
      parameter: mempalace.searcher.search_memories
      name: wing
      documented: true

  - id: mempalace.searcher.search_memories-room
    says: mempalace.searcher.search_memories has a parameter room.
    source:
      quote: 'room: Optional room filter.'
      docstring: mempalace.searcher.search_memories
    probe:
      parameter: mempalace.searcher.search_memories
      name: room
      documented: true

  - id: mempalace.searcher.search_memories-max_distance
    says: mempalace.searcher.search_memories has a parameter max_distance.
    source:
      quote: 'max_distance: Max cosine distance threshold. The palace collection uses'
      docstring: mempalace.searcher.search_memories
    probe:
      parameter: mempalace.searcher.search_memories
      name: max_distance
      documented: true
