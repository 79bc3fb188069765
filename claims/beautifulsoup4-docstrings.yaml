# From `ledger draft`: where Beautiful Soup's docstrings and its code disagree.
vendor: Beautiful Soup
tags: [docstrings]
package: beautifulsoup4==4.15.0
source: {by: vendor}

drafted:
  - {package: beautifulsoup4==4.15.0, checked: 354, failed: 3}

claims:
  - id: bs4.formatter.attribute_value-ns-939e8d
    says: bs4.Formatter.attribute_value has a parameter ns.
    source: {quote: ':param ns: A string.', docstring: bs4.Formatter.attribute_value}
    probe: {parameter: bs4.Formatter.attribute_value, name: ns, documented: true}
    expect: FAIL

  - id: bs4.pageelement.formatter_for_name-formatter-c813d6
    says: bs4.PageElement.formatter_for_name has a parameter formatter.
    source:
      quote: ':param formatter: Can be a `Formatter` object (used as-is), a'
      docstring: bs4.PageElement.formatter_for_name
    probe:
      parameter: bs4.PageElement.formatter_for_name
      name: formatter
      documented: true
    expect: FAIL

  - id: bs4.tag.decode-encoding-5170e0
    says: bs4.Tag.decode has a parameter encoding.
    source:
      quote: ':param encoding: The encoding you intend to use when'
      docstring: bs4.Tag.decode
    probe: {parameter: bs4.Tag.decode, name: encoding, documented: true}
    expect: FAIL
