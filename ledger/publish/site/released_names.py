"""Users' own templates read records by their stored keys, as in `entry.get("basis")`.

Those spellings are part of the site's contract, so they are answered here, and only in templates.
"""

from functools import partial
from typing import Any

import jinja2

from ledger.history.reading import History
from ledger.model.claim import Claim
from ledger.model.entry import Entry
from ledger.model.issue_facts import encode_facts
from ledger.model.reports.cite import Citation
from ledger.model.reports.issues import KnownIssue
from ledger.publish.citation import citation_json, citation_markdown, citation_text, headline

# Each name that templates know, the type that had it, and how to answer it.
_ANSWERS: dict[str, list[tuple[Any, Any]]] = {
    "get": [
        (Entry, lambda entry, history: history.entry_json(entry).get),
        (Claim, lambda claim, _: claim.definition.get),
    ],
    "record": [(Entry, lambda entry, history: history.entry_json(entry))],
    "needs_network": [(Claim, lambda claim, _: claim.needs.network)],
    "facts": [(KnownIssue, lambda item, _: encode_facts(item.facts) if item.facts else {})],
    "headline": [(Citation, lambda citation, _: headline(citation))],
    "to_json": [(Citation, lambda citation, _: partial(citation_json, citation))],
    "to_text": [(Citation, lambda citation, _: partial(citation_text, citation))],
    "to_markdown": [(Citation, lambda citation, _: partial(citation_markdown, citation))],
}


class TemplateEnvironment(jinja2.Environment):
    history: History

    def getattr(self, obj: Any, attribute: str) -> Any:
        for kind, answer in _ANSWERS.get(attribute, ()):
            if isinstance(obj, kind):
                return answer(obj, self.history)
        return super().getattr(obj, attribute)

    def getitem(self, obj: Any, argument: Any) -> Any:
        """Filters such as `map(attribute=...)` come this way."""
        if isinstance(argument, str) and argument in _ANSWERS and not isinstance(obj, dict):
            return self.getattr(obj, argument)
        return super().getitem(obj, argument)
