from datetime import timedelta
from pathlib import Path

from ledger.system import cache_contents
from ledger.system.network.connections import Connections
from ledger.system.network.settings import NetworkSettings


def test_the_bundle_is_listed_and_pruned_and_a_run_writes_it_again(tmp_path):
    connections = Connections(NetworkSettings("", "", "", patience=30), tmp_path)
    bundle = Path(connections.authorities)
    certificates = bundle.read_bytes()
    users_own = bundle.with_name("company.pem")
    users_own.write_bytes(certificates)

    parts = {part.name: part for part in cache_contents.contents(tmp_path, [])}
    assert parts["certificates"].items == 1
    assert cache_contents.prune(tmp_path, timedelta(days=1)) == 0
    assert cache_contents.prune(tmp_path, timedelta(0)) == 1
    assert not bundle.exists() and users_own.exists()
    assert Path(connections.authorities).read_bytes() == certificates
