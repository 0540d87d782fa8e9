import datetime
import itertools

import pytest

from dialogue_manager.acts import Act
from dialogue_manager.focus import Focus
from dialogue_manager.language.pack import load_pack
from dialogue_manager.log import Dialogue, Turn
from simulator.corpus.exporting.spans import SpanFinder
from simulator.corpus.exporting.states import states
from simulator.corpus.settings import Settings
from simulator.selfplay import SelfPlay

MONDAY = datetime.date(2027, 3, 1)
FRIDAY = "2027-03-05"


@pytest.fixture(scope="module")
def finder():
    return SpanFinder(load_pack("en"))


def marked(finder, text, *acts):
    spans = finder.spans(Dialogue(id=1, today=MONDAY, turns=[Turn("user", text, list(acts))]))[0]()
    return [(span.slot, text[span.start : span.end]) for span in spans]


@pytest.mark.parametrize(
    ("text", "slots", "expected"),
    [
        ("🎾 Tennis on Friday afternoon?", {"activity": "tennis", "date": FRIDAY, "part": "afternoon"},
         [("activity", "Tennis"), ("date", "Friday"), ("part", "afternoon")]),
        ("At six thirty today.", {"date": "2027-03-01", "time": "18:30"}, [("time", "six thirty"), ("date", "today")]),
        ("Friday from two to four.", {"date": FRIDAY, "time": "14:00", "end_time": "16:00"},
         [("date", "Friday"), ("time", "two"), ("end_time", "four")]),
        ("I can at six.", {"date": FRIDAY, "time": "18:00"}, [("time", "six")]),
        ("In three days?", {"date": "2027-03-04"}, [("date", "In three days")]),
        ("Tonight?", {"date": "2027-03-01", "part": "evening"}, [("date", "Tonight"), ("part", "Tonight")]),
        ("Not Thursday, I mean Friday.", {"date": FRIDAY}, [("date", "Friday")]),
        ("Work is work.", {"event": "work"}, []),
        ("On Friday?", {"date": "some day", "time": "late"}, []),
    ],
)  # fmt: skip
def test_spans_hold_the_words_of_each_slot(finder, text, slots, expected):
    assert marked(finder, text, Act("suggest", slots)) == expected


def test_another_domain_gets_the_values_that_stand_in_the_text(finder):
    act = Act("inform", {"food": "asian oriental", "area": "north", "count": 2})
    assert marked(finder, "Asian oriental in Northampton", act) == [("food", "Asian oriental")]


def test_a_day_and_an_hour_are_cut_where_they_were_joined(finder):
    days = {"today": "2027-03-01", "Wednesday": "2027-03-03", "March twentieth": "2027-03-20"}
    hours = {"three": "15:00", "half past three": "15:30", "six thirty": "18:30", "ten in the morning": "10:00"}
    for (day, date), (hour, time) in itertools.product(days.items(), hours.items()):
        act = Act("suggest", {"date": date, "time": time})
        for text in f"Are you free {day} at {hour}?", f"Are you free at {hour}, {day}?":
            assert dict(marked(finder, text, act)) == {"date": day, "time": hour}, text


def test_self_play_has_spans_for_what_is_said_and_ends_in_its_appointment(finder):
    said = found = agreed = 0
    for dialogue in SelfPlay(Settings(seed=3)).play(range(40)):
        for turn, spans in zip(dialogue.turns, [find() for find in finder.spans(dialogue)], strict=True):
            values = {
                pair for act in turn.acts for pair in act.slots.items() if pair[0] in ("activity", "place", "time")
            }
            said, found = said + len(values), found + len(values & {(span.slot, span.value) for span in spans})
            for span in (span for span in spans if span.slot == "time"):
                whens = load_pack("en").times.find(["at", *span.text.lower().replace("-", " ").split()], Focus(MONDAY))
                assert span.value[3:] in {reading["time"][3:] for when in whens for reading in when.readings}
        if dialogue.outcome.result == "agreed":
            agreed += 1
            assert states(dialogue)[-1]["agreed"] == dialogue.outcome.appointments["user"]
    assert found > 0.95 * said > 0 and agreed > 20


def test_the_state_follows_offers_and_stops_where_acts_cannot_be_followed():
    turns = [
        Turn("user", "Friday?", [Act("suggest", {"date": FRIDAY})]),
        Turn("system", "Fine.", [Act("accept")]),
        Turn("user", "Not then.", [Act("state-constraint", {"date": FRIDAY, "time": "soon"})]),
        Turn("system", "Oh.", [Act("acknowledge")]),
    ]
    first, second, *rest = states(Dialogue(id=1, today=MONDAY, turns=turns))
    assert (first["offers"], first["agreed"]) == ({"user": {"date": FRIDAY}}, {})
    assert (second["offers"], second["agreed"]) == ({}, {"date": FRIDAY})
    assert rest == [None, None]
