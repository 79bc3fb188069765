# Before the first run: under Settings, make GitHub Actions the source of Pages, and set the
# variable LEDGER_SOURCE to where pip can get vendor-ledger, such as git+https://HOST/PATH@COMMIT.
name: Ledger

on:
  schedule:
    - cron: "17 5 * * *"
  workflow_dispatch:
  pull_request:

permissions:
  contents: read

concurrency: ledger-${{ github.ref }}

env:
  LEDGER_SOURCE: ${{ vars.LEDGER_SOURCE || '@PUBLIC_SOURCE@' }}

jobs:
  verify:
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3, 4]
    env:
      SHARD: ${{ matrix.shard }}/4
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - name: Install the tool and its sandbox
        run: |
          pip install --quiet "${LEDGER_SOURCE:?Set the repository variable LEDGER_SOURCE}"
          sudo apt-get update -qq && sudo apt-get install -y -qq bubblewrap
          sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0 || true

      # Claims are code, so those of a pull request get no secrets and record nothing.
      - name: Check a pull request
        if: github.event_name == 'pull_request'
        run: ledger verify --shard "$SHARD" --no-record

      - name: Verify
        if: github.event_name != 'pull_request'
        run: ledger verify --shard "$SHARD"
        env:
          GITHUB_TOKEN: ${{ github.token }}
      - name: Collect what is new, whatever the verdicts were
        if: ${{ !cancelled() && github.event_name != 'pull_request' }}
        run: git ls-files --others -z history | tar --null -T - -cf "$RUNNER_TEMP/runs.tar"
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() && github.event_name != 'pull_request' }}
        with:
          name: runs-${{ matrix.shard }}
          path: ${{ runner.temp }}/runs.tar

  record:
    needs: verify
    if: ${{ !cancelled() && github.event_name != 'pull_request' }}
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - uses: actions/download-artifact@v4
        with:
          pattern: runs-*
          path: ${{ runner.temp }}/runs
      - name: Put the run files together, and commit them
        run: |
          pip install --quiet "$LEDGER_SOURCE"
          mkdir -p history
          find "$RUNNER_TEMP/runs" -name runs.tar -exec tar -C history --strip-components=1 -xf {} \;
          ledger audit
          git config user.name "github-actions[bot]"
          git config user.email "41898282+github-actions[bot]@users.noreply.github.com"
          git add history
          git diff --cached --quiet || git commit -m "Record the day's verdicts"
          git pull --rebase && git push
      - run: ledger site build
      - uses: actions/upload-pages-artifact@v3
        with:
          path: site/public

  publish:
    needs: record
    if: ${{ !cancelled() && needs.record.result == 'success' }}
    runs-on: ubuntu-latest
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.pages.outputs.page_url }}
    steps:
      - id: pages
        uses: actions/deploy-pages@v4
