"""Users' agents, voices and recognisers: the examples, and each way of getting one wrong."""

from pathlib import Path
from statistics import mean

import pytest

import simulator
from simulator.corpus import shards
from simulator.corpus.settings import Settings
from simulator.plugins import speech
from simulator.selfplay import SelfPlay

EXAMPLES = Path(__file__).parents[2] / "examples" / "plugins"
STANDINS = Path(__file__).parent / "corpus" / "standins.py"
SPEECH = {"channel": "speech", "voice": f"{STANDINS}:Hiss", "recogniser": f"{STANDINS}:Checksum"}


def written(folder, body):
    (path := folder / "mine.py").write_text(f"import time\nclass Mine:\n    {body}\n")
    return f"{path}:Mine"


@pytest.mark.parametrize("side", ["system", "user"])
def test_an_agent_of_plain_text_makes_appointments(side):
    dialogues = SelfPlay(Settings(**{f"{side}_agent": f"{EXAMPLES}/agent.py:Easygoing"})).play(range(20))
    own = [turn for dialogue in dialogues for turn in dialogue.turns if turn.speaker == side]
    assert all(turn.acts is None and turn.heard_acts for turn in own)
    assert mean(dialogue.outcome.result == "agreed" for dialogue in dialogues) > 0.8


def test_an_agent_that_was_told_its_persona_is_held_to_it(tmp_path):
    body = """def start(self, persona, today, rng): self.name = persona.name
    def reply(self, heard): return f"Yes, says {self.name}.", [{"act": "accept"}]"""
    dialogues = SelfPlay(Settings(user_agent=written(tmp_path, body))).play(range(20))
    for dialogue in dialogues:
        turn = next(turn for turn in dialogue.turns if turn.speaker == "user")
        assert dialogue.personas["user"].name in turn.text and turn.acts[0].act == "accept"
    assert any(dialogue.outcome.result == "wrong" for dialogue in dialogues)


def test_the_example_voice_and_recogniser_carry_a_turn(tmp_path):
    plugins = {"voice": f"{EXAMPLES}/voice.py:CommandLine", "recogniser": f"{EXAMPLES}/recogniser.py:StockWhisper"}
    agent = written(tmp_path, 'finished = True\n    def reply(self, heard): return "Are you free tomorrow morning?"')
    simulator.simulate(1, tmp_path / "corpus", channel="speech", preset="clean", user_agent=agent, **plugins)
    turn = next(iter(simulator.Log(tmp_path / "corpus"))).turns[-1]
    assert "morning" in turn.heard and turn.nbest[0].score < 0
    assert turn.voice.startswith("plugin:CommandLine+en+") and (tmp_path / "corpus" / turn.audio).is_file()


@pytest.mark.parametrize(
    ("setting", "body", "message"),
    [
        ("user_agent", "pass", "has no method 'reply'"),
        ("user_agent", "x = 1 / 0", "loading it raised ZeroDivisionError"),
        ("user_agent", "def reply(self, heard): return 1 / 0", r"reply\(\) raised ZeroDivisionError.*mine.py, line 3"),
        ("user_agent", "def reply(self, heard): raise SystemExit", "raised SystemExit"),
        ("user_agent", "def reply(self): pass", "raised TypeError"),
        ("user_agent", "def reply(self, heard): pass", "must return a text.*not None"),
        ("user_agent", "def reply(self, heard): return 'Hi', ['opening']", "must return a text"),
        ("user_agent", "def reply(self, _): return 'At', [{'act': 'suggest', 'slots': {'time': 'tea'}}]", "not a time"),
        ("voice", "def speak(self, text, voice): return [0.1] * 99", r"must return \(samples, rate\)"),
        ("voice", "def speak(self, text, voice): return [float('nan')], 16000", "must return"),
        ("voice", "def speak(self, text, voice): return [0.1] * 250_000, 8000", "over the limit of 30 s"),
        ("voice", "def speak(self, text, voice): raise OSError('gone')", "raised OSError: gone"),
        ("recogniser", "def recognize(self, clips, language): return []", "one entry for each"),
        ("recogniser", "def recognize(self, clips, language): return [[(1, 'a')]]", "a text or"),
    ],
)
def test_a_faulty_plugin_is_named(tmp_path, setting, body, message):
    with pytest.raises(simulator.InputError, match=f"mine.py:Mine: .*{message}"):
        simulator.simulate(1, tmp_path / "corpus", **SPEECH | {setting: written(tmp_path, body)})
    assert not (tmp_path / "corpus").exists()


def test_a_hung_voice_is_given_up_and_finished_shards_are_kept(tmp_path, monkeypatch):
    monkeypatch.setattr(speech, "TIME_LIMIT", 1.0)
    monkeypatch.setitem(shards.SHARD_DIALOGUES, "speech", 1)
    body = """waits = [0, 60]
    def speak(self, text, voice): time.sleep(self.waits.pop(0)); return [0.1] * 99, 16000"""
    options = SPEECH | {"voice": written(tmp_path, body), "user_agent": f"{STANDINS}:Brief"}
    with pytest.raises(simulator.InputError, match=r"no answer within 1 s.*\n1 of 2 dialogues are kept"):
        simulator.simulate(2, tmp_path / "corpus", **options)
    assert [path.name for path in (tmp_path / "corpus").glob("dialogues-*")] == ["dialogues-00000.jsonl"]
