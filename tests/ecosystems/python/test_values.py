"""Values go through the worker's encoder, JSON and the tool's decoder, and are then judged."""

import datetime as dt
import enum
import json
import uuid
from collections import OrderedDict, namedtuple
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from pathlib import PurePosixPath

import numpy as np
import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st
from packaging.version import Version

from ledger.ecosystems.python.worker.encoding import encode
from ledger.judge.excerpts import excerpt
from ledger.judge.verdicts import judge
from ledger.model.matchers import Matchers
from ledger.model.observation import Seen
from ledger.model.shapes import Node, Notes, Struct
from ledger.model.wire import decode
from ledger.probes.options import VALUE_MATCHERS
from ledger.readers.paths import field_mentions

Point = namedtuple("Point", "x y")
Colour = enum.Enum("Colour", {"RED": 1, "BLUE": 2})
MOMENT = dt.datetime(2020, 1, 2, 3, 4, 5)
IN_UTC = MOMENT.replace(tzinfo=dt.UTC)
SCORES = [{"score": 3}, {"id": 2}, {"score": 5}]
seeded = settings(derandomize=True, max_examples=60, deadline=None)


@dataclass
class Box:
    side: int

    @property
    def area(self):
        return self.side**2

    @property
    def broken(self):
        raise RuntimeError


def node_of(parsed):
    if isinstance(parsed, yaml.ScalarNode):
        return Node(parsed.value, 1, 1, plain=parsed.style is None)
    if isinstance(parsed, yaml.SequenceNode):
        return Node([node_of(item) for item in parsed.value], 1, 1)
    return Node({k.value: (node_of(k), node_of(item)) for k, item in parsed.value}, 1, 1)


def carried(value, attributes=()):
    return decode(json.loads(json.dumps(encode(value, attributes), allow_nan=False)))


def outcome(value, matchers):
    notes = Notes("claims.yaml")
    options = Struct(VALUE_MATCHERS).read(node_of(yaml.compose(f"{{{matchers}}}")), "it", notes)
    assert not notes.mistakes
    wanted = [*field_mentions(options.get("path", "@")), *options.get("has_field", ())]
    seen = carried(value, wanted)
    json.dumps(excerpt(seen, Matchers.of(options)), allow_nan=False)
    return judge(Seen("it", seen), Matchers.of(options)).outcome


