import csv
import gzip
import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pytest
import soundfile
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from simulator import InputError, export, import_log
from simulator.corpus.exporting.formats import FORMATS

SOUND = np.random.default_rng(0).integers(-(2**15), 2**15, 8_000).astype(np.int16)
ASKING = {
    "speaker": "system",
    "text": "Are you free on Friday?",
    "acts": [{"act": "suggest", "slots": {"date": "2027-03-05"}}],
}
ANSWER = {
    "speaker": "user", "text": "Um, yes, at six.", "audio": "audio/a.flac", "voice": "en-US+f2",
    "acts": [{"act": "affirm"}, {"act": "suggest", "slots": {"date": "2027-03-05", "time": "18:00"}}],
    "nbest": [{"text": "Yes, at {sex}.", "score": -1.5}, {"text": "Yes, at 6.", "score": -2.0}], "heard": "Yes, at 6.",
    "clean": "Yes, at six.", "phenomena": ["filler"], "mood": "calm", "offset": 3,
}  # fmt: skip
PERSONAS = {"system": {"name": "Grace", "events": ["dentist"]}, "user": {"name": "Kevin", "events": ["haircut"]}}
DIALOGUE = {"id": "d1", "language": "en", "today": "2027-03-01", "turns": [ASKING, ANSWER], "personas": PERSONAS}
SPAN = {"start": 12, "end": 15, "slot": "time", "value": "18:00", "text": "six"}


def corpus(folder, *dialogues):
    (folder / "audio").mkdir(parents=True)
    with soundfile.SoundFile(folder / "audio/a.flac", "w", 16_000, 1) as sound:
        sound.comment = "a private tag"
        sound.write(SOUND)
    (folder / "dialogues-00000.jsonl").write_text("".join(json.dumps(each) + "\n" for each in dialogues or [DIALOGUE]))
    return folder


def moved(tmp_path, name, *dialogues, **options):
    export(corpus(tmp_path / "corpus", *dialogues), tmp_path / "out", name, **options)
    (tmp_path / "corpus").rename(tmp_path / "gone")
    return (tmp_path / "out").rename(tmp_path / "moved")


def lines(path):
    return [json.loads(line) for line in (gzip.open(path) if path.suffix == ".gz" else path.read_bytes().splitlines())]


def is_the_clip(path):
    return np.array_equal(soundfile.read(path, dtype="int16")[0], SOUND) and b"private" not in path.read_bytes()


def test_nemo_has_the_clip_the_labels_and_unknown_fields(tmp_path):
    (entry,) = lines((folder := moved(tmp_path, "nemo")) / "manifest.json")
    assert is_the_clip(folder / entry["audio_filepath"]) and entry["duration"] == 0.5
    assert entry["spans"] == [SPAN] and entry["state"]["agreed"] == {"date": "2027-03-05"}
    assert (entry["mood"], entry["phenomena"], entry["log_offset"]) == ("calm", ["filler"], 3) and "offset" not in entry


def test_labels_may_be_left_out(tmp_path):
    (entry,) = lines(moved(tmp_path, "nemo", labels=False) / "manifest.json")
    assert entry["acts"] == ANSWER["acts"] and not {"spans", "state"} & entry.keys()


def test_a_terminated_export_leaves_nothing(tmp_path):
    (tmp_path / "log.jsonl").write_text('{"id": 1, "turns": [{"speaker": "user", "text": "Hi"}]}\n' * 200_000)
    command = [sys.executable, "-m", "simulator", "export", "log.jsonl", "--format", "csv", "-o", "out"]
    with subprocess.Popen(command, cwd=tmp_path) as process:
        while not any(tmp_path.glob(".*/new/*")):
            assert process.poll() is None
            time.sleep(0.01)
        process.terminate()
    assert [path.name for path in tmp_path.iterdir()] == ["log.jsonl"]


def test_lhotse_cuts_join_the_other_manifests(tmp_path):
    (cut,) = lines((folder := moved(tmp_path, "lhotse")) / "cuts.jsonl.gz")
    assert [cut["recording"]] == lines(folder / "recordings.jsonl.gz")
    assert cut["supervisions"] == lines(folder / "supervisions.jsonl.gz")
    assert is_the_clip(folder / cut["recording"]["sources"][0]["source"])
    assert cut["supervisions"][0]["custom"]["spans"] == [SPAN]


def test_audiofolder_has_the_same_columns_whatever_a_turn_lacks(tmp_path):
    bare = {"id": 7, "turns": [{"speaker": "user", "text": "Hi", "audio": "audio/a.flac"}]}
    full, plain = lines((folder := moved(tmp_path, "audiofolder", DIALOGUE, bare)) / "metadata.jsonl")
    assert {name: type(value) for name, value in full.items()} == {name: type(value) for name, value in plain.items()}
    assert is_the_clip(folder / full["file_name"]) and json.loads(full["extra"])["clean"] == "Yes, at six."


