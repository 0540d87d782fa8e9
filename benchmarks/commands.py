"""Wall time and peak memory of every command and its Python call, beside other tools that do the same job.

    python benchmarks/commands.py [--only NAME] [--scale 0.1]

Each figure is one run in a fresh process, start-up included. Memory is that of the run's largest process. A command is
run on a small input, and on ten times a usual one: a sentence, a fortnight, a game, a spoken dialogue, 15 dialogues
with lists, or 500 text dialogues (200 to train on). `--scale` makes the large ones larger. The peers are in `peers.py`,
and need the `benchmarks` extra.
"""

import argparse
import compileall
import sys
import tempfile
from collections.abc import Callable, Iterator, Sequence
from importlib.util import find_spec
from itertools import zip_longest
from pathlib import Path
from typing import NamedTuple

from processes import Visit, learner, measure

DUOLOGUE = [sys.executable, "-m", "simulator"]
PEERS = [sys.executable, str(Path(__file__).resolve().with_name("peers.py"))]
PACKAGES = ("personas", "dialogue_manager", "recognition", "simulator")
HEADER = ("Command", "Input", "Seconds", "Peak MB", "From Python: seconds", "Peak MB", "Peer", "Seconds", "Peak MB")

# The small size and the large one.
FEW, DAYS, LISTED, TEXT, TRAINING = (1, 10), (1, 140), (3, 150), (20, 5_000), (20, 2_000)
WEEKLY_EVENTS = 20
SENTENCE = "I can't make Monday, but how about tennis on Friday at three?"
TODAY = "2027-03-01"


class Peer(NamedTuple):
    label: str  # it says what the peer leaves undone
    module: str  # which must be installed
    job: Callable[[], list[str]]  # its function in `peers.py`, and the arguments


class Run(NamedTuple):
    arguments: list[str]
    call: str | None
    peers: Sequence[Peer] = ()
    visit: Visit | None = None


class Case(NamedTuple):
    name: str
    unit: str
    sizes: Sequence[int]  # none if the input is always the same
    run: Callable[[int], Run]


