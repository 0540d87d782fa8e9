import json
import math
import random

import numpy as np
import pytest
import soundfile
from typer.testing import CliRunner

from simulator import InputError, Log, import_log
from simulator.cli.main import app

TABLE = """\
dialogue,turn,date,speaker,text,acts,hyp1,score1,hyp2,score2
a,1,2027-03-14,system,Which day?,request(day),,,,
a,2,2027-03-14,user,"Friday, please",inform(day=friday) thanks,fried egg,-1.5,friday,-2.25
"""
ASKING = {"speaker": "system", "text": "Which day?", "acts": [{"act": "request", "slots": {"slot": "day"}}]}
NBEST = [{"text": "fried egg", "score": -1.5}, {"text": "friday", "score": -2.25}]
ACTS = [{"act": "inform", "slots": {"day": "friday"}}, {"act": "thanks"}]
ANSWER = {"speaker": "user", "text": "Friday, please", "acts": ACTS, "nbest": NBEST}
HEADER, FIRST, SECOND = TABLE.splitlines()


@pytest.fixture
def imported(tmp_path):
    def run(text, name="in.csv", format=None, **options):
        if text is not None:
            (tmp_path / name).write_bytes(text.encode() if isinstance(text, str) else text)
        import_log(tmp_path / name, tmp_path / "out/log.jsonl.gz", format, overwrite=True, **options)
        return [line.fields for line in Log(tmp_path / "out/log.jsonl.gz").lines()]

    return run


def separated(mark):
    return TABLE.replace(",", mark).replace(f"Friday{mark}", "Friday,")


@pytest.mark.parametrize(
    ("text", "options"),
    [
        (TABLE, {}),
        ("\ufeff" + TABLE.replace("\n", "\r\n"), {}),
        (TABLE.replace("\n", "\r"), {}),
        ("sep=;\n" + separated(";").replace(".", ","), {}),
        (separated("\t").replace("-1.5", "−1,5"), {}),
        (separated(", "), {}),
        ("Text,,\nCalls of March\n\n" + TABLE.replace("\n", ",,\n,,,\n\n"), {}),
        (
            TABLE.replace(HEADER, "Conversation ID,TURN,Date,Role,Transcript,Dialogue act,Hyp 1,Score 1,Hyp 2,Score 2"),
            {},
        ),
        ("\n".join([HEADER, SECOND, HEADER, FIRST.rstrip(",")]), {}),
        (TABLE.replace("a,2,2027-03-14", ",2.0,"), {}),
        (TABLE.replace(",,,,", ",,NA,,n/a"), {}),
        *[(TABLE.replace("2027-03-14", day), {}) for day in ("14.03.2027", "3/14/27", "14 Mar 2027", "2027/3/14 0:00")],
        (TABLE.replace("system", "Agent").replace("text", "Said"), {"system": "agent", "columns": {"text": "said"}}),
        (TABLE.replace(",-", ","), {"costs": True}),
        (TABLE.replace("system", "Ｓystem:").replace("1.5", "１．５"), {}),
    ],
)
def test_a_table_reads_the_same_however_it_is_saved(imported, text, options):
    assert imported(text, **options) == [{"id": "a", "today": "2027-03-14", "turns": [ASKING, ANSWER]}]


@pytest.mark.parametrize(
    "text",
    [
        "turn,speaker,text,asr,score\n1,user,x,friday,-2.25\n1,user,x,fried egg,-1.5\n",
        "speaker,text,rank,asr,score\nuser,x,2,friday,-2.25\nuser,x,1,fried egg,-1.5\n",
        "speaker,text,asr,score\nuser,x,fried egg,-1.5\n,,friday,-2.25\n",
        "utt_id,ref,hyp,score\nu,x,fried egg,-1.5\nu,x,friday,-2.25\n",
        "text,nbest,scores\nx,fried egg | friday,-1.5|-2.25\n",
        "text\tnbest\tscores\nx\t['fried egg', \"friday\"]\t[-1.5, -2.25]\n",
        'text\tnbest\nx\t[["fried egg", -1.5], ["friday", -2.25]]\n',
    ],
)
def test_lists_may_be_rows_or_one_cell(imported, text):
    assert [each["turns"] for each in imported(text)] == [[{"speaker": "user", "text": "x", "nbest": NBEST}]]


