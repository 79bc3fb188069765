- id: ledger-scan
  name: ledger scan
  description: Check the code against the lowest, the locked and the newest release of each dependency.
  entry: ledger scan
  # The whole project, since a changed bound bears on files that did not change.
  args: [.]
  pass_filenames: false
  files: (\.py|pyproject\.toml|setup\.cfg|Pipfile|(uv|poetry|pdm|Pipfile)\.lock|pylock(\..+)?\.toml|requirements.*\.(txt|in)|constraints.*\.txt)$
  language: python
- id: ledger-draft
  name: ledger draft
  description: Check the project's README, docs and docstrings against its code.
  entry: ledger draft
  # The whole project, since a renamed function makes pages false that did not change.
  args: [.]
  pass_filenames: false
  files: (\.(py|md|mdx|markdown|rst)|README(\.txt)?|pyproject\.toml|setup\.cfg)$
  language: python
