"""Other tools doing the jobs that `commands.py` times, each written as its own documentation would have it.

    python benchmarks/peers.py JOB ARGUMENT...

A job imports only what it needs, and none imports Duologue. The two `*_weights` steps do, and are not timed.
"""

import datetime
import json
import sys
from pathlib import Path

BEAMS = 10
BATCH = 8


def records(path):
    """The lines of a JSON Lines file, or of a corpus folder's shards."""
    for file in sorted(Path(path).glob("dialogues-*.jsonl")) or [Path(path)]:
        with file.open(encoding="utf-8") as lines:
            yield from map(json.loads, lines)


def clips(manifest):
    import soundfile

    for line in records(manifest):
        yield soundfile.read(Path(manifest).parent / line["audio_filepath"], dtype="float32")[0]


def find_times(text, today):
    from dateparser.search import search_dates

    settings = {"RELATIVE_BASE": datetime.datetime.fromisoformat(today), "PREFER_DATES_FROM": "future"}
    print(search_dates(text, languages=["en"], settings=settings))


def list_events(file, today, days):
    import icalendar
    import recurring_ical_events

    start = datetime.date.fromisoformat(today)
    calendar = recurring_ical_events.of(icalendar.Calendar.from_ical(Path(file).read_bytes()))
    for event in calendar.between(start, start + datetime.timedelta(int(days))):
        print(event["DTSTART"].dt, event["DTEND"].dt, event["SUMMARY"])


def whisper_weights(output):
    """tiny.en as openai-whisper's own checkpoint, in half precision as that is published."""
    import torch

    from recognition.checkpoints import load_whisper

    model = load_whisper("tiny.en").half()
    torch.save({"dims": vars(model.dims), "model_state_dict": model.state_dict()}, output)


def ctranslate_weights(output):
    from ctranslate2.converters import TransformersConverter

    TransformersConverter("openai/whisper-tiny.en", copy_files=["tokenizer.json"]).convert(output, quantization="int8")


def stock_whisper(manifest, weights):
    """It searches with ten beams, but gives only the best."""
    import whisper

    model = whisper.load_model(weights, device="cpu")
    options = whisper.DecodingOptions(language="en", beam_size=BEAMS, without_timestamps=True, fp16=False)
    for clip in clips(manifest):
        print(whisper.decode(model, whisper.log_mel_spectrogram(whisper.pad_or_trim(clip)), options).text)


def fast_whisper(manifest, weights):
    """Its `transcribe` gives no list, so this calls its engine, in batches."""
    sys.modules.update(torch=None, transformers=None)  # it needs neither, but would load them as they are installed
    import numpy as np
    from faster_whisper import WhisperModel
    from faster_whisper.audio import pad_or_trim
    from faster_whisper.tokenizer import Tokenizer

    whisper = WhisperModel(weights, device="cpu", compute_type="int8")
    tokenizer = Tokenizer(whisper.hf_tokenizer, multilingual=False)
    prompt, samples = [*tokenizer.sot_sequence, tokenizer.no_timestamps], list(clips(manifest))
    for start in range(0, len(samples), BATCH):
        mels = np.stack([pad_or_trim(whisper.feature_extractor(clip)) for clip in samples[start : start + BATCH]])
        options = {"beam_size": BEAMS, "num_hypotheses": BEAMS, "return_scores": True}
        for result in whisper.model.generate(whisper.encode(mels), [prompt] * len(mels), **options):
            print([tokenizer.decode(tokens) for tokens in result.sequences_ids], result.scores)


def speak_and_hear(corpus, weights):
    """The user's turns of a corpus, in one voice, with no noise and a greedy search."""
    import pyttsx3
    import soundfile
    import soxr
    import whisper
    from pyttsx3.drivers import _espeak

    engine, model = pyttsx3.init(), whisper.load_model(weights, device="cpu")
    options = whisper.DecodingOptions(language="en", without_timestamps=True, fp16=False)
    _espeak.Synchronize()  # pyttsx3 does not wait for eSpeak's thread, and would lose or cut short some clips
    texts = [turn["text"] for dialogue in records(corpus) for turn in dialogue["turns"] if turn["speaker"] == "user"]
    for number, text in enumerate(texts):
        engine.save_to_file(text, file := f"{number}.wav")
        engine.runAndWait()
        _espeak.Synchronize()
        clip = soxr.resample(*soundfile.read(file, dtype="float32"), whisper.audio.SAMPLE_RATE)
        print(whisper.decode(model, whisper.log_mel_spectrogram(whisper.pad_or_trim(clip)), options).text)


def count_errors(corpus):
    import jiwer

    turns = [turn for dialogue in records(corpus) for turn in dialogue["turns"] if turn.get("nbest")]
    plain = jiwer.Compose([jiwer.ToLowerCase(), jiwer.RemovePunctuation(), jiwer.wer_default])
    said, heard = [turn["text"] for turn in turns], [turn["nbest"][0]["text"] for turn in turns]
    counts = jiwer.process_words(said, heard, plain, plain)
    print(counts.wer, sum(a != b for a, b in zip(counts.references, counts.hypotheses, strict=True)) / len(turns))


def write_table(corpus):
    import pandas as pd

    table = pd.json_normalize(list(records(corpus)), "turns", ["id", "language", "today"], meta_prefix="dialogue_")
    table.assign(acts=table["acts"].map(json.dumps)).to_csv("turns.csv", index=False)


def read_table(file):
    import pandas as pd

    dialogues = {}
    for row in pd.read_csv(file).dropna(axis="columns", how="all").to_dict("records"):
        turn = {name: value for name, value in row.items() if value == value}
        turn |= {name: json.loads(turn[name]) for name in ("acts", "spans", "state", "extra") if name in turn}
        dialogues.setdefault(turn.pop("dialogue"), []).append(turn)
    with Path("out.jsonl").open("w", encoding="utf-8") as log:
        log.writelines(json.dumps({"id": name, "turns": turns}) + "\n" for name, turns in dialogues.items())


if __name__ == "__main__":
    globals()[sys.argv[1]](*sys.argv[2:])
