# Says what a pull request would break, in the job's summary and on the lines. Before the first run,
# see that LEDGER_SOURCE below says where pip can get vendor-ledger, such as git+https://HOST/PATH@COMMIT.
name: Ledger scan

on:
  pull_request:

# It writes nothing and has no secret, so it is safe on the changes of bots and forks.
permissions:
  contents: read

concurrency:
  group: ledger-scan-${{ github.ref }}
  cancel-in-progress: true

env:
  # Written here, as a pull request from a fork gets no repository variables.
  LEDGER_SOURCE: "@PUBLIC_SOURCE@"
  LEDGER_SANDBOX: bubblewrap

jobs:
  scan:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v7
        with:
          # The comparison needs the commit that the change starts from.
          fetch-depth: 0
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - name: Install the tool and its sandbox
        run: |
          pip install --quiet "${LEDGER_SOURCE:?Set LEDGER_SOURCE in .github/workflows/ledger-scan.yml}"
          sudo apt-get update -qq
          sudo apt-get install -y -qq bubblewrap
          sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0 || true
      - name: Stop here unless the sandbox works
        run: bwrap --unshare-all --cap-drop ALL --ro-bind / / --proc /proc --dev /dev true
      - name: Check what this change brings
        run: |
          base=$(git merge-base HEAD "origin/$GITHUB_BASE_REF")
          ledger scan . --since "$base"
