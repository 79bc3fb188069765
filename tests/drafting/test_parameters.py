import random
import re
from inspect import cleandoc

import pytest

from ledger.claims.keys import ID
from ledger.drafting.interface import Subject
from ledger.drafting.parameters import draft_parameters
from ledger.model.claim import Claim
from ledger.model.reports.draft import DocumentedName
from ledger.model.values import plain_words

NOT_DRAFTED = object()


def draft(docstring, target="demo.f"):
    name = DocumentedName(target, cleandoc(docstring), "function")
    return draft_parameters(Subject(None, [name], Claim({"package": "demo==1.0"})))


def names(docstring):
    return [s.name for s in draft(docstring).statements if s.kind == "parameter"]


def default_in(docstring):
    found = [s.claim.probes[0].options for s in draft(docstring).statements if s.kind == "default"]
    return found[0]["equals"] if found else NOT_DRAFTED


@pytest.mark.parametrize(
    "docstring",
    [
        "Do.\n\nArgs:\n    a (int): One.\n    *b: Two.",
        "Do.\nArgs:\n\n    a (:obj:`int`): One.\n\nKeyword Args:\n    b: Two.",
        "Do.\n\nParameters\n----------\na : int\n    One.\nb: str\n    Two.",
        "Do.\n\nParameters\n----------\na, b : int\n    Both.\nthese are optional",
        "Do.\n\n:param list of str a: One.\n:param \\*\\*b: Two.\n:returns: c",
        "Do.\n\nParameters\n----------\na\n    One.\nb\n    Two.\netc\nNotes\n    Three.",
        "Do.\n\nArgs:\n    self: It.\n    a: One.\n    b: See\n    https://example.org",
        "Do.\n\nArgs:\n    a: One.\n    b: Two.\n    Note: Both.\n    int (size): Swapped.",
        "Do.\n\nParameters\n----------\na (optional):\n    One.\nb (optional): dict\n    Two.",
        "Do.\n\nParameters\n----------\na : int\nb : int\nNote: both are needed.\nCAUTION: slow",
        "Do.\n\nArgs:\n    a: One.\n    b: Two.\n    advanced:\n        c (int): Three.",
        "Do.\n\nIt calls back with these\narguments:\n    c: Three.\n\nArgs:\n    a: 1\n    b: 2",
        "Do.\n\nParameters\n----------\na : :obj:`int`\nb : int\n\nSee :py:class:`Other` too.",
        "Do.\n\nArgs:\n    a: One.\n    b: Two, as\n    in :func:`other`.",
        "Do.\n\n:param a: One.\n:param b: Two.\n:param size int: Swapped.\n:param c is a d: No.",
    ],
)
def test_only_names_of_parameters_are_drafted(docstring):
    assert names(docstring) == ["a", "b"]


