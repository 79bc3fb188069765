title: Vendor ledger
description: What is said about agent-memory packages, checked against the real thing.