def test_kaldi_is_in_c_order_with_distinct_ids_and_imports_back(tmp_path):
    names = [("b", "a"), ("B", "a+1"), ("b", "A"), ("x y\n", "a-"), ("日本", None), ("../..", "a")]
    dialogues = [{"id": name, "turns": [ANSWER | {"voice": voice, "text": "a\nb"}]} for name, voice in names]
    folder = moved(tmp_path, "kaldi", *dialogues)
    pairs = [line.split() for line in (folder / "utt2spk").read_bytes().splitlines()]
    assert pairs == sorted(pairs) == sorted(pairs, key=lambda pair: pair[::-1])
    assert len({key.lower() for key, _ in pairs}) == len(names) and all(key.startswith(who) for key, who in pairs)
    inverse = [line.split() for line in (folder / "spk2utt").read_bytes().splitlines()]
    assert [[key, who] for who, *keys in inverse for key in keys] == pairs
    assert all(is_the_clip(folder / line.split()[1]) for line in (folder / "wav.scp").read_text().splitlines())
    back = tmp_path / "back.jsonl"
    import_log(folder / "nbest/text", back, "kaldi", reference=folder / "text", cost_file=folder / "nbest/cost")
    assert [each["turns"] for each in lines(back)] == [
        [{"speaker": "user", "text": "a b", "nbest": ANSWER["nbest"]}]
    ] * 6


def test_parquet_holds_every_turn_and_the_clip(tmp_path):
    parquet = pytest.importorskip("pyarrow.parquet")
    asking, answer = parquet.read_table(moved(tmp_path, "parquet") / "turns.parquet").to_pylist()
    (tmp_path / "clip.flac").write_bytes(answer["audio"]["bytes"])
    assert is_the_clip(tmp_path / "clip.flac") and asking["audio"] is None
    assert (answer["spans"], answer["nbest"], answer["phenomena"]) == ([SPAN], ANSWER["nbest"], ["filler"])
    assert json.loads(answer["extra"]) == {"mood": "calm", "log_offset": 3}


def test_parquet_names_its_extra(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "pyarrow", None)
    with pytest.raises(InputError, match=r"duologue\[parquet\]"):
        moved(tmp_path, "parquet")


def test_hyporadise_imports_back(tmp_path):
    path = moved(tmp_path, "hyporadise") / "hypotheses.json"
    (entry,) = json.loads(path.read_text())
    assert (entry["input"], entry["output"]) == (["Yes, at {sex}.", "Yes, at 6."], ANSWER["text"])
    import_log(path, tmp_path / "back.jsonl")
    (turn,) = lines(tmp_path / "back.jsonl")[0]["turns"]
    assert all(turn[name] == ANSWER[name] for name in ("text", "acts", "nbest", "phenomena"))


def test_chat_tells_each_seat_its_own_persona_only(tmp_path):
    closing = {"speaker": "system", "text": "Fine."}
    system, user = lines(moved(tmp_path, "chat", DIALOGUE | {"turns": [ASKING, ANSWER, closing]}) / "chat.jsonl")
    for record, own, other in (system, "dentist", "haircut"), (user, "haircut", "dentist"):
        briefing = record["messages"][0]["content"]
        assert own in briefing and "Monday, 2027-03-01" in briefing and other not in json.dumps(record)
    assert [each["content"] for each in system["messages"][2:]] == [ASKING["text"], ANSWER["heard"], "Fine."]
    assert [each["role"] for each in user["messages"]] == ["system", "user", "assistant"]


def test_trn_is_spelled_as_it_is_scored(tmp_path):
    folder = moved(tmp_path, "trn")
    found = [(folder / f"{name}.trn").read_text() for name in ("ref", "hyp", "heard")]
    assert found == [f"yes at {word} (en_US_f2-d1_002)\n" for word in ("six", "sex", "six")]


def test_csv_cannot_run_as_a_formula_and_keeps_its_clip(tmp_path):
    folder = moved(tmp_path, "csv", {"id": "=1", "turns": [ANSWER | {"text": " @SUM(A1)", "speaker": "+x"}]})
    with (folder / "turns.csv").open(encoding="utf-8-sig", newline="") as file:
        (row,) = csv.DictReader(file)
    assert (row["dialogue"], row["speaker"], row["text"]) == ("'=1", "'+x", "' @SUM(A1)")
    import_log(folder / "turns.csv", tmp_path / "back.jsonl")
    assert is_the_clip(tmp_path / lines(tmp_path / "back.jsonl")[0]["turns"][0]["audio"])


