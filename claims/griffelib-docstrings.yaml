# From `ledger draft`: where Griffe's docstrings and its code disagree.
vendor: Griffe
tags: [docstrings]
package: griffelib==2.5.0
source: {by: vendor}

drafted:
  - {package: griffelib==2.5.0, checked: 804, failed: 1}

claims:
  - id: griffe.parse_docstring_signature-annotation
    says: griffe.parse_docstring_signature has a parameter annotation.
    source:
      quote: 'annotation: The signature to parse.'
      docstring: griffe.parse_docstring_signature
    probe:
      parameter: griffe.parse_docstring_signature
      name: annotation
      documented: true
    expect: FAIL