@pytest.mark.parametrize(
    ("words", "value"),
    [
        ("Defaults to None.", None),
        ("Show it if set. Defaults to ``True``.", True),
        ("The size (default: -1.5).", -1.5),
        ("The default is 0, which means all.", 0),
        ('Defaults to "\\n".', "\n"),
        ("If not given, defaults to (0, 1).", [0, 1]),
        ("Defaults to :obj:`False`", False),
        ("Whether it is safe. False by default", False),
        ("The size (``3`` by default).", 3),
        ("The size. It is 3 by default.", 3),
        ("Whether to, by default True", True),
        ("Whether to, default True.", True),
        ("The size. It defaults to 3.", 3),
        ("This is optional and defaults to 3.", 3),
        ("Depth is 3 by default.", NOT_DRAFTED),
        ("True by default if there is a terminal.", NOT_DRAFTED),
        ("Defaults to 3. On Windows, 4 by default.", NOT_DRAFTED),
        ("Points. (weight is in (0, 1] and defaults to 1 if not specified)", NOT_DRAFTED),
        ("The address may have a port; it defaults to 80.", NOT_DRAFTED),
        ("Settings such as `depth` (default 3).", NOT_DRAFTED),
        ("Dicts with the keys 'text' and 'deep' (bool, default True).", NOT_DRAFTED),
        ('Dicts with the key "depth" (default 3).', NOT_DRAFTED),
        ("Either 'x' or 'y' (default 'x').", "x"),
        ("A field such as ``field(int64(), default=0)``.", NOT_DRAFTED),
        ("The ``size``, default=0.", 0),
        ("An address, optionally with port (defaults to 443).", NOT_DRAFTED),
        ("The size to start with (default 3).", 3),
        ("The set. An omitted ``paused`` defaults to ``false``.", NOT_DRAFTED),
        ("An omitted ``a`` defaults to 3.", 3),
        ("One of 'x' or 'y' Defaults to 'x'.", "x"),
        ("Defaults to 32 kilobytes.", NOT_DRAFTED),
        ("Defaults to 4MB.", NOT_DRAFTED),
        ("Defaults to 2 ** 20.", NOT_DRAFTED),
        ("Defaults to 1,000.", NOT_DRAFTED),
        ("Defaults to 1.2.3.", NOT_DRAFTED),
        ("Defaults to the width.", NOT_DRAFTED),
        ("Defaults to 'a', 'b' and 'c'.", NOT_DRAFTED),
        ("Defaults to True if there is a terminal.", NOT_DRAFTED),
        ("When b is set, defaults to 3.", NOT_DRAFTED),
        ("The server default is 3.", NOT_DRAFTED),
        ("Defaults to 3. On Windows, the default is 4.", NOT_DRAFTED),
        ("Such as {size: int (default -1)}.", NOT_DRAFTED),
        ("Options:\n        - depth: Defaults to 3.", NOT_DRAFTED),
    ],
)
def test_only_a_plain_literal_is_a_default(words, value):
    assert repr(default_in(f"Do.\n\nArgs:\n    a (int): {words}")) == repr(value)


@pytest.mark.parametrize("words", ["Empty by default.", "By default, all.", "Its default is 3."])
def test_a_default_that_is_not_read_is_counted(words):
    passed_over = draft(f"Do.\n\n:param a: {words}").passed_over
    assert passed_over == ["defaults that are not one plain literal"]


def test_a_single_value_is_not_the_default_of_a_container():
    entry = "Do.\n\nArgs:\n    a (list): Points with a weight. Defaults to {}."
    assert default_in(entry.format(1)) is NOT_DRAFTED
    assert default_in(entry.format(None)) is None


def test_optional_is_not_taken_for_a_name_after_its_type():
    assert names("Do.\n\nArgs:\n    filter (optional): One.") == ["filter"]


def test_a_numpy_default_is_read_from_the_type_and_not_from_the_first_choice():
    section = "Do.\n\nParameters\n----------\n"
    assert default_in(section + "a : {'x', 'y'}, default 'y'\n    Used if b.") == "y"
    assert default_in(section + "a : {'x', 'y'}\n    One.") is NOT_DRAFTED


def test_a_corrected_default_loses_its_quote_though_another_entry_says_the_same():
    docstring = "Do.\n\nArgs:\n    a: {0} Defaults to {1}.\n    b: {0} Defaults to False."
    filler = "word " * 30
    quote = draft(docstring.format(filler, False)).statements[1].quote
    assert quote not in plain_words(docstring.format(filler, True))


def test_ids_are_valid_and_keep_apart_names_that_differ_in_case_or_far_along():
    targets = ["demo.path", "demo.Path", "demo.größe", *(f"{c}.{'x' * 200}" for c in "ab")]
    docstring = "Do.\n\n:param x: Defaults to 1.\n:param X: Two."
    ids = [s.claim.id for target in targets for s in draft(docstring, target).statements]
    assert len(set(ids)) == 15
    assert all(re.fullmatch(ID.pattern, claim_id) for claim_id in ids)


def test_any_docstring_is_read_and_every_quote_stands_in_it():
    pieces = [
        *("\nArgs:", "\nParameters\n----------", "\n:param a:", "\n    b (int):", "\nc : int,"),
        *("\nReturns:", "\nYields\n------", "\nExamples:", "\n:type a:", "\n:raises", "\n", "\n  "),
        *(" Defaults to", " default=", " 1", " 007", " 1e999", " '\\x'", " None", ".", "```", " é"),
    ]
    chance, quotes = random.Random(1), 0
    for _ in range(2000):
        docstring = cleandoc("Do.\nIt." + "".join(chance.choices(pieces, k=12)))
        for statement in draft(docstring).statements:
            assert plain_words(statement.quote) in plain_words(docstring)
            quotes += 1
    assert quotes > 500
