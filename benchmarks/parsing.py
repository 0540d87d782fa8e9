"""How well and how fast the parser reads free wording.

    python benchmarks/parsing.py [DATA] [--language en] [--errors]

Each turn in free_wording/ is parsed without context. It is right if every act of the best reading is in its cluster,
leaving aside acts of the waste cluster that come with others. "garbage" is off-topic talk, which must come out as that
act alone. DATA holds swda/dev.jsonl.gz, small talk from Switchboard, in which no slot should be found.
"""

import argparse
import datetime
import statistics
import time
from pathlib import Path

from dialogue_manager.acts import CLUSTER_OF, Act
from dialogue_manager.focus import Focus
from dialogue_manager.language.pack import languages, load_pack
from dialogue_manager.language.parser import Parser
from personas.files import read_toml
from simulator import Log

FOCUS = Focus(datetime.date(2027, 3, 1))
SETS = Path(__file__).with_name("free_wording")
SHORTEST = 5  # words in a turn of small talk
LONG_TURN = 2_000  # characters
REPEATED = ("monday ", "at 3 ", "3 to ", "yes. ", "not ", "i can monday or ", "x y z ", "a")


def is_right(acts: list[Act], label: str) -> bool:
    if label == "garbage":
        return acts == [Act("garbage")]
    clusters = {CLUSTER_OF[act.act] for act in acts}
    return (clusters - {"waste"} or clusters) == {label}


def timed(parser: Parser, text: str) -> tuple[list[Act], float]:
    start = time.perf_counter()
    acts = parser.parse(text, FOCUS)[0].acts
    return acts, (time.perf_counter() - start) * 1000


def score(parser: Parser, path: Path, errors: bool) -> list[float]:
    """Prints how much of a set is read right, and returns the milliseconds that each turn took."""
    right, off_topic, milliseconds = [], [], []
    for label, texts in read_toml(path).items():
        for text in texts:
            acts, taken = timed(parser, text)
            right.append(is_right(acts, label))
            off_topic += right[-1:] * (label == "garbage")
            milliseconds.append(taken)
            if errors and not right[-1]:
                print(f"    {label}: {text} -> {', '.join(act.act for act in acts)}")
    print(
        f"{path.stem}: right cluster in {sum(right)} of {len(right)} ({statistics.mean(right):.1%});"
        f" off-topic turns {sum(off_topic)} of {len(off_topic)}"
    )
    return milliseconds


def small_talk(parser: Parser, log: Log) -> None:
    texts = [turn.text for dialogue in log for turn in dialogue.turns if len((turn.text or "").split()) >= SHORTEST]
    found = sum(
        any(act.slots.keys() - {"topic", "stance"} for act in parser.parse(text or "", FOCUS)[0].acts) for text in texts
    )
    print(f"small talk: a slot in {found} of {len(texts)} ({found / len(texts):.1%})")


def main() -> None:
    arguments = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    arguments.add_argument("data", type=Path, nargs="?")
    arguments.add_argument("--errors", action="store_true", help="list the misread turns of the development set")
    arguments.add_argument("--language", choices=languages(), default="en")
    options = arguments.parse_args()
    start = time.perf_counter()
    parser = Parser(load_pack(options.language))
    print(f"loading: {(time.perf_counter() - start) * 1000:.0f} ms")
    milliseconds = []
    for path in sorted(SETS.glob(f"{options.language}-*.toml")):
        milliseconds += score(parser, path, options.errors and path.stem.endswith("development"))
    print(f"a new sentence: {statistics.median(milliseconds):.2f} ms at the median")
    slowest = max(timed(parser, (unit * LONG_TURN)[:LONG_TURN])[1] for unit in REPEATED)
    print(f"{LONG_TURN:,} characters: {slowest:.0f} ms at worst")
    if options.data and options.language == "en":
        small_talk(parser, Log(options.data / "swda" / "dev.jsonl.gz"))


if __name__ == "__main__":
    main()
