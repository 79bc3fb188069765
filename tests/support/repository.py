import os
import subprocess

IDENTITY = {
    f"GIT_{role}_{part}": value
    for role in ("AUTHOR", "COMMITTER")
    for part, value in (("NAME", "tests"), ("EMAIL", "tests@example.invalid"))
}


class Repository:
    def __init__(self, path, *options):
        self.path = path
        path.mkdir(parents=True, exist_ok=True)
        if not (path / ".git").exists():
            self.git("init", "-q", "-b", "main", *options)

    def git(self, *arguments):
        # The tests may themselves be run from a hook.
        env = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
        env |= IDENTITY | {"GIT_CONFIG_GLOBAL": os.devnull}
        argv = ["git", *map(str, arguments)]
        done = subprocess.run(argv, cwd=self.path, env=env, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout.strip()

    def commit(self, files=(), message="A change"):
        for name, text in dict(files).items():
            (self.path / name).write_text(text)
        self.git("add", "-A")
        self.git("commit", "-q", "--allow-empty", "-m", message)
        return self.git("rev-parse", "HEAD")
