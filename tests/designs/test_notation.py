import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from contingo.common.errors import InputError
from contingo.designs.notation import TrialType, parse_trials


def labels(text):
    return [block.types[index].label for block in parse_trials(text) for index in block.order()]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("2T+ 3+ #T #", "T+ T+ + + + #T #"),
        ("2T+/4-", "T+ - - T+ - -"),
        (" 2T+ / 3A\u2212 ", "T+ A- T+ A- A-"),
        ("BA+ (Tone)(Light)- A>B+", "AB+ (Light)(Tone)- A>B+"),
        ("A++/0B- A+0.5", "A+2 A+0.5"),
        ("1A>(US)/1AB(US)/1A/1#B/1(US)", "A+ AB+ A- #B +"),
    ],
)
def test_trials_run_in_the_order_written(text, expected):
    assert labels(text) == expected.split()


def test_a_long_name_is_one_cue():
    assert parse_trials("3(White noise)A+")[0].types == (TrialType((("A", "White noise"),), 1.0),)


@pytest.mark.parametrize(
    ("text", "character"),
    [
        ("3T+12+", 6),
        ("3T+ 12", 7),
        ("3(Tone+", 2),
        ("3T+/", 5),
        ("", 1),
        ("A>+", 3),
        ("(US)>A", 5),
        ("0A+", 4),
        ("3Buzz+", 5),
        ("3T+, 2T-", 4),
        ("9" * 5000 + "A", 1),
    ],
    ids=lambda value: str(value)[:10],
)
def test_a_syntax_error_points_at_its_character(text, character):
    with pytest.raises(InputError, match=f"at character {character},") as error:
        parse_trials(text)
    assert str(error.value).splitlines()[-1] == " " * (3 + character) + "^"


@settings(max_examples=400)
@given(st.text("AB12 /!#+->()US.\n\u00b2", max_size=12))
def test_any_text_is_refused_or_keeps_its_counts(text):
    try:
        blocks = parse_trials(text)
    except InputError:
        return
    for block in blocks:
        if sum(block.counts) < 10_000:
            assert [list(block.order()).count(i) for i in range(len(block.types))] == list(block.counts)