CASES = [
    (Decimal("12345678901234567890.12"), "equals: 12345678901234567890.99", "FAIL"),
    (Decimal("12345678901234567890.12"), "equals: 12345678901234567890.12", "PASS"),
    (Decimal("12345678901234567890.12"), "at_least: 12345678901234567890.99", "INCONCLUSIVE"),
    (Decimal("0.10000000000000000001"), "at_most: 0.1", "FAIL"),
    (Decimal("1.10"), "equals: 1.1", "PASS"),
    (Decimal("1.10"), "equals: '1.10'", "PASS"),
    (Decimal("1.10"), "equals: '1.1'", "FAIL"),
    (Decimal("2.5"), "figure: '3', type: decimal.Decimal", "PASS"),
    (Decimal("sNaN"), "equals: .nan", "PASS"),
    (Fraction(1, 3), "equals: 1/3", "PASS"),
    (Fraction(1, 4), "equals: 0.25", "PASS"),
    (Fraction(1, 3), "equals: 0.3333333333333333", "INCONCLUSIVE"),
    (Fraction(1, 3), "equals: 0.33, within: 0.01, at_most: 0.34, figure: 33%", "PASS"),
    (10**400, "figure: '5'", "FAIL"),
    (10**400, f"figure: '{10**400}', at_least: {10**400}, equals: {10**400}", "PASS"),
    (10**400 + 1, f"at_most: {10**400}", "FAIL"),
    (10**400 + 2, f"equals: {10**400}, within: 1", "FAIL"),
    (10**5000, "at_least: 1e300, type: int", "PASS"),
    (10**5000, "figure: '5'", "FAIL"),
    (float("nan"), "equals: nan", "PASS"),
    (float("inf"), "equals: 1e400", "FAIL"),
    (float("inf"), "equals: .inf, within: 1", "PASS"),
    (None, "equals: None", "PASS"),
    (1 + 2j, "equals: 1+2j", "PASS"),
    (1 + 2j, "equals: 1", "FAIL"),
    (b"abc", "equals: abc, contains: b, type: bytes", "PASS"),
    (b"abc", "type: str", "FAIL"),
    (b"\xcc\xc8", r'lacks: "\xcc"', "FAIL"),
    (b"\xcc\xc8", r'equals: "\xcc\xc8", lacks: "\xcd"', "PASS"),
    (b"\xcc\xc8", r"equals: b'\xcc\xc8'", "PASS"),
    (b"\xcc\xc8", r'equals: "\ufffd\ufffd"', "FAIL"),
    (b"\xcc\xc8", "equals: ccc8", "INCONCLUSIVE"),
    ({1, 2, 10}, "equals: [1, 2, 10]", "PASS"),
    ({1, 2, 10}, "equals: {10, 2, 1}", "PASS"),
    ({1, 2, 10}, "equals: [1, 2, 2]", "FAIL"),
    ({1, 2, 10}, "path: '[0]', equals: 1", "INCONCLUSIVE"),
    ({1, 2, 10}, "path: 'sort(@)[2]', equals: 10", "PASS"),
    ({1.0, 1.2}, "equals: [1.1, 0.9], within: 0.1", "PASS"),
    ((1, 2), "equals: [1, 2], type: tuple", "PASS"),
    ((1, 2), "equals: '(1, 2)'", "PASS"),
    ((1, 2), "equals: [2, 1]", "FAIL"),
    ([(1, 2)], "equals: [(1, 2)]", "INCONCLUSIVE"),
    ([1, 2], "equals: '[1, 2]'", "FAIL"),
    (Point(1, 2), "equals: [1, 2], has_field: x", "PASS"),
    (Point(1, 2), "equals: {x: 1, y: 2}", "PASS"),
    ({1: "a", "1": "b"}, "path: '\"1\"', equals: b", "PASS"),
    ({1: "a", None: "b"}, "equals: {1: a, null: b}", "PASS"),
    ({1: "a"}, "equals: {'1': a}", "INCONCLUSIVE"),
    ({(1, 2): "a"}, "equals: {'(1, 2)': a}", "PASS"),
    ({"$": "bytes", "value": "00"}, "equals: {$: bytes, value: '00'}", "PASS"),
    (OrderedDict(a=1), "equals: {a: 1}, type: dict", "PASS"),
    ({"a": [1.01, "x"]}, "equals: {a: [1, x]}, within: 0.1", "PASS"),
    ({"a": [1.2, "x"]}, "equals: {a: [1, x]}, within: 0.1", "FAIL"),
    ([1, None], "equals: [1, 2], within: 0.1", "INCONCLUSIVE"),
    ([1], "equals: [1, 2], within: 0.1", "FAIL"),
    (MOMENT, "equals: 2020-01-02 03:04:05, contains: '02 03'", "PASS"),
    (MOMENT, "equals: 2020-01-02T03:04:05.000", "PASS"),
    (MOMENT, "equals: 2020-01-02T03:04:05.000000001", "FAIL"),
    (MOMENT, "equals: 2020-01-02T03:04:05Z", "FAIL"),
    (MOMENT, "path: year, equals: 2020", "PASS"),
    (IN_UTC, "equals: 2020-01-02T03:04:05Z", "PASS"),
    (IN_UTC, "equals: 2020-01-02T04:04:05+01:00", "INCONCLUSIVE"),
    (dt.datetime(2020, 1, 2), "equals: 2020-01-02", "INCONCLUSIVE"),
    (dt.time(3, 4), "equals: 03:04", "PASS"),
    (dt.timedelta(hours=1), "equals: 1:00:00", "PASS"),
    (dt.timedelta(hours=1), "equals: 3600", "INCONCLUSIVE"),
    ([MOMENT, dt.datetime(2019, 1, 1)], "path: max(@), equals: 2020-01-02 03:04:05", "PASS"),
    (Colour.RED, "equals: 1, type: enum.Enum", "PASS"),
    (Colour.RED, "equals: Colour.RED", "PASS"),
    (Colour.RED, "equals: BLUE", "FAIL"),
    (Colour.RED, "path: name, equals: RED", "PASS"),
    (PurePosixPath("a/b/c.txt"), "equals: a/b/c.txt, type: pathlib.PurePath", "PASS"),
    (PurePosixPath("a/b/c.txt"), "path: parent.parent, equals: a", "PASS"),
    (Version("2.10"), "equals: 2.10, has_field: major", "PASS"),
    (Version("2.10"), "equals: 2.1", "FAIL"),
    (Version("2.10"), "path: major, equals: 2", "PASS"),
    ([Version("2.10"), Version("2.9")], "path: max(@), equals: 2.10", "INCONCLUSIVE"),
    (Box(3), "equals: {side: 3}, has_field: area", "PASS"),
    (Box(3), "path: area, equals: 9", "PASS"),
    (Box(3), "path: broken, equals: 9", "INCONCLUSIVE"),
    (object(), "equals: null", "FAIL"),
    (object(), "equals: MISSING", "INCONCLUSIVE"),
    (object(), "lacks: a", "INCONCLUSIVE"),
    (np.float32(0.1), "equals: 0.1, at_most: 0.1, type: numpy.float32", "PASS"),
    (np.bool_(True), "equals: true", "PASS"),
    (np.bool_(True), "type: bool", "FAIL"),
    (np.array([0.1, 0.2], "float32"), "equals: [0.1, 0.2]", "PASS"),
    (np.eye(2), "equals: [[1, 0], [0, 1.01]], within: 0.1, type: ndarray", "PASS"),
    (np.array([1, 2]), "equals: [1 2]", "INCONCLUSIVE"),
    (np.eye(2), "path: shape, equals: [2, 2]", "PASS"),
    (np.eye(2), "path: 'sum([])', equals: 2", "PASS"),
    (np.eye(2), "path: '[0][0]', type: numpy.float64", "PASS"),
    (np.array(["2020-01-02T03:04:05"], "M8[ns]"), "equals: [2020-01-02 03:04:05]", "PASS"),
    ([Decimal("0.1"), Decimal("0.2")], "path: sum(@), equals: 0.3", "PASS"),
    ([Box(np.int64(2)), Box(np.int64(1))], "path: 'min_by(@, &side).area', equals: 1", "PASS"),
    (SCORES, "path: 'min([*].score)', at_least: 3", "INCONCLUSIVE"),
    (SCORES, "path: '[*].score | avg(@)', equals: 4", "INCONCLUSIVE"),
    (SCORES, "path: 'length([?score > `4`])', equals: 1", "INCONCLUSIVE"),
    (SCORES, "path: 'min([?score].score)', equals: 3", "PASS"),
    ([{"score": 3}, {"score": None}], "path: 'min([*].score)', equals: 3", "INCONCLUSIVE"),
    (["a", "b"], "lacks: [c, b]", "FAIL"),
    ("a", "type: string", "INCONCLUSIVE"),
    (iter([1]), "type: Iterator", "PASS"),
    ({}, "type: [list, collections.abc.Mapping]", "PASS"),
]


