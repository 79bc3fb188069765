import os
import re
import subprocess
import sys

# Installing pip takes seconds, so this one stands in. tests/publish/test_reproductions.py has the
# steps unchanged.
WITH_OUR_PIP = {
    "-m venv venv": "-m venv --without-pip venv",
    "venv/bin/pip install": '"$PYTHON" -m pip --python venv/bin/python install --no-compile',
}


def reproduced(citation, folder, **env):
    """What the citation's reproduction prints when it is run in that folder."""
    script = re.search(r"(?ms)^\(set -e$.*^\)$", citation)[0]
    for step, quicker in WITH_OUR_PIP.items():
        script = script.replace(step, quicker)
    env = os.environ | {"PYTHON": sys.executable} | env
    run = subprocess.run(["sh", "-c", script], cwd=folder, env=env, capture_output=True, text=True)
    assert run.returncode == 0, run.stdout + run.stderr
    return run.stdout
