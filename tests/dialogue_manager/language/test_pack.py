import datetime
from collections import Counter
from random import Random

import pytest

from dialogue_manager.acts import Act
from dialogue_manager.focus import Focus
from dialogue_manager.language.generator import Generator
from dialogue_manager.language.pack import load_pack
from dialogue_manager.language.parser import Parser
from personas.files import InputError

FOCUS = Focus(datetime.date(2027, 3, 1))
FRIDAY = {"date": "2027-03-05"}

CLINIC = {
    "pack.toml": 'extends = "EN"\nreplaces = ["task-definition"]',
    "world.toml": """
        names = ["Ada", "Bo"]
        activities.checkup = { minutes = 30, places = ["clinic"] }
        events.work = {}
    """,
    "lexicon.toml": """
        places.clinic = { noun = "the clinic" }
        [activities.checkup]
        verb = "do a checkup"
        ing = "doing a checkup"
        noun = "a checkup"
        past = "had a checkup"
        words = ["checkup", "physical"]
    """,
    "wordings.toml": '[[task-definition]]\nsay = ["I am calling to book {activity.noun}."]',
}


def clinic(folder, **changed):
    for name, text in (CLINIC | {f"{name}.toml": text for name, text in changed.items()}).items():
        (folder / name).write_text(text, encoding="utf-8-sig", newline="\r\n")
    return load_pack(folder)


def test_an_outside_pack_brings_its_own_world_and_wording(tmp_path):
    pack = clinic(tmp_path)
    task = Act("task-definition", {"activity": "checkup"})
    assert Generator(pack).options(task, FOCUS) == [("I am calling to book a checkup.", 1.0)]
    parsed = Parser(pack).parse("any chance of a physical at the clinic on friday?", FOCUS)[0].acts
    assert parsed == [Act("suggest", {"activity": "checkup", "place": "clinic"} | FRIDAY)]


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("pack", 'extends = "xx"', "extends must be one of"),
        ("pack", 'language = "en"', "grammar.toml is missing"),
        ("lexicon", "", "activities.checkup is missing"),
        ("wordings", '[[sugest]]\nsay = ["Hi"]', "is not an act"),
        ("wordings", '[[suggest]]\nsay = ["Go {place.to}"]', "no form 'to' for 'clinic'"),
        ("wordings", '[[suggest]]\nsay = ["Go {day}"]', "is not one of"),
        ("wordings", '[[suggest]]\nsay = ["Go (now"]', "brackets must be closed"),
        ("wordings", '[[suggest]]\nsay = ["Go [{when}]"]', "the same slots"),
        ("wordings", '[[suggest]]\nafter = ["nope"]\nsay = ["Go"]', "'nope' in a condition"),
        ("grammar", 'cues.GREAT = ["ace"]', "'GREAT' is not a class"),
        ("grammar", 'breaks = ["YES NO"]', "must have /"),
        ("grammar", 'rules = [{ match = "YES", acts = "agree" }]', "'agree' is not an act"),
    ],
)
def test_a_faulty_pack_names_the_file_and_the_cause(tmp_path, name, text, message):
    with pytest.raises(InputError, match=message) as error:
        Parser(clinic(tmp_path, **{name: text}))
    assert str(tmp_path) in str(error.value)


def test_options_are_the_distribution_that_the_generator_draws_from():
    generator, rng, act = Generator(load_pack("en")), Random(0), Act("suggest", FRIDAY)
    options = dict(generator.options(act, FOCUS))
    drawn = Counter(generator.say([act], FOCUS, rng).text for _ in range(20_000))
    assert sum(options.values()) == pytest.approx(1)
    assert set(drawn) <= set(options)
    assert max(abs(drawn[text] / 20_000 - share) for text, share in options.items()) < 0.01


def test_only_the_reserved_speaker_uses_reserved_wordings(tmp_path):
    (tmp_path / "own").mkdir()
    for file in load_pack("en").folders[0].glob("[!r]*.toml"):
        (tmp_path / "own" / file.name).write_bytes(file.read_bytes())
    (tmp_path / "own" / "reserved.toml").write_text('[[closing]]\nsay = ["Toodle pip!"]')
    pack, rng = load_pack(tmp_path / "own"), Random(0)
    speaker = Generator(pack, reserved=True)
    turns = [speaker.say([Act("accept"), Act("closing")], FOCUS, rng) for _ in range(1000)]
    assert all(turn.unseen == turn.text.endswith("Toodle pip!") for turn in turns)
    assert 400 < sum(turn.unseen for turn in turns) < 500
    assert "Toodle pip!" not in dict(speaker.options(Act("closing"), FOCUS))
    assert Parser(pack).parse("Toodle pip!", FOCUS)[0].acts == [Act("garbage")]


def test_a_pack_without_a_wording_neither_says_nor_matches_it():
    pack = load_pack("en")
    text = "Someone is at the door."
    rest = pack.without(wording.id for wording in pack.wordings if text in wording.variants)
    assert text in dict(Generator(pack).options(Act("garbage"), FOCUS))
    assert text not in dict(Generator(rest).options(Act("garbage"), FOCUS))
    assert Parser(pack).parse(text, FOCUS)[0].combined < Parser(rest).parse(text, FOCUS)[0].combined


def test_an_act_without_wording_is_refused():
    with pytest.raises(InputError, match="no wording for affirm"):
        Generator(load_pack("en")).say([Act("affirm", FRIDAY)], FOCUS, Random(0))


def test_a_number_may_be_a_day_an_hour_or_a_place(tmp_path):
    lexicon = CLINIC["lexicon.toml"].replace('"the clinic" }', '"building 15", words = ["15"] }')
    readings = Parser(clinic(tmp_path, lexicon=lexicon)).parse("saturday 15", Focus(datetime.date(2027, 5, 3)))
    assert {tuple(sorted(reading.acts[0].slots.values())) for reading in readings} == {
        ("2027-05-15",),
        ("15:00", "2027-05-08"),
        ("2027-05-08", "clinic"),
    }


def test_a_phrase_listed_twice_gives_a_reading_for_each_speaker(tmp_path):
    pack = clinic(tmp_path, grammar='[cues]\n"I CAN" = ["podría"]\n"YOU CAN" = ["podría"]')
    readings = Parser(pack).parse("Podria Friday.", FOCUS)
    assert [reading.segments[0].pronoun for reading in readings[:2]] == ["i", "you"]
    assert readings[0].statistical < readings[1].statistical
