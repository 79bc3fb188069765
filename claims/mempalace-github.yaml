# Claims about MemPalace's repository. They are skipped where GitHub cannot be reached.
vendor: MemPalace
tags: [github]

claims:
  # Ancestry in git can prove "merged" but never "not merged", so these ask the API.
  - id: mempalace-pr-1005-merged
    says: PR 1005, which adds warnings and a fallback to search, was merged.
    source:
      by: third-party
      url: https://github.com/RudrenduPaul/memtrust/blob/84ac4a248540431d9a9e9f84b3784fa00f5ad817/src/memtrust/adapters/base.py
      quote: confirmed against the real, merged MemPalace/mempalace#1005 PR diff
    probe:
      pull_request: MemPalace/mempalace#1005
      state: merged
    expect: FAIL

  # memtrust reports that the next two were closed without merging.
  - id: mempalace-pr-433-merged
    says: PR 433, on how benchmark results are reported, was merged.
    source:
      by: self
      url: &memtrust-readme https://github.com/RudrenduPaul/memtrust/blob/84ac4a248540431d9a9e9f84b3784fa00f5ad817/README.md
    probe:
      pull_request: MemPalace/mempalace#433
      state: merged
    expect: FAIL

  - id: mempalace-pr-729-merged
    says: PR 729, on how benchmark results are reported, was merged.
    source:
      by: self
      url: *memtrust-readme
    probe:
      pull_request: MemPalace/mempalace#729
      state: merged
    expect: FAIL

  - id: mempalace-pr-835-merged
    says: PR 835, an audit of the README's claims, was merged.
    source:
      by: self
      url: https://github.com/MemPalace/mempalace/pull/835
    probe:
      pull_request: MemPalace/mempalace#835
      state: merged
    expect: PASS

  - id: mempalace-pr-835-released
    says: The tag v3.3.1 contains the commit that PR 835 was squashed into.
    source:
      by: self
      url: https://github.com/MemPalace/mempalace/pull/835
    repo: MemPalace/mempalace
    probe:
      commit: 62df24599e58e7fd38caf32de29214e9c0f5680c
      in: v3.3.1
    expect: PASS

  # The next three figures have not been confirmed independently, and counts move.
  - id: mempalace-pr-729-minutes-open
    says: PR 729 was closed within seven minutes of being opened.
    source:
      by: third-party
      url: *memtrust-readme
      quote: "#729 within seven minutes of being opened"
    probe:
      pull_request: MemPalace/mempalace#729
      path: minutes_open
      at_most: 7
    expect: any

  - id: mempalace-issue-27-thumbs-up
    says: Issue 27, which questions the benchmark figures, has at least 232 thumbs-up reactions.
    source: &issue-27-counts
      by: third-party
      url: *memtrust-readme
      quote: 232 thumbs-up reactions and 39 comments
    probe:
      issue: MemPalace/mempalace#27
      path: 'reactions."+1"'
      at_least: 232
    expect: any

  - id: mempalace-issue-27-comments
    says: Issue 27, which questions the benchmark figures, has at least 39 comments.
    source: *issue-27-counts
    probe:
      issue: MemPalace/mempalace#27
      path: comments
      at_least: 39
    expect: any

  # `ledger sweep ID --commits` shows the commits at which each figure enters and leaves.
  - id: mempalace-git-readme-96-6
    says: The README, as rewritten on 2026-04-14, states 96.6%.
    source: &rewritten-readme
      by: self
      url: https://github.com/MemPalace/mempalace/commit/65bf1ebda3527348cdc6b783077912fb6504c932
    repo: MemPalace/mempalace
    ref: &rewrite 65bf1ebda3527348cdc6b783077912fb6504c932
    probe:
      readme: git:README.md
      figure: 96.6%
    expect: PASS

  - id: mempalace-git-readme-84-2
    says: The README, as rewritten on 2026-04-14, states 84.2%.
    source: *rewritten-readme
    repo: MemPalace/mempalace
    ref: *rewrite
    probe:
      readme: git:README.md
      figure: 84.2%
    expect: FAIL

  - id: mempalace-git-readme-100
    says: The README, as rewritten on 2026-04-14, headlines 100% on LongMemEval.
    source: *rewritten-readme
    repo: MemPalace/mempalace
    ref: *rewrite
    probe:
      readme: git:README.md
      # A bare "100%" would also match the disclaimer that replaced the headline.
      matches: 'LongMemEval[\s\S]{0,60}(?<![\d.])100%'
    expect: FAIL

watch:
  - issue: MemPalace/mempalace#27
    note: Questions the README's benchmark figures.
  - issue: MemPalace/mempalace#1568
    fixed_when: mempalace-kg-palace-path
    note: As a library, the knowledge graph ignores MEMPALACE_PALACE_PATH.
  - issue: MemPalace/mempalace#1629
    fix: MemPalace/mempalace#1630
    fixed_when: mempalace-wake-up-newest
    note: Wake-up lists the oldest drawers first.
  - issue: MemPalace/mempalace#433
  - issue: MemPalace/mempalace#729
  - issue: MemPalace/mempalace#1005
    note: Would have added warnings and a fallback to search.
