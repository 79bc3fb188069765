title: Vendor ledger
description: What our vendors claim, checked against the real thing.
# Once the site is published, its address gives citations a permalink.
# url: https://example.org/ledger
