from ledger.probes.options import ISSUE_REF

REF = ISSUE_REF
