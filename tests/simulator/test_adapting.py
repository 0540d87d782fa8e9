import json
from random import Random

import numpy as np
import pytest
import torch

import simulator
from recognition.audio import write_audio
from recognition.checkpoints import load_whisper
from recognition.voices import Synthesizer, Voice
from simulator.adapting import _apart_from, _held_out
from simulator.cli.adapt import table
from simulator.recordings import read_recordings


def manifest(path, *lines):
    path.write_text("\ufeff" + "\r\n\r\n".join(map(json.dumps, lines)), encoding="utf-8")
    return path


def test_an_adapted_folder_loads_and_is_measured_on_other_speakers(tmp_path):
    with Synthesizer() as synthesizer:
        for name in ("m1", "m3", "f2"):
            write_audio(tmp_path / f"{name}.flac", synthesizer.speak("Yes.", Voice("gmw/en-US", name, 150)))
    lines = [{"audio_filepath": f"{name}.flac", "text": "yes", "speaker": name} for name in ("m1", "m3", "f2")]
    source, general = manifest(tmp_path / "all.jsonl", *lines), manifest(tmp_path / "general.jsonl", lines[0])
    test = manifest(tmp_path / "test.jsonl", lines[1] | {"text": "yes indeed"})
    result = simulator.adapt(source, tmp_path / "out", test=test, general=general, epochs=2, method="retrain")
    assert (result.training.clips, result.held_back, result.unseen.speakers) == (1, 2, 1)
    assert (result.unseen.before.wer, result.general.after.wer) == (0.5, 0.0)
    assert "50.0%" in table(result)
    old, new = load_whisper("tiny.en"), load_whisper(tmp_path / "out")
    assert not torch.equal(old.encoder.conv1.weight, new.encoder.conv1.weight)
    assert torch.equal(old.decoder.token_embedding.weight, new.decoder.token_embedding.weight)
    assert json.loads((tmp_path / "out/adaptation.json").read_text())["recipe"]["method"] == "retrain"
    assert not list(tmp_path.glob(".*"))


def test_a_voice_is_held_out_in_all_its_accents(tmp_path):
    voices = [f"{accent}+v{number}" for number in range(7) for accent in ("en-US", "en-GB")]
    turns = [{"speaker": "user", "text": "No.", "audio": f"{voice}.flac", "voice": voice} for voice in voices]
    recordings, _ = read_recordings(manifest(tmp_path / "log.jsonl", {"id": 1, "turns": turns}))
    unseen = _held_out(recordings, Random(0))
    assert len(unseen) == 2
    assert {each.speaker for each in _apart_from(recordings, unseen)} == {f"v{n}" for n in range(7)} - {
        unseen[0].speaker
    }


GOOD = {"audio_filepath": "a.flac", "text": "no", "speaker": "a"}


@pytest.mark.parametrize(
    ("lines", "options", "message"),
    [
        ([GOOD, {"audio_filepath": "a.flac"}], {}, "line 3: text is missing"),
        ([GOOD, GOOD | {"audio_filepath": "b.flac", "speaker": "b"}], {}, r"line 3: .*b\.flac: No such file"),
        ([GOOD], {}, "no clip is left to train on"),
        ([{"id": 1, "turns": [{"speaker": "user", "text": "No."}]}], {}, "nothing with both audio and text"),
        ([GOOD], {"method": "map"}, "method must be one of .*, not 'map'"),
        ([GOOD], {"minutes": float("nan")}, "minutes"),
    ],
)
def test_bad_input_is_refused_before_anything_is_written(tmp_path, lines, options, message):
    write_audio(tmp_path / "a.flac", np.zeros(1600, np.float32))
    with pytest.raises(simulator.InputError, match=message):
        simulator.adapt(manifest(tmp_path / "clips.jsonl", *lines), tmp_path / "out", **options)
    assert not (tmp_path / "out").exists()


def test_only_an_adapted_folder_can_be_overwritten(tmp_path):
    with pytest.raises(simulator.InputError, match="is not empty"):
        simulator.adapt(manifest(tmp_path / "clips.jsonl", GOOD), tmp_path, overwrite=True)
