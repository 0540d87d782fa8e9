"""Logs as people write them read as the clean one does, or are refused with the line, the field and the cause."""

import copy
import gzip
import json
import os
from random import Random

import pytest

import simulator
from personas.files import InputError

SLOTS = {"date": "2027-03-15", "time": "15:00", "part": "afternoon"}
CLEAN = {
    "id": "a",
    "language": "en",
    "today": "2027-03-14",
    "Note": {"Text": "as it stands"},
    "turns": [
        {"speaker": "system", "text": "When?", "acts": [{"act": "request-suggestion"}]},
        {"speaker": "Ann", "text": "At three.", "acts": [{"act": "suggest", "slots": SLOTS}]},
        {"speaker": "Ann", "nbest": [{"text": "Yes.", "score": -1.5}, {"text": "Yet."}], "off_policy": True},
    ],
}
SLOT = ("turns", 1, "acts", 0, "slots")


def changed(path, value):
    inner = dialogue = copy.deepcopy(CLEAN)
    for step in path[:-1]:
        inner = inner[step]
    inner[path[-1]] = value
    return dialogue


@pytest.fixture
def read(tmp_path):
    def read(*dialogues):
        (tmp_path / "log.jsonl").write_text("".join(json.dumps(each) + "\n" for each in dialogues))
        return [(line.dialogue, line.fields) for line in simulator.Log(tmp_path / "log.jsonl").lines()]

    return read


@pytest.mark.parametrize(
    ("path", "value"),
    [
        *((("today",), day) for day in ("14 March 2027", "3/14/2027", "14.03.2027", "2027-03-14T23:00:00Z", 20270314)),
        *(((*SLOT, "date"), day) for day in ("Mar 15, 2027", "2027/3/15")),
        *(((*SLOT, "time"), time) for time in ("3pm", "3:00 P.M.", "15.00", "15:00:00")),
        ((*SLOT, "part"), "Afternoon"),
        (SLOT, {"Date": "2027-03-15", "TIME": "15:00", "part": "afternoon", "place": None, "activity": ""}),
        (("turns", 0, "speaker"), "SYSTEM "),
        (("turns", 2, "speaker"), "ann"),
        (("turns", 0, "acts"), ["Request_Suggestion"]),
        (("turns", 1, "acts", 0), {"Act": "Suggest", "Slots": SLOTS}),
        (("turns", 2), {"Speaker": "Ann", "N-best": [{"TEXT": "Yes.", "Score": -1.5}, "Yet."], "offPolicy": True}),
    ],
)
def test_other_spellings_read_as_the_clean_log(read, path, value):
    assert read(changed(path, value)) == read(CLEAN)


def test_only_our_own_keys_are_respelt(read):
    ((_, fields),) = read({key if key == "Note" else key.upper(): value for key, value in CLEAN.items()})
    assert fields == CLEAN
    assert read(CLEAN | {"ID": 7})[0][1] == CLEAN | {"ID": 7}


@pytest.mark.parametrize(
    ("path", "value", "message"),
    [
        (("today",), "03/04/2027", "today: '03/04/2027' may be 2027-03-04 or 2027-04-03"),
        (("today",), "9999-12-31", "today: '9999-12-31' is not a date from 1900 to 2199"),
        (("today",), [2027, 3, 1], "today must be a date written as YYYY-MM-DD, not a list of 3"),
        (("id",), 1.5, "id must be text or a whole number, not 1.5"),
        (("turns",), "none", "turns must be a list, not 'none'"),
        (("turns", 1), {"text": "Hi"}, "turn 2: speaker is missing"),
        (("turns", 1), {"speaker": "a", "Text": "Hi", "TEXT": "Ho"}, "both 'Text' and 'TEXT' stand for text"),
        (("turns", 1, "text"), 3, "turn 2, text must be text, not 3"),
        (("turns", 2, "nbest", 0, "score"), "high", "turn 3, nbest 1, score must be a number, not 'high'"),
        (("turns", 2, "nbest", 0, "score"), float("nan"), "JSON is malformed.* near .*NaN"),
        *(((*SLOT, "date"), day, "turn 2, act 1: date") for day in ("Friday", "2027-02-30", "1/2/2027", 5)),
        *(((*SLOT, "time"), time, "turn 2, act 1: time") for time in ("3:00", "3", "25:00", 15)),
        ((*SLOT, "part"), "night", "turn 2, act 1: part: 'night' is not one of morning, afternoon, evening"),
        ((*SLOT, "activity"), ["tennis"], "turn 2, act 1: activity must be text, not a list of 1"),
    ],
)
def test_a_fault_is_named_with_its_line_and_field(read, path, value, message):
    with pytest.raises(InputError, match=f"log.jsonl, line 2: {message}"):
        read(CLEAN, changed(path, value))


def test_other_domains_keep_their_own_acts_and_values(read):
    other = {"id": "b", "turns": [{"speaker": "user", "text": "Two.", "acts": [{"act": "inform"}]}]}
    for value in "3pm", "teatime":
        dialogue = changed(SLOT[:-1], {"act": "Suggest", "slots": {"time": value}})
        assert [fields for _, fields in read(dialogue, other)] == [dialogue, other]


@pytest.mark.parametrize(
    ("name", "damage", "message"),
    [
        ("a.jsonl", lambda line: line * 2 + line[:-20], "line 3: is cut off"),
        ("a.jsonl", lambda line: line * 300 + line.replace(b"Ann", b"Ren\xe9"), "line 301: is not UTF-8"),
        ("a.jsonl", lambda line: b"[" + line.strip() + b"]", "line 1: is a list of 1"),
        ("a.jsonl", lambda line: line + b'{"a":' * 100_000, "line 2: .*nested"),
        ("a.jsonl.gz", lambda line: gzip.compress(line)[:-30], "line 1: the gzip file is cut off"),
    ],
)
def test_a_damaged_file_names_its_line(tmp_path, name, damage, message):
    (tmp_path / name).write_bytes(damage(json.dumps(CLEAN).encode() + b"\n"))
    with pytest.raises(InputError, match=message):
        list(simulator.Log(tmp_path / name))


def test_a_pipe_is_refused_since_a_second_pass_would_take_lines_from_the_first(tmp_path):
    os.mkfifo(tmp_path / "a.jsonl")
    with pytest.raises(InputError, match="is a pipe"):
        simulator.Log(tmp_path / "a.jsonl")


def test_any_value_anywhere_is_read_or_refused_plainly(read):
    def paths(value, path=()):
        steps = value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ()
        return [each for step in steps for each in [(*path, step), *paths(value[step], (*path, step))]]

    values = [None, True, -1, 2.5, 10**30, "", "x", "\x1b[2J", [], [None], [[]], ["x"], {}, {"text": 1}, {"Act": []}]
    messages = []
    for path in paths(CLEAN):
        for value in Random(str(path)).sample(values, 8):
            try:
                read(changed(path, value))
            except InputError as error:
                messages.append(str(error).partition("log.jsonl, line 1: ")[2])
    assert len(messages) > 100
    assert all(message and not {"`", "$", "\x1b"} & set(message) for message in messages)
