"""How often `ledger ask` agrees with Python itself. docs/ask-accuracy.md has the method.

python -m benchmarks.ask_accuracy FOLDER [--seed N] [--packages held-out]
"""

import argparse
import json
import subprocess
import sys
from collections import Counter
from pathlib import Path

import yaml

from benchmarks.harness import LEDGER, UV, run

HERE = Path(__file__).resolve().parent
VERDICTS = {"PASS": True, "FAIL": False}
MOST_UNDECIDED = 0.05


def questions_about(package: str, calls: list[str], seed: int, folder: Path) -> list[dict]:
    """They are kept in the folder, so that a second run asks the same."""
    python, output = folder / "venv/bin/python", folder / f"questions-{seed}.json"
    if not output.exists():
        run(UV, "venv", "--clear", "--python", sys.executable, "venv", cwd=folder)
        run(UV, "pip", "install", "--only-binary", ":all:", "--python", python, package, cwd=folder)
        confined = ["bwrap", "--unshare-net", "--ro-bind", "/", "/", "--dev", "/dev"]
        confined += ["--bind", folder, folder, "--clearenv", "--setenv", "HOME", folder]
        oracle = [python, "-I", HERE / "ask_oracle.py", f"{seed} {package}", output]
        run(*confined, *oracle, *calls, cwd=folder)
    return json.loads(output.read_text())


def answers_to(package: str, uses: list[str], folder: Path) -> list[dict]:
    asked = subprocess.run(
        [LEDGER, "ask", package, *uses, "--json"], capture_output=True, text=True
    )
    if not asked.stdout:
        sys.exit(f"ledger ask {package} failed:\n{asked.stderr}")
    (folder / "answers.json").write_text(asked.stdout)
    return json.loads(asked.stdout)["answers"]


def grade(question: dict, answer: dict) -> str:
    if answer["outcome"] not in VERDICTS:
        return "undecided"
    return "right" if VERDICTS[answer["outcome"]] == question["holds"] else "wrong"


def main() -> int:
    sets = yaml.safe_load((HERE / "ask_packages.yaml").read_text())
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="for environments, questions and answers")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--packages", choices=sets, default="main")
    options = parser.parse_args()
    grades: dict[str, Counter[str]] = {}
    for package, calls in sets[options.packages].items():
        folder = options.folder.resolve() / package.partition("==")[0]
        folder.mkdir(parents=True, exist_ok=True)
        questions = questions_about(package, calls, options.seed, folder)
        answers = answers_to(package, [question["use"] for question in questions], folder)
        for question, answer in zip(questions, answers, strict=True):
            mark = grade(question, answer)
            for group in ("all", question["kind"]):
                grades.setdefault(group, Counter())[mark] += 1
            if mark != "right":
                truth = "holds" if question["holds"] else "does not hold"
                print(f"{mark}: {question['use']} {truth}. {answer['reason']}", flush=True)
    for group, counts in grades.items():
        figures = ", ".join(f"{counts[mark]} {mark}" for mark in ("right", "wrong", "undecided"))
        print(f"{group}: {counts.total()} questions, {figures}")
    overall = grades["all"]
    return int(overall["wrong"] > 0 or overall["undecided"] > MOST_UNDECIDED * overall.total())


if __name__ == "__main__":
    sys.exit(main())