class Inputs:
    """Made on first use, outside the timings."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def corpus(self, channel: str, n: int) -> str:
        return self._made(f"{channel}-{n}", *DUOLOGUE, *self_play(channel, n), "-o")

    def export(self, corpus: str, format: str) -> Path:
        return Path(self._made(f"{Path(corpus).name}-{format}", *DUOLOGUE, "export", corpus, "--format", format, "-o"))

    def manifest(self, dialogues: int) -> str:
        return str(self.export(self.corpus("speech", dialogues), "nemo") / "manifest.json")

    def calendar(self) -> str:
        events = [
            f"BEGIN:VEVENT\nUID:{n}\nSUMMARY:Meeting {n}\nDTSTART:2027010{1 + n % 7}T{10 + n // 7}0000\n"
            f"DTEND:2027010{1 + n % 7}T{11 + n // 7}0000\nRRULE:FREQ=WEEKLY\nEND:VEVENT\n"
            for n in range(WEEKLY_EVENTS)
        ]
        (path := self._folder / "work.ics").write_text(f"BEGIN:VCALENDAR\n{''.join(events)}END:VCALENDAR\n")
        return str(path)

    def weights(self, engine: str) -> str:
        return self._made(engine, *PEERS, f"{engine}_weights")

    def _made(self, name: str, *command: str) -> str:
        if not (path := self._folder / name).exists():
            measure([*command, str(path)])
        return str(path)


def self_play(channel: str, n: int) -> list[str]:
    return ["simulate", f"-n{n}", f"--channel={channel}", "--split=test", "--seed=8"]


def cases(inputs: Inputs) -> list[Case]:
    def parse(n: int) -> Run:
        text = " ".join([SENTENCE] * n)
        peer = Peer("dateparser: times alone", "dateparser", lambda: ["find_times", text, TODAY])
        return Run(["parse", text, "--today", TODAY], f"parse({text!r}, today={TODAY!r})", [peer])

    def translate(n: int) -> Run:
        text = " ".join([SENTENCE] * n)
        return Run(["translate", text, "--from=en", "--to=es"], f"translate({text!r}, 'en', 'es')")

    def persona(n: int) -> Run:
        file = inputs.calendar()
        peer = Peer("recurring-ical-events", "recurring_ical_events", lambda: ["list_events", file, TODAY, str(n)])
        arguments = ["persona", "show", file, f"--days={n}", f"--today={TODAY}"]
        return Run(arguments, f"show_persona({file!r}, days={n}, today={TODAY!r})", [peer])

    def simulate(channel: str, n: int) -> Run:
        return Run(
            [*self_play(channel, n), "-oout"], f"simulate({n}, 'out', channel={channel!r}, split='test', seed=8)"
        )

    def speak(n: int) -> Run:
        def job() -> list[str]:
            return ["speak_and_hear", inputs.corpus("speech", n), inputs.weights("whisper")]

        return simulate("speech", n)._replace(peers=[Peer("pyttsx3, openai-whisper: greedy, no noise", "whisper", job)])

    def recognize(n: int) -> Run:
        clips = inputs.manifest(n)
        peers = [
            Peer("faster-whisper", "faster_whisper", lambda: ["fast_whisper", clips, inputs.weights("ctranslate")]),
            Peer("openai-whisper: no list", "whisper", lambda: ["stock_whisper", clips, inputs.weights("whisper")]),
        ]
        return Run(["recognize", clips, "-oout"], f"recognize({clips!r}, 'out')", peers)

    def adapt(n: int) -> Run:
        clips = inputs.manifest(n)
        return Run(["adapt", clips, "-oout", "--epochs=1"], f"adapt({clips!r}, 'out', epochs=1)")

    def train(n: int) -> Run:
        log = inputs.corpus("text", n)
        return Run(["train", log, "-oout"], f"train({log!r}, 'out')")

    def decode(n: int) -> Run:
        log = inputs.corpus("fast", n)
        return Run(["decode", log, "-oout.jsonl"], f"decode({log!r}, 'out.jsonl')")

    def evaluate(n: int) -> Run:
        log = inputs.corpus("fast", n)
        return Run(["evaluate", log], f"evaluate({log!r})")

    def one_best(n: int) -> Run:
        log = inputs.corpus("fast", n)
        peer = Peer("jiwer: no acts, oracle or intervals", "jiwer", lambda: ["count_errors", log])
        return Run(["evaluate", log, "--method=1-best"], f"evaluate({log!r}, methods=['1-best'])", [peer])

    def stats(n: int) -> Run:
        log = inputs.corpus("text", n)
        return Run(["stats", log], f"stats({log!r})")

    def export(n: int) -> Run:
        log = inputs.corpus("text", n)
        peer = Peer("pandas: no spans or states", "pandas", lambda: ["write_table", log])
        return Run(["export", log, "--format=csv", "-oout"], f"export({log!r}, 'out', 'csv')", [peer])

    def import_(n: int) -> Run:
        table = str(inputs.export(inputs.corpus("text", n), "csv") / "turns.csv")
        peer = Peer("pandas: no checks", "pandas", lambda: ["read_table", table])
        return Run(["import", table, "-oout.jsonl"], f"import_log({table!r}, 'out.jsonl')", [peer])

    def tutor(games: int) -> Run:
        call = f"serve(simulator.School('data', today={TODAY!r}), 0, announce=lambda url: print(url, file=sys.stderr))"
        return Run(["tutor", "--no-browser", "--port=0", "--data=data", f"--today={TODAY}"], call, visit=learner(games))

    def demo(n: int) -> Run:
        return Run(["demo", f"-n{n}"], f"demo(dialogues={n})")

    return [
        Case("--help", "", (), lambda _: Run(["--help"], None)),
        Case("parse", "sentences", FEW, parse),
        Case("translate", "sentences", FEW, translate),
        Case("persona show", f"days of {WEEKLY_EVENTS} weekly events", DAYS, persona),
        Case("simulate", "dialogues", TEXT, lambda n: simulate("text", n)),
        Case("simulate --channel fast", "dialogues", LISTED, lambda n: simulate("fast", n)),
        Case("simulate --channel speech", "dialogues", FEW, speak),
        Case("recognize", "dialogues' clips", FEW, recognize),
        Case("adapt --epochs 1", "dialogues' clips", FEW, adapt),
        Case("train", "text dialogues", TRAINING, train),
        Case("decode", "dialogues with lists", LISTED, decode),
        Case("evaluate", "dialogues with lists", LISTED, evaluate),
        Case("evaluate --method 1-best", "dialogues with lists", LISTED, one_best),
        Case("show", "built-in model", (), lambda _: Run(["show", "builtin", "lcs"], "show('builtin', 'lcs')")),
        Case("stats", "text dialogues", TEXT, stats),
        Case("export", "text dialogues, to CSV", TEXT, export),
        Case("import", "text dialogues, from CSV", TEXT, import_),
        Case("tutor", "the first page", (), tutor),
        Case("tutor", "typed games, over HTTP", FEW, tutor),
        Case("demo", "spoken dialogues", FEW, demo),
    ]


def rows(case: Case, n: int, missing: set[str]) -> Iterator[list[str]]:
    """A second peer has a row to itself. The modules of those that are not installed go into `missing`."""
    run, blank = case.run(n), ["", ""]
    ours = [f"`{case.name}`", f"{case.unit}: {n:,}" if case.sizes else case.unit]
    ours += measure([*DUOLOGUE, *run.arguments], run.visit)
    python = [sys.executable, "-c", f"import sys, simulator; simulator.{run.call}"]
    ours += measure(python, run.visit) if run.call else blank
    missing.update(peer.module for peer in run.peers if not find_spec(peer.module))
    theirs = [[peer.label, *measure([*PEERS, *peer.job()])] for peer in run.peers if peer.module not in missing]
    for left, right in zip_longest([ours], theirs):
        yield (left or [""] * len(ours)) + (right or ["", *blank])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--only", action="append", metavar="NAME", help="a command, such as parse or help; repeatable")
    parser.add_argument("--scale", type=float, default=1.0, help="multiplies the large size, down to the small one")
    given, missing = parser.parse_args(), set()
    for package in PACKAGES:  # as pip does for the peers, and for Duologue unless it is editable
        compileall.compile_dir(Path(find_spec(package).origin).parent, quiet=1)
    with tempfile.TemporaryDirectory() as folder:
        named = [(case.name.split()[0].lstrip("-"), case) for case in cases(Inputs(Path(folder)))]
        if unknown := set(given.only or ()) - dict(named).keys():
            parser.error(f"no command {unknown.pop()!r}; choose from {', '.join(dict(named))}")
        print(f"| {' | '.join(HEADER)} |\n|---|---|--:|--:|--:|--:|---|--:|--:|")
        for case in [case for name, case in named if not given.only or name in given.only]:
            small, large = case.sizes or (0, 0)
            for n in sorted({small, max(small, round(large * given.scale))}):
                for row in rows(case, n, missing):
                    print(f"| {' | '.join(row)} |", flush=True)
    if missing:
        print(f"Left out, as not installed: {', '.join(sorted(missing))}. Run: pip install '.[benchmarks]'")


if __name__ == "__main__":
    main()
