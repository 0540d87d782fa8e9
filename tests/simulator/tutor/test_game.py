import datetime
import re
from random import Random

import msgspec
import pytest

from dialogue_manager.language.pack import load_pack
from dialogue_manager.log import Hypothesis
from personas.files import InputError
from simulator.tutor.asides import aside_heard, aside_in
from simulator.tutor.board import Block
from simulator.tutor.casting import cast
from simulator.tutor.expressions import kinds_in
from simulator.tutor.game import Game
from simulator.tutor.lessons import Lesson, read_lesson
from simulator.tutor.records import Record, Setup
from simulator.tutor.school import School, Stale
from simulator.tutor.texts import NATIVES, texts
from simulator.tutor.views import view

TODAY = datetime.date(2027, 3, 1)


def new_game(school, seed, level=1):
    two = cast(load_pack().world, Lesson(), level, TODAY, Random(seed))
    setup = Setup("en", "es", level, TODAY, seed, two.learner, two.partner)
    return Game(Record("g", 1, setup), school.kits.kit("en").result())


def state(game):
    return msgspec.structs.replace(game, revision=0)


def remarks(reply):
    return [remark for line in reply.game.lines[-2:] for remark in line.remarks]


@pytest.mark.parametrize(("language", "native"), [("en", "zh"), ("es", "it"), ("it", "en"), ("en", "es")])
def test_following_the_hints_makes_a_valid_appointment_and_draws_no_remark(school, follow_hints, language, native):
    number = school.enrol("Ana", language=language, native=native).id
    for seed in range(6):
        game = follow_hints(school, school.start(number, 1 + seed % 3, seed).id)
        assert game.review.result == "agreed"
        assert [check.passed for check in game.review.checks] == [True] * 4
        assert all(line.translation and line.understood and not line.remarks for line in game.lines)


def test_each_level_shows_less_of_the_hint_until_asked(school):
    number, shown = school.enrol("Ana", native="es").id, []
    for level in 1, 2, 3:
        game = school.start(number, level)
        hints = [game.hint, *(school.ask_for_hint(game.id).game.hint for _ in range(2))]
        shown.append([bool(hint.meaning) + bool(hint.sentence) for hint in hints])
    assert shown == [[2, 2, 2], [1, 2, 2], [0, 1, 2]]


def test_higher_levels_have_fuller_calendars_and_freer_wording(school):
    events, sentences = [], []
    for level in 1, 3:
        games = [new_game(school, seed, level) for seed in range(60)]
        events.append(sum(len(game.setup.learner.events) for game in games))
        sentences.append(len({game.record.entries[0].turn.text for game in games}))
    assert events[0] < events[1]
    assert sentences[0] < sentences[1]


def test_nothing_shown_during_a_game_depends_on_the_partners_secrets(school):
    for seed in range(4):
        game, stranger = new_game(school, seed), new_game(school, seed + 100).setup.partner
        setup = msgspec.structs.replace(
            game.setup, partner=msgspec.structs.replace(stranger, name=game.setup.partner.name)
        )
        while not game.over:
            swapped = Game(msgspec.structs.replace(game.record, setup=setup), school.kits.kit("en").result())
            assert view(swapped) == view(game)
            game.typed(game.hint.sentence)


def test_taking_back_and_correcting_restore_the_whole_state(school):
    name = school.start(school.enrol("Ana", native="it").id, seed=3).id
    while (before := school.look(name)).review is None:
        straight = school.write(name, before.hint.sentence).game
        assert state(school.take_back(name).game) == state(before)
        school.write(name, "I hate chess. How about golf on the 12th at nine?")
        assert state(school.correct(name, before.hint.sentence).game) == state(straight)


def test_a_change_to_a_game_that_has_moved_on_is_refused(taught):
    school, name = taught
    after = school.write(name, "Hello!", revision=0).game
    with pytest.raises(Stale):
        school.write(name, "Goodbye.", revision=0)
    assert school.look(name) == after


def test_a_turn_that_is_not_understood_leaves_the_question_open(taught):
    school, name = taught
    before, after = school.look(name), school.write(name, "zzz qqq").game
    assert (after.lines[1].understood, after.to_answer, after.board) == (False, 0, before.board)


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("Shall we play tennis on Friday at three?", "no estás libre el viernes a las tres"),
        ("I'm busy on Thursday.", "no tienes nada el jueves"),
        ("Let's play golf.", "no te gusta jugar al golf"),
        ("I hate tennis.", "te gusta jugar al tenis"),
    ],
)
def test_a_turn_against_the_learners_own_card_is_pointed_out(taught, text, reason):
    (remark,) = remarks(taught[0].write(taught[1], text))
    assert reason in remark.reason


@pytest.mark.parametrize(
    "text", ["Shall we play tennis on Friday?", "How about Wednesday at three?", "I'm busy on Friday afternoon."]
)
def test_a_turn_that_fits_the_learners_card_is_not(taught, text):
    assert remarks(taught[0].write(taught[1], text)) == []


def test_the_calendar_marks_what_is_ruled_out_and_agreed(taught):
    school, name = taught
    school.write(name, "Shall we play tennis on Wednesday?")
    days = school.write(name, "No. How about Thursday at five?").game.board.days
    assert [block.mark for block in days[2].blocks] == ["out"]
    assert days[3].blocks[-1] == Block("agreed", "17:00", "18:30")


