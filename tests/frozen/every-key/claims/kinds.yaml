# Every probe kind and every matcher. Keys stand in an unusual order on purpose.
shelf_life: never
package: packaging==22.0
claims:
  - id: attribute
    says: The version is 22.0.
    probe: {fails_on: ImportError, figure: "22.0", matches: '^\d+', lacks: dev, contains: "22",
            equals: 22.0, exists: true, attribute: packaging.__version__}
  - id: attribute-absent
    says: There is no LegacyVersion.
    probe: {exists: false, attribute: packaging.version.LegacyVersion}
  - id: parameter
    says: prereleases defaults to None.
    probe: {fails_on: [ImportError], equals: null, exists: true, name: prereleases,
            parameter: packaging.specifiers.SpecifierSet}
  - id: field
    says: A parsed requirement has a url.
    probe: {fails_on: ImportError, exists: true, name: url, field: packaging._parser.ParsedRequirement}
  - id: docstring
    says: The docstring of parse names InvalidVersion.
    probe: {fails_on: ImportError, matches: raises, lacks: Legacy, contains: InvalidVersion,
            docstring: packaging.version.parse}
  - id: code
    says: The source has VERSION_PATTERN.
    probe: {matches: 'class \w+', lacks: [LegacyVersion, pyparsing], contains: VERSION_PATTERN,
            code: packaging.version}
  - id: metadata
    says: It needs Python 3.7.
    probe: {equals: ">=3.7", metadata: Requires-Python}
  - id: call
    says: Names are made canonical.
    probe: {fails_on: ValueError, equals: a-b, kwargs: {name: A_B}, args: [],
            call: packaging.utils.canonicalize_name}
  - id: call-raises
    says: parse refuses nonsense.
    probe: {fails_on: TypeError, raises: InvalidVersion, args: [x], call: packaging.version.parse}
  - id: script-number
    says: The score is about 1.1.
    probe: {figure: "1.1", at_most: 2, at_least: 1, within: 0.01, equals: 1.10, path: score,
            kwargs: {z: {1: one}, a: 0x1F}, args: [1.10], script: "probes/checks.py::report"}
  - id: script-records
    says: Records have an id and no rank.
    probe: {lacks_field: rank, has_field: [id], path: records, script: "probes/checks.py::report"}
  - id: command
    says: The script greets.
    probe: {fails_on: OSError, contains: hello, path: stdout, command: [python, probes/greet.py]}
  - id: readme
    says: The table says 96.6%.
    probe: {figure: 96.6%, matches: '\d', lacks: "100", contains: "96", column: Recall, row: raw,
            near: raw, under: Results, readme: data/notes.md}
  - id: readme-package
    says: The description names PEP 440.
    probe: [{contains: PEP 440, readme: package}, {lacks: blockchain, readme: "sdist:README.rst"}]
  - id: readback
    says: The store gives a sentinel back.
    probe: {fails_on: KeyError, readback: probes/store.py}
  - id: results
    says: Three of four are hits.
    conditions: {mode: raw, dataset: sample}
    probe: {figure: 75%, at_most: 1, at_least: 0.5, within: 0.01, equals: 0.75,
            leakage: {indexed: text, query: query}, rows: runs, where: {split: test}, metric: mean,
            path: hit, results: data/a.json}
  - id: results-csv
    says: The mean is 1.5.
    conditions: {dataset: sample}
    probe: {equals: 1.5, decimal: comma, where: "id != 'c'", metric: mean, path: ms, results: data/times.csv}
  - id: compare
    says: a beats b.
    probe:
      rule: {comparisons: 2, alpha: 0.1, better: higher, varies: [search]}
      compare:
        b: {conditions: {search: keyword}, decimal: comma, metric: mean, path: hit, key: id,
            results: data/times.csv}
        a: {conditions: {search: hybrid}, rows: runs, where: {split: test}, path: hit, key: id,
            results: data/a.json}
