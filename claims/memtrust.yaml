# memtrust is a benchmark of agent-memory back ends. These are its claims about itself.
vendor: memtrust
package: memtrust-cli==0.3.7
dependencies_as_of: release

drafted:
  - {package: memtrust-cli==0.3.7, checked: 93, failed: 0}

claims:
  - id: memtrust-degraded-search
    says: >-
      memtrust detects a degraded MemPalace search: it reads the warnings and available_in_scope
      fields of a reply, and MemPalace has the code to send them.
    tags: [search]
    source:
      by: vendor
      url: https://github.com/RudrenduPaul/memtrust/blob/84ac4a248540431d9a9e9f84b3784fa00f5ad817/src/memtrust/adapters/base.py
      docstring: memtrust.adapters.base.RetrievalWarning
      quote: confirmed against the real, merged MemPalace/mempalace#1005 PR diff
    # Whether that PR was merged is a claim of its own: mempalace-pr-1005-merged.
    issues: ["MemPalace/mempalace#1005"]
    # Unpinned, this is the MemPalace that was current on the day of memtrust's release.
    with: [mempalace]
    probe:
      - script: probes/memtrust.py::read_search_reply
        kwargs:
          reply: {results: [], warnings: [vector search failed], available_in_scope: 50}
        path: degraded_retrieval
        equals: {warnings: [vector search failed], available_in_scope: 50}
      - code: mempalace
        contains: available_in_scope
    expect: PARTIAL

  - id: memtrust-no-credentials
    says: With no credentials, memtrust reports all four back ends as SKIPPED and exits with status 0.
    tags: [cli]
    source:
      by: vendor
      url: https://github.com/RudrenduPaul/memtrust/blob/84ac4a248540431d9a9e9f84b3784fa00f5ad817/README.md
      readme: package
      quote: every backend reports SKIPPED, the command exits cleanly
    probe:
      - command: &run [memtrust, run, --backends, "mempalace,mem0,zep,openviking", --eval, all]
        path: exit_code
        equals: 0
      - command: *run
        path: stdout
        matches: '(?s)mempalace: SKIPPED.*mem0: SKIPPED.*zep: SKIPPED.*openviking: SKIPPED'
    expect: PASS
