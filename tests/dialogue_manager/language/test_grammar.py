"""The cue grammar on its own: what it reads where no wording matches."""

import datetime
from functools import cache

import pytest

from dialogue_manager.acts import Act
from dialogue_manager.focus import Focus
from dialogue_manager.language.pack import load_pack
from dialogue_manager.language.parser import Parser

START = Focus(datetime.date(2027, 3, 3))  # a Wednesday
YESTERDAY, TOMORROW, TUESDAY = "2027-03-02", "2027-03-04", "2027-03-09"
OFFERED = START.after([Act("suggest", {"date": TUESDAY, "activity": "skating"})])


@cache
def parsers(language):
    """With all of the pack's wordings, and with none."""
    pack = load_pack(language)
    return Parser(pack), Parser(pack.without(wording.id for wording in pack.wordings))


def readings(language, text, focus):
    return {
        ", ".join(" ".join([act.act, *sorted(act.slots.values())]) for act in parser.parse(text, focus)[0].acts)
        for parser in parsers(language)
    }


@pytest.mark.parametrize(
    ("language", "text"), [("en", "at 1 pm on that day"), ("es", "a la una ese día"), ("it", "all'una quel giorno")]
)
def test_a_time_survives_a_reference_to_no_day(language, text):
    assert readings(language, text, START) == {"suggest 13:00"}


@pytest.mark.parametrize(
    ("language", "text"),
    [
        ("en", "the news said it rained at five"),
        ("en", "the traffic was awful this morning"),
        ("en", "volcanoes erupted on Monday at six"),
        ("en", "Where is the train station?"),
        ("en", "they both adored the movie"),
        ("en", "a strange concept"),
        ("es", "se mudaron el lunes"),
        ("es", "las noticias dicen que llovió a las cinco"),
        ("es", "¿Dónde está la estación de tren?"),
        ("it", "che traffico stamattina"),
        ("it", "il treno parte alle cinque"),
        ("it", "dov'è la stazione?"),
    ],
)
def test_off_topic_talk_has_no_slots(language, text):
    assert readings(language, text, OFFERED) == {"garbage"}


@pytest.mark.parametrize(
    ("language", "text", "meant"),
    [
        ("en", "Bye, see you tomorrow!", f"closing {TOMORROW}"),
        ("en", "Until Tuesday!", f"closing {TUESDAY}"),
        ("en", "Let's play baseball tomorrow morning", f"suggest {TOMORROW} baseball morning"),
        (
            "en",
            "I'll put down karaoke at eight tomorrow, at the club",
            "confirm-appointment 2027-03-04 20:00 club karaoke",
        ),
        ("en", "Tuesday it is", f"accept {TUESDAY}"),
        ("en", "I'd be happy to go skating", "accept skating"),
        (
            "en",
            "Tuesday suits me. Are you keen on basketball?",
            f"accept {TUESDAY}, request-information basketball likes",
        ),
        ("en", "I'm busy from four thirty to seven thirty", f"state-constraint 16:30 19:30 {TUESDAY}"),
        ("en", "Let me check tomorrow", f"deliberation {TOMORROW}"),
        ("en", "Is she free at five?", f"suggest 17:00 {TUESDAY}"),
        ("es", "¿Qué tal ayer?", f"request-information {YESTERDAY} past"),
        ("es", "Cuídate, nos vemos mañana.", f"closing {TOMORROW}"),
        ("it", "ieri non ho fatto nulla", f"information {YESTERDAY} past"),
        ("it", "è troppo lontano", "reject"),
        ("it", "mi sarebbe piaciuto", "reject"),
        ("it", "non fare in tempo", "reject"),
        ("it", "giustissimo", "affirm"),
        ("it", "è straordinariamente comodissima", "accept"),
        ("en", "That is tremendously convenient", "accept"),
        ("it", "ci siamo", "accept"),
        ("en", "👍", "accept"),
        ("es", "el martes 👍", f"accept {TUESDAY}"),
        ("en", "nope busy", "negate, state-constraint"),
        ("es", "nop estoy ocupado", "negate, state-constraint"),
        ("en", "why not tomorrow", f"suggest {TOMORROW}"),
        ("en", "I don't suppose you're free tomorrow", f"suggest {TOMORROW}"),
        ("it", "sarebbe un problema se cominciassimo domani", f"suggest {TOMORROW}"),
        ("en", "I barely have time tomorrow", f"state-constraint {TOMORROW}"),
        ("en", "thank you for helping me today", "closing"),
        ("en", "ill be free tomorrow", f"suggest {TOMORROW}"),
        ("it", "non chiedo altro", "accept"),
    ],
)
def test_a_sentence_is_one_act_with_all_its_slots(language, text, meant):
    assert readings(language, text, OFFERED) == {meant}


def test_merged_segments_keep_their_text_and_alternatives_stay_apart():
    parser = parsers("en")[1]
    assert [s.text for s in parser.parse("Bye,  see you tomorrow!", START)[0].segments] == ["Bye,  see you tomorrow!"]
    assert [act.act for act in parser.parse("Let's golf, or we can meet at six", START)[0].acts] == ["suggest"] * 2