@pytest.mark.parametrize(
    ("value", "matchers", "expected"), CASES, ids=[case[1][:50] for case in CASES]
)
def test_a_value_is_compared_as_a_person_means(value, matchers, expected):
    assert outcome(value, matchers) == expected


def test_attributes_and_defaults_keep_their_types(workspace, index):
    source = "import datetime, decimal\nDAY = datetime.date(2020, 1, 2)\n"
    source += "def f(step=decimal.Decimal('0.10')): ...\nLAZY = map(int, 'x')\n"
    index.publish("demo", "1.0", source)
    step = {"parameter": "demo.f", "name": "step"}
    workspace.expect(
        {
            "property": ({"attribute": "demo.DAY", "path": "year", "equals": 2020}, "PASS"),
            "default": (step | {"equals": "0.10", "type": "Decimal"}, "PASS"),
            "other-type": (step | {"type": "float"}, "FAIL"),
            "unreadable": ({"attribute": "demo.LAZY", "equals": [1]}, "ERROR"),
        },
        package="demo",
    )


def test_a_property_that_nothing_names_is_not_read():
    read = []

    class Watched:
        costly = property(read.append)

    carried(Watched(), ["other"])
    assert not read


def test_evidence_is_readable():
    value = {"set": {10, 2, 1}, "bytes": b"a\xcc", 1: Decimal("1.00000000000000000001")}
    assert excerpt(carried(value), Matchers()) == {
        "set": [1, 2, 10],
        "bytes": "a\\xcc",
        "1": "1.00000000000000000001",
    }


def two_of(values):
    return st.lists(values, min_size=2, max_size=2, unique=True)


NUMBERS = st.one_of(
    two_of(st.integers(-(10**500), 10**500)),
    two_of(st.floats(allow_nan=False)),
    two_of(st.decimals(allow_nan=False, allow_infinity=False)),
)
PRINTED = st.one_of(
    two_of(values)
    for values in (
        st.decimals(allow_nan=False),
        st.fractions(),
        st.complex_numbers(allow_nan=False),
        st.binary(),
        st.dates(),
        st.times(),
        st.datetimes(timezones=st.sampled_from([None, dt.UTC])),
        st.timedeltas(),
        st.sampled_from(Colour),
        st.builds(uuid.UUID, int=st.integers(0, 2**128 - 1)),
        st.tuples(st.integers(), st.text("ab'")),
    )
)
NESTED = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text("ab "),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text("ab$"), inner, max_size=3),
    max_leaves=8,
)


@seeded
@given(NUMBERS)
def test_a_number_equals_its_own_literal_and_no_other(pair):
    one, other = pair
    assert outcome(one, f"equals: {one}") == "PASS"
    assert outcome(one, f"equals: {other}") == "FAIL"


@settings(seeded, max_examples=200)
@given(PRINTED, st.sampled_from([str, repr]))
def test_a_value_equals_its_own_printed_form_and_no_other(pair, printed):
    one, other = pair
    assert outcome(one, f"equals: {json.dumps(printed(one))}") == "PASS"
    assert outcome(one, f"equals: {json.dumps(printed(other))}") != "PASS"


@seeded
@given(NESTED, NESTED)
def test_a_nested_value_equals_its_own_literal_and_no_other(one, other):
    assert outcome(one, f"equals: {json.dumps(one)}") == "PASS"
    is_same = json.dumps(one, sort_keys=True) == json.dumps(other, sort_keys=True)
    assert (outcome(one, f"equals: {json.dumps(other)}") == "PASS") == is_same


@seeded
@given(st.lists(st.integers(), unique=True).flatmap(st.permutations))
def test_a_set_equals_its_items_in_any_order(items):
    assert outcome(set(items), f"equals: {items}") == "PASS"
    assert outcome({*items, 0.5}, f"equals: {[*items, 1.5]}") == "FAIL"
