- id: ledger-scan
  name: ledger scan
  description: Check the code against the lowest and the newest release of each dependency.
  entry: ledger scan
  # The whole project, since a changed bound bears on files that did not change.
  args: [.]
  pass_filenames: false
  files: (\.py|pyproject\.toml|setup\.cfg|requirements.*\.(txt|in)|constraints.*\.txt)$
  language: python
