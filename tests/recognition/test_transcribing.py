import json

import pytest
import typer
from typer.testing import CliRunner

from dialogue_manager.language.normalising import normalise
from personas.files import InputError
from recognition import whisper_recogniser
from recognition.audio import write_audio
from simulator.cli.recognize import recognize as command
from simulator.transcribing import recognize


@pytest.fixture
def folder(tmp_path, spoken, recogniser, monkeypatch):
    monkeypatch.setattr(whisper_recogniser, "WhisperRecogniser", lambda *_, **__: recogniser)  # loaded once for all
    write_audio(tmp_path / "audio" / "question.flac", spoken["Are you free on Friday?"])
    write_audio(tmp_path / "audio" / "no.flac", spoken["No."])
    return tmp_path


def best(line):
    return normalise(line["nbest"][0]["text"])


def test_a_manifest_keeps_its_order_and_fields(folder):
    rows = [
        {"audio_filepath": "audio/question.flac", "who": {"name": "Zoë"}, "duration": 0.1},
        {"audio_filepath": str(folder / "audio" / "no.flac"), "nbest": "stale"},
        {"audio_filepath": "audio/question.flac", "offset": 0.5, "duration": 0},
    ]
    (folder / "clips.JSONL").write_text("\r\n\r\n".join(map(json.dumps, rows)), encoding="utf-8-sig")
    lines = recognize(folder / "clips.JSONL", folder / "out.jsonl")
    assert [best(line) for line in lines] == ["are you free on friday", "no", ""]
    assert [line | {"nbest": None} for line in lines] == [row | {"nbest": None} for row in rows]
    assert list(map(json.loads, (folder / "out.jsonl").read_text(encoding="utf-8").splitlines())) == lines


def test_the_command_prints_a_line_for_each_file(folder):
    app, paths = typer.Typer(), [str(folder / "audio" / name) for name in ("no.flac", "question.flac")]
    app.command()(command)
    lines = list(map(json.loads, CliRunner().invoke(app, paths).stdout.splitlines()))
    assert [line["audio_filepath"] for line in lines] == paths
    assert [best(line) for line in lines] == ["no", "are you free on friday"]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("{", "one JSON object"),
        ("[]", "one JSON object"),
        ('{"audio": "a.wav"}', "audio_filepath"),
        ('{"audio_filepath": "gone.wav"}', "gone.wav: No such file"),
        ('{"audio_filepath": "audio/no.flac", "offset": -1}', "offset"),
    ],
)
def test_a_bad_line_is_named_and_the_old_output_is_kept(folder, line, message):
    (folder / "clips.jsonl").write_text('{"audio_filepath": "audio/no.flac"}\n\n' + line)
    (folder / "out.jsonl").write_text("old")
    with pytest.raises(InputError, match=f"clips.jsonl, line 3: .*{message}"):
        recognize([folder / "clips.jsonl"], folder / "out.jsonl")
    assert (folder / "out.jsonl").read_text() == "old"


def test_an_input_is_never_overwritten(folder):
    with pytest.raises(InputError, match="is also an input"):
        recognize(folder / "audio" / "no.flac", folder / "audio" / ".." / "audio" / "no.flac")


def test_an_empty_manifest_is_refused(tmp_path):
    (tmp_path / "clips.jsonl").write_text("\n")
    with pytest.raises(InputError, match=r"clips\.jsonl: lists no clip"):
        recognize(tmp_path / "clips.jsonl")


def test_a_manifests_keys_may_be_in_another_case(folder):
    manifest = folder / "clips.jsonl"
    manifest.write_text(json.dumps({"Audio_Filepath": "audio/question.flac", "Offset": 0.5, "DURATION": 0}))
    (line,) = recognize(manifest)
    assert (line["audio_filepath"], best(line)) == ("audio/question.flac", "")
    manifest.write_text(json.dumps({"audio_filepath": "audio/no.flac", "Offset": 0.5, "OFFSET": 0}))
    with pytest.raises(InputError, match=r"line 1: both .* stand for offset"):
        recognize(manifest)