def test_an_appointment_over_the_learners_own_event_fails_the_check(taught):
    school, name = taught
    school.write(name, "So, tennis on Friday at three, at the park.")
    review = school.write(name, "Goodbye.").game.review
    assert (review.result, [check.passed for check in review.checks]) == ("wrong", [True, False, True, True])


def test_grammar_is_judged_from_the_audio_and_only_where_it_is_clear(school):
    def judged(second_score):
        game = new_game(school, 0)
        game.spoken([Hypothesis("I am free in Friday.", -0.5), Hypothesis("I am free on Friday.", second_score)], None)
        return [remark.corrected for remark in game.record.entries[1].remarks if remark.corrected]

    assert judged(-5.0) == ["I am free on Friday."]
    assert judged(-0.4) == []


@pytest.mark.parametrize(
    ("text", "aside"),
    [
        ("Again, please.", "again"),
        ("Could you say that again more slowly?", "slower"),
        ("Mas despacio, por favor", "slower"),
        ("¿Puedes repetirlo?", "again"),
        ("Più lento!", "slower"),
        ("Ripeti, per favore.", "again"),
        ("请再说一遍。", "again"),
        ("Let's play tennis again.", None),
        ("Could you repeat the time?", None),
        ("One.", None),
        ("Una.", None),
        ("", None),
    ],
)
def test_requests_to_repeat(text, aside):
    assert aside_in(text) == aside
    assert aside_heard([Hypothesis("A gain.", -1.0), Hypothesis(text, -1.5), Hypothesis("Again.", -9.0)]) == aside


@pytest.mark.parametrize(
    ("language", "text", "kinds"),
    [
        ("en", "tomorrow evening", {"today-tomorrow", "parts"}),
        ("en", "on Sunday at half past three", {"weekdays", "half-hours"}),
        ("en", "Friday the 5th from two to four", {"dates", "hours", "ranges"}),
        ("es", "el martes a las tres", {"weekdays", "hours"}),
        ("it", "il dodici marzo", {"dates"}),
    ],
)
def test_kinds_of_time_expression(language, text, kinds):
    assert kinds_in(text, load_pack(language), TODAY) == kinds


def test_the_partner_and_the_hints_stay_within_the_lesson(tmp_path, follow_hints):
    path = tmp_path / "lesson.toml"
    path.write_bytes(b'\xef\xbb\xbfLevel = 3\r\nactivities = ["Tennis", "chess"]\r\ntimes = ["weekdays"]\r\n')
    others = [words[0] for name, words in load_pack().keywords["activity"].items() if name not in ("tennis", "chess")]
    outside = re.compile(rf"\b(today|tomorrow|tonight|yesterday|march|\d+\w\w|thirty|half|{'|'.join(others)})\b", re.I)
    with School(tmp_path, lesson=path, today=TODAY) as school:
        for seed in range(10):
            game = follow_hints(school, school.start(school.enrol("Ana").id, 1, seed).id)
            assert (game.level, game.review.result) == (3, "agreed")
            assert [line.text for line in game.lines if outside.search(line.text)] == []
        name = school.start(school.enrol("Ana").id, seed=0).id
        assert school.write(name, "Shall we go swimming?").game.board.activity is None


def test_even_the_wordiest_partner_gives_no_reason_outside_the_lesson(tmp_path):
    (tmp_path / "lesson.toml").write_text('partner = "wordy.toml"\nactivities = ["tennis"]\ntimes = ["weekdays"]')
    event = 'event = "haircut"\nevery = "thursday"\ntime = "14:30"\nend_time = "15:30"'
    (tmp_path / "wordy.toml").write_text(f'name = "W"\nlikes = ["tennis"]\ntraits.wordiness = 1\n[[events]]\n{event}')
    with School(tmp_path, lesson=tmp_path / "lesson.toml", today=TODAY) as school:
        name = school.start(school.enrol("Ana").id, seed=0).id
        reply = school.write(name, "Shall we play tennis on Thursday at three?").game
    assert reply.board.time is None
    assert not re.search("thirty|half", reply.lines[-1].text)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('activities = ["quidditch"]', "'quidditch' is not one of tennis"),
        ('times = ["hours"]', "a way to name a day"),
        ("level = 4", "at most 3"),
        ("format = 2", "newer Duologue"),
        ('partner = "anna"\nactivities = ["golf"]', "dislikes every activity"),
        ('learner = "nobody.toml"', "No such file"),
    ],
)
def test_a_lesson_that_cannot_be_played_is_refused(tmp_path, text, message):
    (tmp_path / "lesson.toml").write_text(text)
    with pytest.raises(InputError, match=message):
        read_lesson(tmp_path / "lesson.toml", TODAY)


def test_the_example_lesson_can_be_played_on_any_day(request):
    for day in range(7):
        assert read_lesson(request.config.rootpath / "examples/lesson.toml", TODAY + datetime.timedelta(day)).title


def test_every_language_has_every_text_with_the_same_gaps():
    gaps = [{key: set(re.findall(r"{\w+}", text)) for key, text in texts(code).say.items()} for code in NATIVES]
    assert gaps == [gaps[0]] * 4
