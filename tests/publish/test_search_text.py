import pytest

from ledger.publish.site.search_text import folded, terms


@pytest.mark.parametrize(
    ("written", "typed"),
    [
        ("Straße STRAẞE", "strasse strasse"),
        ("Łódź", "lodz"),
        ("d\u2019Été", "d'ete"),
        ("Ærø, Œuvre, Đà Nẵng, Þórður", "aero, oeuvre, da nang, thordur"),
        ("D\u0130YARBAK\u0131R", "diyarbakir"),
        ("“ﬁne” 1\u20132", '"fine" 1-2'),
        ("שָׁלוֹם", "שלום"),
        # These marks make another letter, so they stay.
        ("データ 한국어 हिंदी", "データ 한국어 हिंदी"),
    ],
)
def test_text_is_folded_to_what_people_type(written, typed):
    assert folded(written) == typed == folded(typed)


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("Straße  X", ["strasse", "x"]),
        ('a "b  c" “d e”', ["a", "b c", "d e"]),
        ('"still typing', ["still typing"]),
        ('  "" " " ', []),
    ],
)
def test_a_query_is_words_and_phrases(query, expected):
    assert terms(query) == expected