def test_probabilities_become_logarithms_and_odd_labels_stay(imported):
    (dialogue,) = imported("speaker,text,act,asr,score,Age\nA,None,sd(^q),no,0.5,7\nB,NA,na,,,\n")
    assert dialogue["turns"] == [
        {"speaker": "A", "text": "None", "acts": [{"act": "sd(^q)"}], "Age": "7",
         "nbest": [{"text": "no", "score": math.log(0.5)}]},
        {"speaker": "B", "text": "NA", "acts": [{"act": "na"}]},
    ]  # fmt: skip


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        (TABLE.replace("2027-03-14", "01/02/2027"), {}, "line 2, today: .*--date-order"),
        (TABLE.replace("2027-03-14", "March 2027"), {}, "line 2, today: .*a year, a month and a day"),
        (TABLE.replace("2027-03-14", "46460"), {}, "line 2, today: .*not a date"),
        (TABLE.replace("-1.5", '"-1,500"'), {}, "line 3, score1: .*--decimal"),
        (TABLE.replace("-1.5", "inf"), {}, "line 3, score1: .*finite"),
        (TABLE.replace(",-", ","), {}, "line 3: .*pass --costs"),
        (TABLE, {"costs": True}, "line 3: .*leave out --costs"),
        (TABLE.replace('please"', "please"), {}, "line 3: a quoted cell"),
        (TABLE.replace('"', ""), {}, "line 3: has more cells"),
        (TABLE + "Total: 2\n", {}, "line 4: names no speaker"),
        (TABLE.replace("friday)", "friday"), {}, "line 3, acts"),
        (TABLE.replace("Which", "w" * 20_000), {}, "line 2: .*limit"),
        (TABLE.replace("acts", "Text"), {}, "line 1: two columns"),
        (TABLE.replace("system", "bot"), {"system": "agent"}, "no speaker is named 'agent', only 'bot', 'user'"),
        (TABLE, {"columns": {"speaker": "who"}}, "no column is named 'who'"),
        (TABLE.encode("utf-16"), {}, "not UTF-8"),
        ("a,b\n1,2\n", {}, "--column text=NAME"),
        (HEADER, {}, "holds no turns"),
    ],
)
def test_a_doubtful_table_is_refused_with_line_and_cause(imported, tmp_path, text, options, message):
    with pytest.raises(InputError, match=message):
        imported(text, **options)
    assert not list(tmp_path.glob("out/*"))


def test_broken_json_names_its_line(imported):
    for ending in "NaN}]", "":
        with pytest.raises(InputError, match=r"in\.json, line 3: "):
            imported('[{"input": ["é"],\n"output": "a",\n"score": ' + ending, "in.json")


def test_options_settle_what_is_doubtful(imported):
    text = 'date\ttext\thyp\tscore\n01/02/2027\t"So" he said\tso\t-1,500\n'
    (dialogue,) = imported(text, date_order="dmy", decimal=".", quotes=False)
    assert dialogue["today"] == "2027-02-01"
    assert dialogue["turns"] == [{"speaker": "user", "text": '"So" he said', "nbest": [{"text": "so", "score": -1500}]}]


def test_dstc2_is_respelled_on_both_sides(imported, tmp_path):
    (call := tmp_path / "data/Mar13/voip-1").mkdir(parents=True)
    output = {"transcript": "Don't say Goodbye", "dialog-acts": [{"act": "inform", "slots": [["count", 3]]}]}
    live = {"asr-hyps": [{"asr-hyp": "what's the postcode goodbye", "score": -0.5}, {"asr-hyp": "", "score": -3}]}
    label = {"transcription": "noise Center barbecue", "semantics": {"json": [{"act": "bye", "slots": []}]}}
    for name, turn in ("log", {"output": output, "input": {"live": live}}), ("label", label):
        (call / f"{name}.json").write_text(json.dumps({"session-id": "voip-1", "turns": [turn]}))
    turns = [
        {"speaker": "system", "text": "Don't say Goodbye", "acts": [{"act": "inform", "slots": {"count": "3"}}]},
        {"speaker": "user", "text": "centre barbeque", "acts": [{"act": "bye", "slots": {}}],
         "nbest": [{"text": "whats the post code good bye", "score": -0.5}, {"text": "", "score": -3}]},
    ]  # fmt: skip
    assert imported(None, "data") == [{"id": "voip-1", "language": "en", "turns": turns}]
    (tmp_path / "scripts/config").mkdir(parents=True)
    listed = imported("Mar13/voip-1\r\n\r\n", "scripts/config/dstc2_dev.flist")
    assert listed == [{"id": "dev0000", "language": "en", "turns": turns}]


