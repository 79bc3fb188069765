# Before the first run: under Settings, make GitHub Actions the source of Pages, and see that
# LEDGER_SOURCE below says where pip can get vendor-ledger, such as git+https://HOST/PATH@COMMIT.
name: Ledger

on:
  schedule:
    - cron: "17 5 * * *"
  workflow_dispatch:
  pull_request:

permissions:
  contents: read
  issues: read
  pull-requests: read

# Named, bash also fails a step when the left side of a pipe fails.
defaults:
  run:
    shell: bash

concurrency: ledger-${{ github.ref }}

env:
  # Written here, as a pull request from a fork gets no repository variables.
  LEDGER_SOURCE: "@PUBLIC_SOURCE@"
  # Only this sandbox gives a probe a loopback of its own.
  LEDGER_SANDBOX: bubblewrap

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
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - name: Install the tool and its sandbox
        run: |
          pip install --quiet "${LEDGER_SOURCE:?Set LEDGER_SOURCE in .github/workflows/ledger.yml}"
          sudo apt-get update -qq
          sudo apt-get install -y -qq bubblewrap
          sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0 || true
      - name: Stop here unless the sandbox works
        run: bwrap --unshare-all --cap-drop ALL --ro-bind / / --proc /proc --dev /dev true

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
      - uses: actions/upload-artifact@v7
        if: ${{ !cancelled() && github.event_name != 'pull_request' }}
        with:
          # A re-run cannot use a name again, and must not replace what the first attempt found.
          name: runs-${{ matrix.shard }}-${{ github.run_attempt }}
          path: ${{ runner.temp }}/runs.tar

  record:
    needs: verify
    if: ${{ !cancelled() && github.event_name != 'pull_request' }}
    runs-on: ubuntu-latest
    permissions:
      contents: write
    outputs:
      site: ${{ steps.site.outputs.artifact }}
    steps:
      - uses: actions/checkout@v7
        with:
          # The branch as it is now: an earlier attempt may have pushed to it.
          ref: ${{ github.ref }}
          fetch-depth: 0
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - uses: actions/download-artifact@v8
        with:
          pattern: runs-*
          path: ${{ runner.temp }}/runs
      - name: Put the run files together, and commit them
        run: |
          pip install --quiet "$LEDGER_SOURCE"
          mkdir -p history "$RUNNER_TEMP/runs"
          find "$RUNNER_TEMP/runs" -name runs.tar -print0 |
            xargs -0 -r -n 1 tar -C history --strip-components=1 -xf
          ledger audit
          git config user.name "github-actions[bot]"
          git config user.email "41898282+github-actions[bot]@users.noreply.github.com"
          git add history
          git diff --cached --quiet || git commit -m "Record the day's verdicts"
          git pull --rebase
          git push
      - name: Build the site
        id: site
        run: |
          ledger site build
          echo "artifact=github-pages-$GITHUB_RUN_ATTEMPT" >> "$GITHUB_OUTPUT"
      - uses: actions/upload-pages-artifact@v5
        with:
          name: ${{ steps.site.outputs.artifact }}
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
        uses: actions/deploy-pages@v5
        with:
          # That of the attempt which built the site, as this job may be re-run alone.
          artifact_name: ${{ needs.record.outputs.site }}