TEXTS = st.text("'=-\" \t\r\n,;|[a1é\0\u2028", max_size=5) | st.sampled_from(["NA", "none", "text"])
ACTS = st.lists(
    st.fixed_dictionaries({"act": TEXTS}, optional={"slots": st.dictionaries(TEXTS, TEXTS, max_size=2)}), max_size=2
)
LISTS = st.lists(st.fixed_dictionaries({"text": TEXTS}, optional={"score": st.floats(-9, 9)}), max_size=3)
OPTIONAL = {
    "acts": ACTS,
    "nbest": LISTS,
    "heard": TEXTS,
    "start": st.floats(0, 1e4) | st.integers(0, 9),
    "clean": TEXTS,
    "phenomena": st.lists(TEXTS, max_size=2),
    "language": st.just("es"),
    "id": TEXTS,
    "snr": st.none(),
}
TURNS = st.lists(st.fixed_dictionaries({"speaker": TEXTS, "text": TEXTS}, optional=OPTIONAL), min_size=1, max_size=3)
DIALOGUES = st.fixed_dictionaries(
    {"id": TEXTS | st.integers(0, 2), "turns": TURNS}, optional={"today": st.just("2027-03-01"), "outcome": TEXTS}
)


@settings(max_examples=100, derandomize=True, deadline=None, database=None, phases=[Phase.generate])
@given(st.lists(DIALOGUES, min_size=1, max_size=3))
def test_csv_imports_back_as_the_same_dialogues(dialogues):
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "log.jsonl").write_text("\n".join(map(json.dumps, dialogues)))
        export(folder / "log.jsonl", folder / "out", "csv")
        import_log(folder / "out/turns.csv", folder / "back.jsonl")
        assert lines(folder / "back.jsonl") == dialogues


@pytest.mark.parametrize("name", ["lhotse", "nemo", "kaldi", "audiofolder", "csv"])
@pytest.mark.parametrize("audio", ["../other/audio/a.flac", "link.flac", "dialogues-00000.jsonl", "none.wav", "a\0"])
def test_only_sound_inside_the_folder_is_taken_and_a_failure_leaves_nothing(tmp_path, name, audio):
    other = corpus(tmp_path / "other")
    folder = corpus(tmp_path / "corpus", DIALOGUE, {"id": 2, "turns": [ANSWER | {"audio": audio}]})
    (folder / "link.flac").symlink_to(other / "audio/a.flac")
    with pytest.raises(InputError, match="line 2, turn 1"):
        export(folder, tmp_path / "deep/out", name)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["corpus", "other"]


def test_the_user_may_widen_the_folder_or_leave_the_clips(tmp_path):
    corpus(tmp_path / "other")
    folder = corpus(tmp_path / "corpus", {"id": 1, "turns": [ANSWER | {"audio": "../other/audio/a.flac"}]})
    assert export(folder, tmp_path / "a", "nemo", audio_root=tmp_path / "other").splits["all"].clips == 1
    assert export(folder, tmp_path / "b", "csv", audio=False).splits["all"].clips == 0


def test_only_an_export_is_overwritten_and_only_when_asked_and_whole(tmp_path):
    folder, out = corpus(tmp_path / "corpus"), tmp_path / "out"
    export(folder, out, "nemo")
    with pytest.raises(InputError, match="--overwrite"):
        export(folder, out, "trn")
    with pytest.raises(InputError, match="no turn of the speaker 'nobody'"):
        export(folder, out, "trn", overwrite=True, speaker="nobody")
    assert sorted(path.name for path in out.iterdir()) == ["README.md", "audio", "export.json", "manifest.json"]
    export(folder, out, "chat", overwrite=True)
    assert sorted(path.name for path in out.iterdir()) == ["README.md", "chat.jsonl", "export.json"]
    for target, cause in (folder, "holds the log"), (folder / "audio", "not an earlier export"):
        with pytest.raises(InputError, match=cause):
            export(folder, target, "chat", overwrite=True)


@pytest.mark.parametrize("name", FORMATS)
def test_a_folder_of_splits_gets_one_card_with_the_licences(tmp_path, name):
    if name == "parquet":
        pytest.importorskip("pyarrow")
    for split, voice in ("train", "en-US+f2"), ("dev", "piper:en_GB-cori-high"), ("test", "piper:x|<b>"):
        folder = corpus(tmp_path / "corpus" / split, DIALOGUE | {"turns": [ASKING, ANSWER | {"voice": voice}]})
        (folder / "corpus.json").write_text(json.dumps({"format": 1, "settings": {"seed": 41}}))
    assert list(export(tmp_path / "corpus", tmp_path / "out", name).splits) == ["train", "dev", "test"]
    assert all(any((tmp_path / "out" / split).iterdir()) for split in ("train", "dev", "test"))
    card = (tmp_path / "out/README.md").read_text()
    assert all(fact in card for fact in ("GPL-3.0", "public domain (LibriVox)", "terms unknown", '"seed": 41'))
    assert "<b>" not in card
