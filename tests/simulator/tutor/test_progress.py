import datetime
import io
import sqlite3
import subprocess
import sys
import zipfile
from contextlib import closing

import pytest

import simulator
from personas.files import InputError
from simulator.tutor import school as school_module
from simulator.tutor.levels import next_level
from simulator.tutor.school import School

ICS = b"""BEGIN:VCALENDAR\r
BEGIN:VEVENT\r
UID:1\r
SUMMARY:Secret audition\r
DTSTART:20270303T100000\r
DTEND:20270303T120000\r
END:VEVENT\r
END:VCALENDAR\r
"""


def stored(tmp_path):
    return b"".join(path.read_bytes() for path in (tmp_path / "data").iterdir())


@pytest.mark.parametrize(
    ("results", "level"),
    [
        ([], 1),
        ([(1, "strong")], 1),
        ([(1, "strong"), (1, "unfinished"), (1, "strong")], 2),
        ([(1, "strong"), (2, "strong")], 2),
        ([(2, "weak"), (2, "weak")], 1),
        ([(2, "weak"), (2, "fair")], 2),
        ([(3, "strong"), (3, "strong")], 3),
    ],
)
def test_the_level_follows_results(results, level):
    assert next_level(results) == level


def test_two_good_games_raise_the_level_in_that_language_only(school, follow_hints):
    number = school.enrol("Ana").id
    for seed in range(2):
        school.finish(follow_hints(school, school.start(number, seed=seed).id).id)
    standing = school.enrol(" ANA ")
    assert (standing.id, standing.level, standing.finished, standing.streak) == (number, 2, 2, 1)
    assert school.choose(number, language="it").level == 1


def test_weak_phrases_come_back_at_growing_intervals(taught, monkeypatch):
    school, name = taught
    now = datetime.datetime.now(datetime.UTC)
    monkeypatch.setattr(school_module, "_now", lambda: now)
    school.write(name, "Are you free in Monday?")
    school.take_back(name)
    school.write(name, "I am free in Thursday.")
    school.write(name, "Shall we play tennis on Friday at three?")
    practise = [card.text for card in school.finish(name).review.practise]
    assert practise == ["I am free on Thursday.", "on Friday at three"]
    gaps = []
    for _ in range(5):
        began = now
        while practise[0] not in [card.text for card in school.standing(1).due]:
            now += max((now - began) / 10, datetime.timedelta(minutes=1))
        gaps.append(now - began)
        school.grade(1, practise[0], remembered=True)
    assert gaps == sorted(set(gaps))
    assert gaps[-1] > datetime.timedelta(1)
    name = school.start(1).id
    school.write(name, "I can't on Friday at three.")
    school.finish(name)
    assert school.standing(1).due == []


def test_an_own_calendar_is_played_with_and_its_titles_are_not_kept(school, tmp_path):
    number = school.enrol("Ana").id
    school.load_calendar(number, ICS)
    days = school.start(number).board.days
    busy = [(day.date, block.time, block.end_time) for day in days for block in day.blocks if block.mark == "busy"]
    assert busy == [("2027-03-03", "10:00", "12:00")]
    assert b"audition" not in stored(tmp_path)
    with pytest.raises(InputError, match=r"^the calendar: cannot be read"):
        school.load_calendar(number, b"hello")


def test_games_export_as_a_log_that_evaluate_reads(school, follow_hints, tmp_path):
    number = school.enrol("Ana").id
    game = follow_hints(school, school.start(number, seed=0).id)
    zipfile.ZipFile(io.BytesIO(school.export(number))).extractall(tmp_path / "out")
    (dialogue,) = simulator.Log(tmp_path / "out/en")
    assert [turn.text for turn in dialogue.turns] == [line.text for line in game.lines]
    assert dialogue.outcome["result"] == "agreed"
    assert simulator.evaluate(tmp_path / "out/en", methods=["context"])


def test_deleting_a_profile_leaves_no_trace_and_spares_the_others(school, tmp_path):
    names = [school.start(school.enrol(name).id).id for name in ("Zenobia", "Other")]
    school.write(names[0], "I am free in Thursday, xylophone.")
    school.finish(names[0])
    assert b"xylophone" in stored(tmp_path)
    school.forget(1)
    assert b"xylophone" not in stored(tmp_path)
    assert b"Zenobia" not in stored(tmp_path)
    assert school.look(names[1]).lines


def test_a_damaged_or_newer_file_is_refused_and_left_alone(tmp_path):
    sqlite3.connect(tmp_path / "tutor.sqlite").execute("PRAGMA user_version = 2").connection.close()
    with pytest.raises(InputError, match="newer Duologue"):
        School(tmp_path)
    (tmp_path / "tutor.sqlite").write_text("not a database" * 20)
    with pytest.raises(InputError, match=r"tutor\.sqlite: file is not a database"):
        School(tmp_path)
    assert (tmp_path / "tutor.sqlite").read_text() == "not a database" * 20


def test_a_change_that_cannot_be_saved_is_reported_and_the_game_stays_as_it_was(taught, tmp_path):
    school, name = taught
    before = school.write(name, "Hello!").game
    with closing(sqlite3.connect(tmp_path / "data" / "tutor.sqlite")) as other:
        other.execute("CREATE TRIGGER full BEFORE INSERT ON games BEGIN SELECT RAISE(FAIL, 'disk is full'); END")
    with pytest.raises(InputError, match=r"tutor\.sqlite: disk is full; the last change was not saved"):
        school.write(name, "Are you free on Thursday?")
    assert school.look(name) == before


def test_a_turn_that_was_not_understood_is_not_clean(taught):
    school, name = taught
    school.write(name, "Hello!")
    school.write(name, "Purple elephants juggle.")
    review = school.finish(name).review
    assert (review.clean, review.turns) == (1, 2)


def test_the_terminal_plays_a_game_over_two_sittings_without_torch(tmp_path, lesson):
    script = "import sys; from simulator.cli.main import main\ntry: main()\nfinally: assert 'torch' not in sys.modules"
    command = [sys.executable, "-c", script, "tutor", "--terminal", f"--data={tmp_path}", f"--lesson={lesson}"]

    def sitting(typed):
        return subprocess.run([*command, "--today=2027-03-01"], input=typed, text=True, capture_output=True, check=True)

    typed = "I am free in Thursday.\n/back\nhelp\nPurple elephants juggle.\nagain\n"
    first = sitting(f"{typed}So, tennis on Thursday at five, at the park.\nquit\nGoodbye.\n").stdout
    assert (first.count("Type your turn"), first.count("(Not understood)")) == (2, 1)
    assert "I am free [-in-][+on+] Thursday." in first
    assert "saved for next time" in first
    assert "It's a plan!" in sitting("Goodbye.\n").stdout
