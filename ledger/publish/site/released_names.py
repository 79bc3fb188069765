"""Users' own templates read records by their stored keys, as in `entry.get("basis")`.

Those spellings are part of the site's contract, so they are answered here, and only in templates.
"""

from functools import partial
from typing import Any

import jinja2

from ledger.history.reading import History
from ledger.model.claim import Claim
from ledger.model.entry import Entry
from ledger.model.issues import encode_facts
from ledger.model.reports.cite import Citation
from ledger.model.reports.issues import KnownIssue
from ledger.publish.citation import citation_json, citation_markdown, citation_text, headline

_NAMES = {
    "get",
    "record",
    "needs_network",
    "facts",
    "headline",
    "to_json",
    "to_text",
    "to_markdown",
}


class TemplateEnvironment(jinja2.Environment):
    history: History

    def getattr(self, obj: Any, attribute: str) -> Any:
        # Nearly every look-up is of another name, and a large site makes millions.
        if attribute not in _NAMES:
            return super().getattr(obj, attribute)
        match obj, attribute:
            case _, "get" if isinstance(obj, Entry):
                return self.history.entry_json(obj).get
            case _, "record" if isinstance(obj, Entry):
                return self.history.entry_json(obj)
            case Claim(), "get":
                return obj.definition.get
            case Claim(), "needs_network":
                return obj.needs.network
            case KnownIssue(), "facts":
                return encode_facts(obj.facts) if obj.facts else {}
            case Citation(), "headline":
                return headline(obj)
            case Citation(), "to_json":
                return partial(citation_json, obj)
            case Citation(), "to_text":
                return partial(citation_text, obj)
            case Citation(), "to_markdown":
                return partial(citation_markdown, obj)
        return super().getattr(obj, attribute)

    def getitem(self, obj: Any, argument: Any) -> Any:
        """Filters such as `map(attribute=...)` come this way."""
        if isinstance(argument, str) and argument in _NAMES and not isinstance(obj, dict):
            return self.getattr(obj, argument)
        return super().getitem(obj, argument)