def test_kaldi_lists_are_ranked_by_number_scaled_and_grouped(imported, tmp_path):
    keys = [f"call-{turn}-{rank}" for turn in (10, 2) for rank in (1, 10, 2)]
    (tmp_path / "lm").write_text("".join(f"{key} {key.split('-')[2]}\n" for key in keys))
    (tmp_path / "ac").write_text("".join(f"{key} 20\n" for key in keys))
    options = {"cost_file": tmp_path / "lm", "acoustic_cost_file": tmp_path / "ac", "dialogue_pattern": r"(.*)-\d+"}
    (dialogue,) = imported("".join(f"{key} w{key}\n" for key in keys), "text", "kaldi", **options)
    assert (dialogue["id"], [turn["id"] for turn in dialogue["turns"]]) == ("call", ["call-2", "call-10"])
    assert dialogue["turns"][0]["nbest"] == [{"text": f"wcall-2-{n}", "score": -2 - n} for n in (1, 2, 10)]
    with pytest.raises(InputError, match=r"line 1: .*does not end in a rank"):
        imported("utterance hello\n", "text", "kaldi")


def test_nemo_clips_are_found_from_the_log_and_parts_are_cut_out(imported, tmp_path):
    ramp = np.arange(32_000).astype(np.int16)
    soundfile.write(tmp_path / "long.wav", ramp, 16_000)
    whole = {"audio_filepath": "long.wav", "text": "yes", "pred_text": "yeah", "duration": 2}
    part = whole | {"offset": 0.5, "duration": 1}
    first, second = (each["turns"][0] for each in imported(f"{json.dumps(whole)}\n{json.dumps(part)}", "in.json"))
    assert (first["audio"], first["nbest"]) == ("../long.wav", [{"text": "yeah"}])
    assert np.array_equal(soundfile.read(tmp_path / "out" / second["audio"], dtype="int16")[0], ramp[8_000:24_000])
    (tmp_path / "inner").mkdir()
    with pytest.raises(InputError, match=r"line 1: the clip .* is not a file inside"):
        imported(json.dumps(part | {"audio_filepath": "../long.wav"}), "inner/in.json")


def test_the_command_never_overwrites_unasked_or_guesses_wildly(tmp_path):
    (source := tmp_path / "in.txt").write_text(TABLE.replace("text", "Said"))
    command = ["import", str(source), "-o", str(tmp_path / "log.jsonl"), "--column", "text=Said", "--json"]
    assert "pass --format" in str(CliRunner().invoke(app, command).exception)
    assert json.loads(CliRunner().invoke(app, [*command, "--format", "CSV"]).stdout)["lists"] == 1
    assert "exists" in str(CliRunner().invoke(app, [*command, "--format", "csv"]).exception)


SAMPLES = {
    "csv": TABLE,
    "tsv": 'text\tnbest\tstart\textra\tdialogue_extra\nx\t[{"text": "a", "score": -1}]\t0:01\t{"a": 1}\t{"id": 3}\n',
    "hyporadise": '[{"input": ["a", "b"], "score": [-1, -2], "output": "a", "turn": 1, "acts": [{"act": "x"}]}]',
    "nemo": '{"audio_filepath": "a.wav", "text": "a", "duration": 1, "today": "2027-03-14", "nbest": [["a", -1]]}',
    "kaldi": "u-1 a b\nu-2 a\n",
}


@pytest.mark.parametrize("format", SAMPLES)
def test_a_damaged_file_gives_a_readable_log_or_a_message(imported, tmp_path, format):
    rng, refused = random.Random(0), 0
    for _ in range(200):
        text = SAMPLES[format]
        for _ in range(rng.randint(1, 2)):
            at = rng.randrange(len(text))
            piece = rng.choice([*'"[]{},;\t\n\r\0-9=(', "", "null", "1e999", "[" * 2_000])
            text = text[:at] + piece + text[at + rng.randrange(4) :]
        try:
            assert imported(text, "in.dat", format)
        except InputError as error:
            assert "in.dat" in str(error), text
            refused += 1
    assert 0 < refused < 200
