"""How close the fast channel's lists are to real ones, what a ranker learns from them, and how fast they come.

    python benchmarks/fast_channel.py SPEECH_CORPUS [--data DATA_FOLDER] [--only lists|ranker|speed]

SPEECH_CORPUS comes from `duologue simulate --channel speech`. The channel is fitted to its first two thirds and
compared on the rest. DATA_FOLDER holds dstc2/train.jsonl.gz and dstc2/dev.jsonl.gz in Duologue's log format. There
the channel is fitted to train and compared on dev, and also to a random two thirds of train and compared on the rest.
"""

import argparse
import time
from collections.abc import Sequence
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

import msgspec
import numpy as np
from rapidfuzz.distance import Levenshtein
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.pipeline import make_pipeline

import simulator
from dialogue_manager.context.listener import scored
from dialogue_manager.language.normalising import normalise, normaliser
from dialogue_manager.log import Dialogue
from recognition.fast_channel.figures import Figures, Listed, Verdict
from recognition.fast_channel.fitting import fast_recogniser, speakers

DRAWS = 5  # of each list, so that the fast channel's own noise hardly shows
TIMED_DIALOGUES = 3_000
HEADINGS = ("SER", "WER", "oracle", "persistence", "margin right", "margin wrong", "margin AUC", "depth", "variety")


def row(name: str, groups: Sequence[Sequence[Listed]]) -> str:
    verdicts = [[Verdict.of(*turn, normaliser("en")) for turn in group] for group in groups]
    figures, turns = Figures.of(verdicts), [each for group in verdicts for each in group if each.margin is not None]
    auc = roc_auc_score([not each.errors for each in turns], [each.margin for each in turns])
    words = [[normalise(entry.text).split() for entry in scored(nbest)] for group in groups for _, nbest in group]
    variety = np.mean([Levenshtein.distance(first, other) for first, *rest in words for other in rest])
    rates = "".join(f"{rate:>14.1%}" for rate in (figures.ser, figures.wer, figures.oracle))
    others = figures.persistence, figures.margin_right, figures.margin_wrong, auc, figures.depth, variety
    return f"{name:<16}{rates}{''.join(f'{value:>14.2f}' for value in others)}"


def compare_lists(name: str, model: simulator.Model, held_out: Path) -> None:
    recogniser, rng = fast_recogniser(model), np.random.default_rng(0)
    real = [turns for dialogue in simulator.Log(held_out) for turns in speakers(dialogue)]
    drawn = [
        [(text, recogniser.recognize(text, rng, hardness)) for text, _ in turns]
        for turns, hardness in zip(real * DRAWS, rng.standard_normal(len(real) * DRAWS), strict=True)
    ]
    print(f"{f'{name}, {sum(map(len, real))}':<16}{''.join(f'{heading:>14}' for heading in HEADINGS)}")
    print(row("real", real), row("fast", drawn), sep="\n", flush=True)


def predicted_from_words(train: Path, dev: Path) -> float:
    """Dev's sentence error by a classifier of train's sentences. The channel, too, is given nothing but the words."""
    normal = normaliser("en")
    seen, unseen = (
        [t for each in simulator.Log(log) for turns in speakers(each) for t in turns] for log in (train, dev)
    )
    wrong = [bool(Verdict.of(*turn, normal).errors) for turn in seen]
    classifier = make_pipeline(
        CountVectorizer(ngram_range=(1, 2), token_pattern=r"\S+"), LogisticRegression(max_iter=500)
    )
    classifier.fit([normal(text) for text, _ in seen], wrong)
    return classifier.predict_proba([normal(text) for text, _ in unseen])[:, 1].mean()


def compare_calls(train: Path, dev: Path, scratch: Path) -> None:
    compare_lists("DSTC2 dev", simulator.train(train, methods=["1-best"]), dev)
    print(f"A classifier of the words alone expects {predicted_from_words(train, dev):.1%} sentence error on dev")
    calls = list(simulator.Log(train))
    Random(0).shuffle(calls)
    seen, unseen = thirds(calls, scratch / "calls")
    compare_lists("DSTC2 train", simulator.train(seen, methods=["1-best"]), unseen)


def compare_rankers(logs: dict[str, Path], held_out: Path) -> None:
    gains = []
    for name, log in logs.items():
        model = simulator.train(log, methods=["context"], evidence="nbest")
        result = simulator.evaluate(held_out, model=model, methods=["context"], evidence="nbest")
        plain, ranked = (ser.value for scores in result.methods.values() if (ser := scores.ser))
        gains.append(plain - ranked)
        print(f"trained on {name}: SER {plain:.1%} to {ranked:.1%}; {gains[-1] / gains[0]:.0%} of the gain", flush=True)


def time_channel(confusions: Path, folder: Path) -> None:
    wall, cpu = time.perf_counter(), time.process_time()
    turns = simulator.simulate(TIMED_DIALOGUES, folder, channel="fast", confusions=confusions, workers=1).turns
    wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
    print(f"one worker: {turns / wall:,.0f} turns a second, {turns / cpu:,.0f} a CPU second; half are the user's")


def thirds(dialogues: Sequence[Dialogue], stem: Path) -> tuple[Path, Path]:
    """Logs of the first two thirds, and of the rest."""
    count, paths = 2 * len(dialogues) // 3, (stem.with_suffix(".seen.jsonl"), stem.with_suffix(".unseen.jsonl"))
    for path, some in zip(paths, (dialogues[:count], dialogues[count:]), strict=True):
        path.write_bytes(msgspec.json.Encoder().encode_lines(some))
    return paths


def run(corpus: Path, data: Path | None, only: str | None, scratch: Path) -> None:
    seen, unseen = thirds(list(simulator.Log(corpus)), scratch / "speech")
    model = simulator.train(seen, confusions := scratch / "confusions.model", methods=["1-best"])
    if only in (None, "lists"):
        compare_lists("speech", model, unseen)
        if data:
            compare_calls(data / "dstc2/train.jsonl.gz", data / "dstc2/dev.jsonl.gz", scratch)
    if only in (None, "ranker"):
        count = sum(1 for _ in simulator.Log(seen))
        simulator.simulate(count, scratch / "fast", channel="fast", confusions=confusions, seed=1_001)
        compare_rankers({"speech": seen, "the fast channel": scratch / "fast"}, unseen)
    if only in (None, "speed"):
        time_channel(confusions, scratch / "timed")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--data", type=Path)
    parser.add_argument("--only", choices=("lists", "ranker", "speed"))
    arguments = parser.parse_args()
    with TemporaryDirectory() as scratch:
        run(arguments.corpus, arguments.data, arguments.only, Path(scratch))


if __name__ == "__main__":
    main()
