import pytest
from hypothesis import given
from hypothesis import strategies as st

from ledger.engine.weigh_uses import subject_of
from ledger.model.observation import Arguments
from ledger.model.reports.scan import Subject
from ledger.uses.questions import read_question


@pytest.mark.parametrize(
    "subject",
    [
        Subject("a"),
        Subject("a.b.C"),
        Subject("a.f", "key"),
        Subject("a.f", arguments=Arguments(0)),
        Subject("a.f", arguments=Arguments(0, ("x",))),
        Subject("a.f", arguments=Arguments(3, ("x", "y"))),
        Subject("a.C.m", override=""),
        Subject("a.C.m", override="a, b=..., *args, c, **kwargs"),
        Subject("a.C", defines=()),
    ],
    ids=str,
)
def test_what_scan_prints_is_read_back(subject):
    assert subject in map(subject_of, read_question(str(subject)).uses)


@pytest.mark.parametrize(
    ("text", "arguments"),
    [
        ("a.f()", Arguments(0)),
        ("a.f(x=1, y=)", Arguments(0, ("x", "y"), partial=True)),
        ("a.f('x=,', [1, 2], y = )", Arguments(2, ("y",))),
        ("a.f(1, ...)", Arguments(1, partial=True)),
        ("a.f(1, *more)", Arguments(1, partial=True)),
        ("a.f(1, **more)", Arguments(1, partial=True)),
        ("a.C(x=).m(1)", Arguments(1, on_instance=True)),
    ],
)
def test_a_call_is_read_as_python_would(text, arguments):
    assert subject_of(read_question(text).uses[-1]).arguments == arguments


@pytest.mark.parametrize(
    "text",
    ["", "a.", "a b", "a.f(", "a[0]", "a.f()()", "a.C().m().n", "a#b", "1", "a\0", "a." * 600],
)
def test_anything_else_is_refused_with_the_forms(text):
    with pytest.raises(ValueError, match="3 positional"):
        read_question(text)


@given(st.lists(st.sampled_from([*"a.(),=* \n'", "2 positional", "overridden with "])).map("".join))
def test_whatever_is_read_is_about_a_dotted_name(text):
    try:
        uses = read_question(text).uses
    except ValueError:
        return
    assert all(part.isidentifier() for use in uses for part in use.dotted.split("."))
