"""Jinja2, with everything escaped and the workspace's own templates first."""

import json
import re
from pathlib import Path

import jinja2
from markupsafe import Markup

from ledger.claims.site_settings import entry_path
from ledger.model.errors import LedgerError
from ledger.model.issues import ALERTS, STAGES
from ledger.model.standing import FLAGS
from ledger.model.times import to_minute
from ledger.model.values import clip, count
from ledger.publish.citation import citation_markdown
from ledger.publish.gather_citation import BASES
from ledger.publish.issues import problem_of, progress_text
from ledger.publish.site.content import Content, concerns, vendor_path
from ledger.publish.site.rows import LABELS, VOICES, Row
from ledger.publish.terminal.layout import inert
from ledger.publish.titles import MEANINGS, subject_of

HERE = Path(__file__).parent
# So that no verdict is told from another by colour alone.
SIGNS = {"PASS": "✓", "FAIL": "✕", "PARTIAL": "◐", "INCONCLUSIVE": "?", "ERROR": "!"}
SIGNS |= {"FIXED SINCE": SIGNS["PASS"], "BROKEN SINCE": SIGNS["FAIL"]}


def _printable(value: object) -> object:
    """Control codes are not even legal in the feed's XML."""
    if isinstance(value, str) and not isinstance(value, Markup):
        return inert(value)
    return "" if value is None else value


def _globals(content: Content, explorer: bool) -> dict[str, object]:
    """What every template gets."""
    states = content.states.values()
    return {
        "site": content.settings,
        "explorer": explorer,
        "updated": content.updated,
        "github": content.settings.github.rstrip("/"),
        "ROWS": {name: Row(state) for state in states for name in state.standing.claim.names},
        "ALERTS": ALERTS,
        "BASES": BASES,
        "FLAGS": FLAGS,
        "LABELS": LABELS,
        "MEANINGS": MEANINGS,
        "SIGNS": SIGNS,
        "STAGES": STAGES,
        "VOICES": VOICES,
        "concerns": concerns,
        "count": count,
        "problem_of": problem_of,
        "progress_text": progress_text,
        "subject_of": subject_of,
    }


class Renderer:
    """Writes the site's files into `out`. A template in `overrides` replaces the built-in one."""

    def __init__(self, overrides: Path, out: Path, content: Content, explorer: bool) -> None:
        built_in = jinja2.FileSystemLoader(HERE / "templates")
        own = jinja2.FileSystemLoader(overrides, encoding="utf-8-sig")
        self._out = out
        self._folders: set[str] = set()
        self._jinja = jinja2.Environment(
            loader=jinja2.ChoiceLoader([own, built_in, jinja2.PrefixLoader({"default": built_in})]),
            autoescape=True,
            finalize=_printable,
            lstrip_blocks=True,
            auto_reload=False,
        )
        self._jinja.globals |= _globals(content, explorer)
        self._jinja.filters |= {
            "clip": clip,
            "entry_path": entry_path,
            "json": lambda value: json.dumps(value, indent=2, ensure_ascii=False),
            "markdown": citation_markdown,
            "to_minute": to_minute,
            "vendor_path": vendor_path,
        }
        self._jinja.tests["web_address"] = lambda url: bool(re.match(r"https?://\S+$", str(url)))

    def page(self, template: str, path: str, **values: object) -> None:
        try:
            text = self._jinja.get_template(template).render(
                root="../" * path.count("/"), path=path, **values
            )
        except jinja2.TemplateSyntaxError as error:
            raise LedgerError(
                f"site/templates/{error.name}:{error.lineno}: {error.message}"
            ) from error
        except jinja2.TemplateError as error:
            raise LedgerError(
                f"{template} cannot be rendered: {error!r}. Check site/templates/."
            ) from error
        self.file(path, text.strip() + "\n")

    def file(self, path: str, text: str) -> None:
        if (folder := path.rpartition("/")[0]) not in self._folders:
            (self._out / folder).mkdir(parents=True, exist_ok=True)
            self._folders.add(folder)
        with open(f"{self._out}/{path}", "w", encoding="utf-8", errors="replace") as file:
            file.write(text)
