# Every key of a claim.
source: {url: "https://example.invalid/docs", by: vendor}
conditions: {mode: default}
shelf_life: never
claims:
  - control:
      probe: {raises: InvalidVersion, args: [x], call: packaging.version.parse}
      conditions: {mode: control}
      timeout: 50
      env: {B: "2", A: "1"}
      needs:
        files: {in/file.txt: {sha256: d6449ad05c941ce8eed9a90e076558240321f2f4bf8e0df411abb9b381c9a78d, url: "http://127.0.0.1:47613/file.txt"}}
        network: false
        env: [SAMPLE_KEY]
      ref: v1.0
      repo: acme/demo
      dependencies_as_of: 2023-01-01
      build: false
      python: 3.11
      with: [six==1.16.0]
      package: packaging==21.3
    issues: ["acme/demo#1", "https://example.invalid/tickets/7"]
    formerly: [earlier-name]
    depends_on: [attribute]
    expect: PASS
    probe: {raises: InvalidVersion, args: [x], call: packaging.version.parse}
    conditions: {host: any}
    timeout: 55
    env: {B: "2", A: ""}
    needs:
      files: {in/file.txt: {sha256: d6449ad05c941ce8eed9a90e076558240321f2f4bf8e0df411abb9b381c9a78d, url: "http://127.0.0.1:47613/file.txt"}}
      network: false
      env: [SAMPLE_KEY]
    ref: main
    repo: acme/demo
    dependencies_as_of: release
    build: true
    python: 3.11
    with: [six==1.16.0, "idna<4"]
    package: packaging==22.0
    source: {docstring: packaging.version.parse, quote: When the version string is not a valid version}
    tags: [one, two]
    vendor: PyPA
    says: parse raises for “nonsense”.
    id: every-key
  - id: environment
    says: An existing environment has os.sep.
    environment: existing
    probe: {attribute: os.sep}
  - {id: extras, says: There is six.PY3., package: "six[unknown]>=1.15,<1.17", probe: {attribute: six.PY3}}
  - {id: unchecked, says: It is fast., unchecked: Nothing is published., source: null}
