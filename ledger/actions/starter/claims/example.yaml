# yaml-language-server: $schema=../claims.schema.json

# Keys up here are defaults for every claim in this file.
vendor: PyPA
package: packaging==22.0 # Unpinned, it would follow the newest release.

claims:
  # The simplest claim: a name is there.
  - id: packaging-version-class
    says: The package has a Version class.
    probe:
      attribute: packaging.version.Version

  # A claim that is known to be false. The run goes red if it ever comes true.
  - id: packaging-legacy-version
    says: The package still has LegacyVersion.
    probe:
      attribute: packaging.version.LegacyVersion
    expect: FAIL

  # The vendor's words, beside what the code does. Try `ledger sweep packaging-parse-raises`.
  - id: packaging-parse-raises
    says: parse raises InvalidVersion for a malformed version.
    source:
      by: vendor
      docstring: packaging.version.parse
      quote: When the version string is not a valid version
    probe:
      call: packaging.version.parse
      args: [not a version]
      raises: InvalidVersion
    # Under its control the verdict must turn over, which shows that the probe can fail.
    control:
      package: packaging==21.3

  # Anything else is a function of your own.
  - id: packaging-sorts-numerically
    says: Versions sort by number, not as text.
    probe:
      script: probes/example.py::in_order
      args: ["1.10", "1.9"]
      equals: ["1.9", "1.10"]

# Issues to follow from report to release. This reads GitHub, so it is left for you to turn on.
# watch:
#   - issue: pypa/packaging#594
#     fixed_when: packaging-parse-raises
