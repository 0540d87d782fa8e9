import datetime
from random import Random

import pytest

from dialogue_manager.acts import Act
from dialogue_manager.focus import Focus
from dialogue_manager.language.pack import load_pack
from dialogue_manager.language.parser import MAX_CHARACTERS, Parser
from personas.files import InputError

START = Focus(datetime.date(2027, 3, 3))  # a Wednesday
FRIDAY, MONDAY, TUESDAY = "2027-03-05", "2027-03-08", "2027-03-09"
OFFERED = START.after([Act("suggest", {"date": FRIDAY})])


@pytest.fixture(scope="module")
def parser():
    return Parser(load_pack("en"))


def brief(reading):
    return ", ".join(" ".join([act.act, *sorted(act.slots.values())]) for act in reading.acts)


@pytest.mark.parametrize(
    ("text", "meant"),
    [
        ("I am free in Monday", f"suggest {MONDAY}"),
        ("I no can", "reject"),
        ("until four", f"suggest 16:00 {FRIDAY}"),
        ("I no can on Friday", f"reject {FRIDAY}"),
        ("not Monday, Tuesday", f"reject {MONDAY}, suggest {TUESDAY}"),
        ("Tuesday not Monday", f"suggest {TUESDAY}, reject {MONDAY}"),
        ("I'm not busy on Monday", f"suggest {MONDAY}"),
        ("I don't have class on Monday", f"suggest {MONDAY}"),
        ("I don't think I'm free on Friday", f"state-constraint {FRIDAY}"),
        ("Friday isn't bad", f"accept {FRIDAY}"),
        ("I can't on Monday or Tuesday", f"reject {MONDAY}, reject {TUESDAY}"),
        ("Friday? Sorry, I'm working.", f"state-constraint {FRIDAY} work"),
        ("No, but I can at six.", f"negate, suggest 18:00 {FRIDAY}"),
        ("uh no I I have a um class could we like do wensday", "negate, state-constraint class, suggest 2027-03-10"),
        ("how about Monday, I mean Tuesday", f"suggest {TUESDAY}"),
        ("Monday is bad in the morning. Tuesday is better. Maybe at five?", None),
        ("sory im bussy tommorow", "state-constraint 2027-03-04"),
        ("I'm free Monday-Tuesday", f"suggest {MONDAY} {TUESDAY}"),
        ("I'm busy Sat–Sun", "state-constraint 2027-03-06 2027-03-07"),
        ("I'm busy Mon to Wed", f"state-constraint {MONDAY} 2027-03-10"),
        ("we won 3 to 1", "garbage"),
        ("4,179 3", "garbage"),
        ("at 3,500", "garbage"),
        ("The weather is nice today", "garbage"),
        ("My cat ate a sock", "garbage"),
    ],
)
def test_free_wording(parser, text, meant):
    meant = meant or f"reject {MONDAY} morning, suggest {TUESDAY}, suggest 17:00 {TUESDAY}"
    assert brief(parser.parse(text, OFFERED)[0]) == meant


@pytest.mark.parametrize(
    ("text", "previous", "act"),
    [
        ("okay", Act("suggest", {"date": FRIDAY}), "accept"),
        ("okay", Act("confirm", {"date": FRIDAY}), "affirm"),
        ("okay", Act("information", {"activity": "golf", "stance": "like"}), "acknowledge"),
        ("I'm free on Friday", Act("suggest", {"date": FRIDAY}), "accept"),
        ("I'm free on Friday", Act("suggest", {"date": MONDAY}), "suggest"),
        ("I'm free on Friday", Act("request-suggestion", {"topic": "date"}), "suggest"),
        ("I have class on Friday", Act("suggest", {"date": FRIDAY}), "state-constraint"),
        ("I have class on Friday", Act("request-information", {"topic": "plans", "date": FRIDAY}), "information"),
        ("I have nothing on Friday", Act("request-suggestion", {"topic": "date"}), "suggest"),
        ("I have nothing on Friday", Act("request-information", {"topic": "plans", "date": FRIDAY}), "information"),
        ("Friday", Act("request-clarification"), "clarification"),
    ],
)
def test_the_turn_before_decides_among_the_possible_acts(parser, text, previous, act):
    assert parser.parse(text, START.after([previous]))[0].acts[0].act == act
    assert act in [possible.act for possible in parser.parse(text, START)[0].segments[0].acts]


def test_the_example_of_qu_et_al_figure_1(parser):
    (segment,) = parser.parse("I could do it Wednesday morning too.", Focus(datetime.date(2027, 3, 1)))[0].segments
    assert [act.act for act in segment.acts[:2]] == ["suggest", "accept"]
    assert segment.acts[0].slots == {"date": "2027-03-03", "part": "morning"}
    assert (segment.sentence_type, segment.pronoun) == ("state", "i")
    assert segment.classed == "i could do it <date> <part> too"


def test_unpunctuated_words_may_be_a_statement_or_a_question(parser):
    readings = parser.parse("that's okay", OFFERED)
    assert [(r.segments[0].sentence_type, brief(r)) for r in readings] == [
        ("state", "accept"),
        ("query-if", "request-response"),
    ]


def test_unknown_words_are_skipped_at_a_cost(parser):
    plain, noisy = (parser.parse(text, START)[0] for text in ("we can meet Monday", "we can blorp meet Monday"))
    assert (noisy.acts, noisy.skipped, plain.skipped) == (plain.acts, 1, 0)
    assert noisy.combined > plain.combined


def test_the_classifier_supplies_the_act_only_where_no_rule_does():
    parser = Parser(load_pack("en"), lambda classed: {"accept": 0.9, "reject": 0.1})
    assert brief(parser.parse("blorp", OFFERED)[0]) == "accept"
    assert brief(parser.parse("I no can", OFFERED)[0]) == "reject"
    assert brief(parser.parse("this coffee tastes burnt", OFFERED)[0]) == "garbage"


def test_any_text_has_ranked_readings(parser):
    rng = Random(0)
    words = [word for wording in load_pack("en").wordings for word in wording.variants[0].split()]
    words += ["friday", "at 3", "that day", "9th", "to", ",", "?", "¿", "İ", "😀", "\0", "'", "25:61", "tennis"] * 40
    for _ in range(1500):
        readings = parser.parse(" ".join(rng.choices(words, k=rng.randrange(14))), rng.choice([START, OFFERED]))
        assert 1 <= len(readings) <= 5
        assert [r.combined for r in readings] == sorted(r.combined for r in readings)


def test_a_turn_in_another_encoding_is_refused(parser):
    with pytest.raises(InputError, match="character 3 of the turn is not UTF-8"):
        parser.parse("mañana".encode("latin-1").decode(errors="surrogateescape"), START)


def test_a_turn_over_the_limit_is_refused(parser):
    with pytest.raises(InputError, match="over the limit"):
        parser.parse("a" * (MAX_CHARACTERS + 1), START)
