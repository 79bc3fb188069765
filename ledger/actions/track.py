from ledger.tracking.conclude import conclude as conclude
from ledger.tracking.refresh import refresh as refresh
