shelf_life: never
claims:
  - id: raises
    says: parse raises InvalidVersion for a malformed version.
    package: packaging==22.0
    probe: {call: packaging.version.parse, args: [x], raises: InvalidVersion}
  - {id: scripted, says: The script holds., probe: {script: "probes/p.py::f", args: [1.10]}}
  - {id: worded, says: The notes say “fast”., probe: {readme: notes.txt, contains: fast}}
  - {id: retired, says: There is os.sep., probe: {attribute: os.sep}}
  - {id: skipped, says: It needs a key., needs: {env: [UNSET]}, probe: {attribute: os.sep}}
