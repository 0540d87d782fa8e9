"""Guided recognition with the built-in model: its harm to real speech, its cost, and the speed of list-only decoding.

    python benchmarks/guided.py DATA --corpus SPEECH_CORPUS [--only harm|cost|lists]

harm   Each real clip is the user's answer to a random system turn of text self-play. DATA has a folder `speech`, in
       which each set of clips is a folder with one JSONL manifest.
cost   `decode` with audio, by `context` and by `1-best`. Loading Whisper is counted for neither.
lists  `decode --evidence nbest` by `context`.

Each timing has one fresh process and no workers. It is warmed up on the corpus's first dialogue and timed on the rest.
"""

import argparse
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from itertools import islice, pairwise
from multiprocessing import get_context
from pathlib import Path
from random import Random
from typing import NamedTuple

import msgspec
from msgspec.structs import replace
from rapidfuzz.distance import Levenshtein

import simulator
from dialogue_manager.language.normalising import normalise
from dialogue_manager.log import SYSTEM, USER, Dialogue, Turn
from simulator.models import language_of, recogniser_of
from simulator.recordings import Recording, read_recordings
from simulator.training import with_audio

SEED = 31  # not one of those that the built-in model was trained on


class Answer(NamedTuple):
    """One clip's normalised words: as said, as Whisper's plain 1-best, and as `context` heard them."""

    said: list[str]
    plain: list[str]
    context: list[str]


class Timing(NamedTuple):
    turns: int
    wall: float
    cpu: float


def written(path: Path, dialogues: list[Dialogue]) -> Path:
    path.write_bytes(msgspec.json.Encoder().encode_lines(dialogues))
    return path


def answered(dialogue: Dialogue, recording: Recording, rng: Random) -> Dialogue:
    """The dialogue up to one of the system's turns, and then the clip without its text."""
    speakers = pairwise(turn.speaker for turn in dialogue.turns)
    end = rng.choice([index for index, pair in enumerate(speakers, 1) if pair == (SYSTEM, USER)])
    answer = Turn(USER, audio=str(recording.clip.path.resolve()))
    return replace(dialogue, turns=[*dialogue.turns[:end], answer], personas=None, outcome=None)


def answers(recordings: list[Recording], folder: Path, seed: int) -> list[Answer]:
    rng, pool = Random(seed), simulator.Log(simulator.simulate(len(recordings), folder, seed=seed).folder)
    log = written(folder.with_suffix(".jsonl"), [answered(*pair, rng) for pair in zip(pool, recordings, strict=True)])
    turns = [dialogue["turns"][-1] for dialogue in simulator.decoded(log, method="context")]
    return [
        Answer(*(normalise(text).split() for text in (recording.text, turn["nbest"][0]["text"], turn["heard"])))
        for recording, turn in zip(recordings, turns, strict=True)
    ]


def harm(data: Path, most: int | None) -> None:
    sets = {}
    with tempfile.TemporaryDirectory() as scratch:
        for number, manifest in enumerate(sorted(data.glob("speech/*/*.jsonl"))):
            recordings = read_recordings(manifest)[0][:most]
            sets[manifest.parent.name] = answers(recordings, Path(scratch, f"set{number}"), SEED + number)
    sets["pooled"] = [answer for some in sets.values() for answer in some]
    print("| Set | Clips | Plain WER | `context` WER | Rise, points | Changed | Better | Worse |")
    print("|---|--:|--:|--:|--:|--:|--:|--:|")
    for name, some in sets.items():
        words = sum(len(answer.said) for answer in some)
        plain = [Levenshtein.distance(answer.said, answer.plain) for answer in some]
        context = [Levenshtein.distance(answer.said, answer.context) for answer in some]
        rises = [after - before for before, after in zip(plain, context, strict=True)]
        rates = f"{sum(plain) / words:.1%} | {sum(context) / words:.1%} | {100 * sum(rises) / words:+.2f}"
        changed = sum(answer.plain != answer.context for answer in some)
        better, worse = sum(rise < 0 for rise in rises), sum(rise > 0 for rise in rises)
        print(f"| {name} | {len(some)} | {rates} | {changed} | {better} | {worse} |")


def timing(corpus: Path, most: int | None, method: str, evidence: str) -> Timing:
    log = simulator.Log(corpus)
    first, *others = [with_audio(dialogue, log, evidence) for dialogue in islice(log, most and most + 1)]
    turns = sum(bool(turn.nbest) and turn.speaker != SYSTEM for dialogue in others for turn in dialogue.turns)
    options = {name: log.setting(name) for name in ("whisper", "language")}
    options |= {"method": method, "evidence": evidence, "workers": 1}

    def clocked(action) -> tuple[float, float]:
        wall, cpu = time.perf_counter(), time.process_time()
        action()
        return time.perf_counter() - wall, time.process_time() - cpu

    with tempfile.TemporaryDirectory() as scratch:
        output, timed = Path(scratch, "heard.jsonl"), written(Path(scratch, "timed.jsonl"), others)
        simulator.decode(written(Path(scratch, "first.jsonl"), [first]), output, **options)
        wall, cpu = clocked(lambda: simulator.decode(timed, output, **options))
    loading = clocked(recogniser_of(log, None, language_of(log))) if evidence == "audio" else (0, 0)
    return Timing(turns, wall - loading[0], cpu - loading[1])


def fresh(corpus: Path, most: int | None, method: str, evidence: str) -> Timing:
    """In a process of its own, so that no run finds the corpus's sentences in the caches of another."""
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(timing, corpus, most, method, evidence).result()


def cost(corpus: Path, most: int | None) -> None:
    plain, guided = (fresh(corpus, most, method, "audio") for method in ("1-best", "context"))
    print(
        f"With audio, {plain.turns:,} turns: 1-best {plain.wall:.1f} s, context {guided.wall:.1f} s, "
        f"{guided.wall / plain.wall:.2f} times as long ({guided.cpu / plain.cpu:.2f} by CPU time)"
    )


def lists(corpus: Path, most: int | None) -> None:
    turns, wall, cpu = fresh(corpus, most, "context", "nbest")
    print(f"Lists only, {turns:,} turns: {turns / wall:,.0f} a second ({turns / cpu:,.0f} per CPU second)")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path, nargs="?", help="for harm")
    parser.add_argument("--corpus", type=Path, help="a speech corpus of two dialogues or more, for cost and lists")
    parser.add_argument("--only", choices=("harm", "cost", "lists"))
    parser.add_argument("--clips", type=int, help="at most so many of each set")
    parser.add_argument("--dialogues", type=int, help="time at most so many")
    given = parser.parse_args()
    if given.data and not any(given.data.glob("speech/*/*.jsonl")):
        parser.error(f"{given.data} has no speech/*/*.jsonl")
    parts = [(harm, given.data, given.clips), *[(part, given.corpus, given.dialogues) for part in (cost, lists)]]
    parts = [(part, source, most) for part, source, most in parts if source and given.only in (None, part.__name__)]
    if not parts:
        parser.error("harm needs the data folder, and cost and lists need --corpus")
    for part, source, most in parts:
        part(source, most)


if __name__ == "__main__":
    main()
