"""Self-play through real pyttsx3 and real Whisper, then decoding and measuring with the built-in model."""

import json
import shutil
import subprocess
import sys

import jiwer
import pytest

import simulator
from dialogue_manager.language.normalising import normalise

DECISIONS = ("heard", "heard_acts", "confidence")


def lines(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


def write(path, dialogues):
    path.write_text("".join(json.dumps(dialogue) + "\n" for dialogue in dialogues))
    return path


def user_turns(dialogues):
    return [turn for dialogue in dialogues for turn in dialogue["turns"] if turn["speaker"] == "user"]


def decisions(dialogues):
    return [[turn[field] for field in DECISIONS] for turn in user_turns(dialogues)]


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    folder = tmp_path_factory.mktemp("demo")
    return folder, simulator.demo(folder, dialogues=6, training_dialogues=500)


@pytest.fixture(scope="module")
def spoken(demo):
    return [dialogue for shard in sorted((demo[0] / "spoken").glob("dialogues-*")) for dialogue in lines(shard)]


def test_the_demo_cuts_sentence_error_and_counts_it_as_jiwer_does(demo, spoken):
    folder, result = demo
    turns = user_turns(spoken)
    truths, firsts = [normalise(t["text"]) for t in turns], [normalise(t["nbest"][0]["text"]) for t in turns]
    assert result.methods["1-best"].wer.value == pytest.approx(jiwer.wer(truths, firsts))
    assert result.ladder.overall.sentence_errors.value > 0.19
    assert "<html" in (folder / "report.html").read_text()


def test_a_demo_of_nothing_is_refused_before_anything_is_written(tmp_path):
    with pytest.raises(simulator.InputError, match="at least 1"):
        simulator.demo(tmp_path / "demo", dialogues=0)
    assert not (tmp_path / "demo").exists()


def test_turns_take_their_spoken_time(demo, spoken):
    import soundfile

    for turn in user_turns(spoken):
        seconds = soundfile.info(demo[0] / "spoken" / turn["audio"]).duration
        assert turn["end"] - turn["start"] == pytest.approx(seconds, abs=0.002)


@pytest.mark.parametrize("evidence", ["audio", "nbest"])
def test_the_listener_never_peeks(demo, spoken, tmp_path, evidence):
    shutil.copytree(demo[0] / "spoken" / "audio", tmp_path / "audio")

    def decoded(name, dialogues):
        return list(simulator.decoded(write(tmp_path / name, dialogues), evidence=evidence))

    def blind(turn):
        kept = ("speaker", "text", "acts") if turn["speaker"] == "system" else ("speaker", "audio", "nbest")
        return {field: turn[field] for field in kept}

    some = spoken[:2]
    stripped = [{"id": "x", "today": each["today"], "turns": list(map(blind, each["turns"]))} for each in some]
    assert decisions(decoded("whole.jsonl", some)) == decisions(decoded("blind.jsonl", stripped))


def test_the_default_method_never_reads_later_turns(spoken, tmp_path):
    whole = list(simulator.decoded(write(tmp_path / "whole.jsonl", spoken)))
    cut = [dialogue | {"turns": dialogue["turns"][:6]} for dialogue in spoken]
    early = list(simulator.decoded(write(tmp_path / "cut.jsonl", cut)))
    assert decisions(early) == decisions([dialogue | {"turns": dialogue["turns"][:6]} for dialogue in whole])


def test_decoding_keeps_unknown_fields_and_the_way_to_the_clips(tmp_path):
    turns = [
        {"speaker": "System", "text": "Are you free on Friday?", "mood": [1, {"a": None}]},
        {"speaker": "user", "nbest": [{"text": "No, but I can at six."}], "audio": "clips/a.wav", "note": "é"},
        {"speaker": "user", "nbest": []},
    ]
    log = write(tmp_path / "in.jsonl", [{"id": 7, "today": "2027-03-01", "site": "lab", "turns": turns}])
    simulator.decode(log, tmp_path / "out" / "out.jsonl")
    (dialogue,) = lines(tmp_path / "out" / "out.jsonl")
    own, answer, silence = dialogue["turns"]
    plain = turns[0] | {"speaker": "system"}
    assert (dialogue["id"], dialogue["site"], own, answer["note"]) == (7, "lab", plain, "é")
    assert answer["audio"] == "../clips/a.wav"
    assert answer["heard_acts"] == [
        {"act": "negate"},
        {"act": "suggest", "slots": {"date": "2027-03-05", "time": "18:00"}},
    ]
    assert (silence["heard"], silence["heard_acts"]) == ("", [])


def test_a_cut_off_log_names_its_line_and_writes_nothing(tmp_path):
    log = tmp_path / "log.jsonl"
    log.write_text('{"id": "a", "turns": [{"speaker": "user", "text": "Hi"}]}\n\n{"id": "b", "tur')
    command = [sys.executable, "-m", "simulator", "decode", log, "-o", tmp_path / "out.jsonl"]
    run = subprocess.run(command, capture_output=True, text=True)
    assert run.returncode == 2 and "log.jsonl, line 3" in run.stderr and "Traceback" not in run.stderr
    assert [path.name for path in tmp_path.iterdir()] == ["log.jsonl"]


def test_text_only_work_never_imports_torch(tmp_path):
    program = """
import sys, simulator
simulator.simulate(30, "corpus")
simulator.train("corpus", "model")
simulator.decode("corpus", "out.jsonl", model="model")
simulator.evaluate("corpus", methods=["context"])
assert "torch" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", program], cwd=tmp_path, check=True)
