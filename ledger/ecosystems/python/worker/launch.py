"""The worker's entry point. Reads one request from stdin, and answers on a pipe of its own."""

import importlib
import importlib.machinery
import importlib.util
import json
import os
import sys


def main() -> None:
    here = os.path.dirname(os.path.realpath(__file__))
    sys.path[:] = [folder for folder in sys.path if os.path.realpath(folder) != here]
    package = importlib.machinery.ModuleSpec("_ledger_worker", None, is_package=True)
    package.submodule_search_locations = [here]
    sys.modules[package.name] = importlib.util.module_from_spec(package)

    # Some packages parse argv on import, so it is left empty.
    channel = int(sys.argv.pop())
    sys.argv[0] = "probe"
    os.set_inheritable(channel, False)
    request = json.loads(sys.stdin.buffer.read())
    # This process has its seed by now. Children that shared it would agree where users' do not.
    if not request.pop("passes_on_hash_seed", False):
        os.environ.pop("PYTHONHASHSEED", None)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)

    send = importlib.import_module(f"{package.name}.channel").sender(channel)
    importlib.import_module(f"{package.name}.{request['task']}").serve(request, send)
    # Threads and exit handlers that the vendor left behind must not hold the answer up.
    os._exit(0)


if __name__ == "__main__":
    main()
