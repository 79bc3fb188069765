shelf_life: never
vendor: Acme
claims:
  - {id: pull-request, says: It was merged., probe: {state: merged, pull_request: "acme/demo#2"}}
  # These two mean the same, and format 1 gives them different fingerprints.
  - {id: state-short, says: It is closed., probe: {contains: clo, state: closed, issue: "acme/demo#1"}}
  - id: state-long
    says: It is closed.
    probe: {contains: clo, equals: closed, path: state, issue: "acme/demo#1"}
  - id: commit
    says: v1.0 has the first commit.
    repo: acme/demo
    probe: {exists: true, in: v1.0, commit: "47e61bba9d159ff4e31ac6774c63941764b6ed1d"}
  - id: readme-git
    says: The README says fast.
    repo: acme/demo
    ref: main
    source: {readme: "git:README.md", quote: It is fast, by: vendor}
    probe: {contains: fast, readme: "git:README.md"}
watch:
  - {vendor: Acme, note: A note., triage: deferred, fix: "acme/demo#2", issue: "acme/demo#1"}
