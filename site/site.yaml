title: Vendor ledger
description: What is said about agent-memory packages, checked against the real thing.
pinned:
  - hindsight_api.memoryengine.create_memory_bank-shown-7ad725
  - rich.console.console.screen-hide_cursor-default-b615a8
  - mempalace-palace-class
  - server-memory-entity-type
