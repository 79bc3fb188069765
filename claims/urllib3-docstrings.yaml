# From `ledger draft`: where urllib3's docstrings and its code disagree.
vendor: urllib3
tags: [docstrings]
package: urllib3==2.8.1
source: {by: vendor}

drafted:
  - {package: urllib3==2.8.1, checked: 279, failed: 1}

claims:
  - id: urllib3.util.request.rewind_body-pos
    says: urllib3.util.request.rewind_body has a parameter pos.
    source: {quote: ':param int pos:', docstring: urllib3.util.request.rewind_body}
    probe:
      parameter: urllib3.util.request.rewind_body
      name: pos
      documented: true
    expect: FAIL
