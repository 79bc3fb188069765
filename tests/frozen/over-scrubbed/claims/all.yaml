claims:
  - id: backend
    says: A path has a separator.
    needs: {env: [BACKEND, PGPASSWORD]}
    probe: {attribute: os.sep}
  - id: script
    says: The dialect's name has eight letters.
    probe: {script: probes/dialect.py::length, equals: 8}
  - id: argument
    says: The language's name has six letters.
    probe: {call: builtins.len, args: [python], equals: 6}
  - id: variable
    says: A variable reaches the probe.
    env: {LANGUAGE_NAME: python}
    probe: {call: os.getenv, args: [LANGUAGE_NAME], matches: "^p.{5}$"}
  - id: readme
    says: It is written in python.
    source: {by: vendor, quote: Written in python, readme: README.md}
    probe: {readme: README.md, contains: python}
  - id: untouched
    says: A path has a separator.
    probe: {call: os.path.basename, args: [a/b], equals: b}
