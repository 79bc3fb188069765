"""The command for coding agents: `mcp`."""

import click

from ledger.cli import shared


@click.command()
def mcp() -> None:
    """Serve `ask`, `check_code` and `claims` to a coding agent, over MCP on stdio."""
    from ledger.model.errors import LedgerError

    try:
        from ledger.cli.mcp.server import serve
    except ImportError as error:
        raise LedgerError(
            f"`ledger mcp` needs the extra `mcp` ({error}). Install this tool again with it: "
            "pip install '.[mcp]' in a clone, or pip install 'vendor-ledger[mcp] @ git+URL'."
        ) from error
    serve(shared.named_folder())


COMMANDS = (mcp,)
