# The same questions, put to whichever release is newest. Any verdict is accepted: these are here
# so that the history shows when an answer changes.
vendor: MemPalace
package: mempalace
dependencies_as_of: release
tags: [newest]
source:
  by: self
expect: any

claims:
  - id: mempalace-newest-palace-class
    says: The newest release has a Palace class.
    probe:
      attribute: mempalace.Palace

  - id: mempalace-newest-kg-palace-path
    says: >-
      Called as a library, the newest release's knowledge graph stores its facts under
      MEMPALACE_PALACE_PATH.
    issues: ["MemPalace/mempalace#1568"]
    timeout: 180
    probe:
      script: probes/mempalace.py::knowledge_graph_location
      path: inside_palace
      equals: true

  - id: mempalace-newest-available-in-scope
    says: The newest release's source mentions available_in_scope.
    issues: ["MemPalace/mempalace#1005"]
    probe:
      code: mempalace
      contains: available_in_scope

  - id: mempalace-newest-readme-96-6
    says: The newest release's long description states 96.6%.
    probe:
      readme: package
      figure: 96.6%
