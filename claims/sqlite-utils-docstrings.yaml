# From `ledger draft`: where sqlite-utils's docstrings and its code disagree.
vendor: sqlite-utils
tags: [docstrings]
package: sqlite-utils==4.4
source: {by: vendor}

drafted:
  - {package: sqlite-utils==4.4, checked: 467, failed: 1}

claims:
  - id: sqlite_utils.db.queryable.pks_and_rows_where-select-043616
    says: sqlite_utils.db.Queryable.pks_and_rows_where has a parameter select.
    source:
      quote: ':param select: Comma-separated list of columns to select - defaults to ``*``'
      docstring: sqlite_utils.db.Queryable.pks_and_rows_where
    probe:
      parameter: sqlite_utils.db.Queryable.pks_and_rows_where
      name: select
      documented: true
    expect: FAIL
