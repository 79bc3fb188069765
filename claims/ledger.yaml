# This project, held to its own standard: its README, and what it relies on in its libraries.
tags: [self]
source:
  by: self

claims:
  - id: ledger-readme-python
    vendor: vendor-ledger
    says: The README asks for the Python that the package requires.
    probe:
      - readme: README.md
        contains: Python 3.11 or newer
      - readme: pyproject.toml
        contains: requires-python = ">=3.11"

  - id: ledger-readme-github-limit
    vendor: vendor-ledger
    says: The README's limits say that GitHub support is not tested on the live service.
    probe:
      readme: README.md
      under: Limits
      contains: not on the live service

  - id: pygithub-safe-options
    vendor: PyGithub
    says: The client can be told not to retry, not to fetch eagerly, and which API version to ask for.
    package: pygithub==2.11.0
    probe:
      - {parameter: github.Github, name: retry}
      - {parameter: github.Github, name: lazy}
      - {parameter: github.Github, name: api_version}

  - id: pyyaml-keeps-version-text
    vendor: PyYAML
    says: safe_load reads 1.10 as text.
    # It does not, which is why claim files are read from the parser's events.
    package: pyyaml==6.0.5
    probe:
      call: yaml.safe_load
      args: ["1.10"]
      equals: "1.10"
    expect: FAIL

  - id: pyyaml-refuses-duplicate-keys
    vendor: PyYAML
    says: safe_load refuses a mapping that has the same key twice.
    package: pyyaml==6.0.5
    probe:
      call: yaml.safe_load
      args: ["{a: 1, a: 2}"]
      raises: YAMLError
    expect: FAIL

  - id: jmespath-missing-is-null
    vendor: JMESPath
    says: search gives None for a missing key, as it does for a null.
    # The matchers tell the two apart themselves.
    package: jmespath==1.1.0
    probe:
      call: jmespath.search
      args: [missing, {present: 1}]
      equals: null
    control:
      probe:
        call: jmespath.search
        args: [present, {present: 1}]
        equals: null
