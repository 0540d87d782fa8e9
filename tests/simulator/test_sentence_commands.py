"""`parse`, `translate` and `persona show` on the command line."""

import json
import subprocess
import sys

import pytest
import soundfile
from typer.testing import CliRunner

from personas.files import InputError
from simulator.cli.main import app


def run(*arguments):
    return CliRunner().invoke(app, [*map(str, arguments), "--today", "2027-03-01"])


def test_parse_shows_readings_in_context():
    arguments = "parse", "No, but I can at six.", "--after", "Are you free tomorrow?"
    found = json.loads(run(*arguments, "--json").stdout)
    assert found["acts"] == [{"act": "negate"}, {"act": "suggest", "slots": {"date": "2027-03-02", "time": "18:00"}}]
    scores = [reading["combined"] for reading in found["readings"]]
    assert scores == sorted(scores) and "date=2027-03-02" in run(*arguments).stdout


def test_parse_loads_nothing_heavy_for_a_plain_sentence():
    code = "import simulator, sys; simulator.parse('Are you free on Friday?'); print('numpy' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "False"


def test_translate_says_when_it_does_not_understand():
    result = run("translate", "--from", "en", "--to", "it", "My cat ate a pizza.")
    assert (result.exit_code, result.stdout) == (1, "") and "Not understood" in result.stderr


def test_translate_writes_text_or_audio(tmp_path):
    arguments = "translate", "--from", "es", "--to", "en", "¿Estás libre el viernes?", "-o"
    assert run(*arguments, tmp_path / "a.txt").stdout == (tmp_path / "a.txt").read_text()
    assert "Friday" in run(*arguments, tmp_path / "a.wav").stdout
    assert soundfile.info(tmp_path / "a.wav").duration > 0.5


def test_persona_show_gives_iso_times():
    busy = json.loads(run("persona", "show", "anna", "--days", 1, "--timezone", "Europe/Rome", "--json").stdout)["busy"]
    assert busy == [{"start": "2027-03-01T09:00:00+01:00", "end": "2027-03-01T13:00:00+01:00", "event": "class"}]


@pytest.mark.parametrize("arguments", [["nobody"], ["missing.ics"], ["anna", "--days", 0], ["anna", "--timezone", "X"]])
def test_persona_show_refuses_bad_input(arguments):
    assert isinstance(run("persona", "show", *arguments).exception, InputError)


@pytest.mark.parametrize("name", ["memo.MP4", "memo.aac", "memo.aif", "memo.wav"])
def test_translate_takes_any_sound_files_name_for_a_file(tmp_path, name):
    result = run("translate", "--from", "en", "--to", "it", str(tmp_path / name))
    assert f"{name}: No such file" in str(result.exception)
