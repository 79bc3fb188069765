"""How to reach the user's servers. An ecosystem fills this in from its own tools' settings."""

import re
from urllib.parse import unquote

from msgspec import Struct

from ledger.model.errors import Unavailable


class WithSecrets(Struct, frozen=True):
    """A record that may hold a login, and so shows none of its fields in a stack trace or a log."""

    def __repr__(self) -> str:
        return f"{type(self).__name__}(...)"


class Server(WithSecrets, frozen=True):
    # Without its login.
    address: str = ""
    login: tuple[str, str] | None = None


class NetworkSettings(WithSecrets, frozen=True):
    # What an error tells the user to do, in the terms of the tools that they have set up.
    certificate_remedy: str
    login_remedy: str
    slowness_remedy: str
    # The seconds for which a transfer may make no progress.
    patience: int
    servers: tuple[Server, ...] = ()
    # Files and folders of certificates, trusted besides or instead of the usual ones.
    authorities: tuple[str, ...] = ()
    usual_authorities: bool = True
    client_certificate: str = ""
    insecure_hosts: tuple[str, ...] = ()
    proxy: str = ""

    @property
    def addresses(self) -> list[str]:
        return [server.address for server in self.servers if server.address]

    @property
    def secrets(self) -> list[str]:
        """Every password, and every token that stands in a user name's place."""
        logins = [server.login for server in (*self.servers, split_login(self.proxy))]
        return [password or user for user, password in filter(None, logins)]

    def too_slow(self, what: str) -> Unavailable:
        remedy = self.slowness_remedy
        return Unavailable(f"{what} made next to no progress in {self.patience} s; {remedy}")


def split_login(address: str) -> Server:
    """Takes the `user:password@` out of an address."""
    if not (found := re.match(r"([^/]*//)([^/]*)@(.*)", address)):
        return Server(address)
    user, _, password = found[2].partition(":")
    return Server(found[1] + found[3], (unquote(user), unquote(password)))
