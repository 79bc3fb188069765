import os
import re
import subprocess
import sys


def reproduced(citation, folder, **env):
    """What the citation's reproduction prints when it is run in that folder."""
    script = re.search(r"(?ms)^\(set -e$.*^\)$", citation)[0]
    env = os.environ | {"PYTHON": sys.executable} | env
    run = subprocess.run(["sh", "-c", script], cwd=folder, env=env, capture_output=True, text=True)
    assert run.returncode == 0, run.stdout + run.stderr
    return run.stdout
