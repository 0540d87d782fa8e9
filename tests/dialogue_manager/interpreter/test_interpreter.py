import datetime
from random import Random

import pytest

import simulator
from dialogue_manager.acts import ACTS, Act
from dialogue_manager.focus import Focus
from dialogue_manager.interpreter.splitting import split
from dialogue_manager.language.generator import Generator
from dialogue_manager.language.pack import languages, load_pack

TODAY, FRIDAY = datetime.date(2027, 3, 1), "2027-03-05"


def translate(text, source="en", target="es", **options):
    return simulator.translate(text, source, target, today=TODAY, **options)


def test_a_turn_crosses_with_every_slot():
    result = translate("¿Quieres jugar al tenis el viernes a las tres en el parque?", "es", "en")
    expected = [
        Act("suggest", {"activity": "tennis", "date": FRIDAY, "time": "15:00"}),
        Act("suggest", {"place": "park"}),
    ]
    assert (result.acts, result.left_out) == (expected, [])
    assert all(word in result.text.lower() for word in ("tennis", "friday", "three", "park"))


@pytest.mark.parametrize(
    "text",
    [
        "My cat ate a pizza.",
        "",
        "asdf qwer",
        "Thank you.",
        "I would like a beer.",
        "I'm free before five on Friday.",
        "No later than four.",
    ],
)
def test_it_does_not_guess(text, tmp_path):
    result = translate(text, output=tmp_path / "out.txt")
    assert (result.text, result.acts, result.left_out) == ("", [], [text] if text else [])
    assert not (tmp_path / "out.txt").exists()


@pytest.mark.parametrize(
    ("text", "left_out"),
    [
        ("Let's play quidditch on Friday.", ["quidditch"]),
        ("Let's play tennis with my brother on Friday.", ["my brother"]),
        ("My cat ate a pizza. Are you free on Friday?", ["My cat ate a pizza."]),
        ("I can't play tennis on Friday.", ["activity=tennis"]),
        ("Let's have lunch on Friday.", ["lunch"]),
        ("Um, are you free on Friday?", []),
    ],
)
def test_it_names_what_it_leaves_out(text, left_out):
    result = translate(text)
    assert "viernes" in result.text.lower() and result.left_out == left_out


def test_ellipsis_leans_on_the_turn_before():
    result = translate("No, but I can at six.", after="¿Estás libre el viernes?")
    assert result.acts[-1] == Act("suggest", {"date": FRIDAY, "time": "18:00"})
    result = translate("I have the dentist.", after="¿Estás libre el viernes?")
    assert result.acts == [Act("state-constraint", {"date": FRIDAY, "event": "dentist"})]


@pytest.mark.parametrize("language", languages())
def test_any_slot_is_said_or_reported(language):
    generator, rng = Generator(load_pack(language)), Random(0)
    for _ in range(1500):
        day = TODAY + datetime.timedelta(rng.choice([0, 1, 5, 9, 40, -1, -9, 400, -400, 20_000]))
        values = {
            "date": str(day), "end_date": str(day + datetime.timedelta(rng.choice([0, 1, 6, 90]))),
            "time": rng.choice(["00:00", "09:17", "15:30"]), "end_time": rng.choice(["02:00", "18:00", "24:00"]),
            "activity": "chess", "place": "park", "event": "work", "name": "Ben", "part": "evening",
        }  # fmt: skip
        slots = {name: value for name, value in values.items() if rng.random() < 0.3}
        fixed = rng.choice([{}, {}, {}, {"topic": "past"}, {"topic": "plans"}, {"topic": "time"}, {"stance": "like"}])
        pieces, unsaid = split(Act(rng.choice(ACTS), slots | fixed), generator.can_say)
        said = {name: value for piece in pieces for name, value in piece.slots.items() if name not in fixed}
        assert said | unsaid == {name: value for name, value in slots.items() if name != "part" or "time" not in slots}
        assert not pieces or generator.say(pieces, Focus(TODAY), rng).text
