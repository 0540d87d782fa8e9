"""Table 2 of Qu et al. on self-play, with and without punctuation, and the CPU time that the combiners take to train.

    python benchmarks/ambiguity.py [--languages en es] [--dialogues 500] [--speech LOG]

The combiners learn from `--split train` and are tested on `--split test`. LOG is a corpus with N-best lists.
"""

import argparse
import math
import time
from collections.abc import Callable, Iterable
from pathlib import Path
from tempfile import TemporaryDirectory

from msgspec.structs import replace

import simulator
from dialogue_manager.context.corpus import Corpus
from dialogue_manager.context.model import Model
from dialogue_manager.context.plan.cases import unpunctuated
from dialogue_manager.context.plan.combining import Combiner
from dialogue_manager.context.plan.processor import Processor
from dialogue_manager.context.readers import GrammarReader, Parsing
from dialogue_manager.language.pack import load_pack
from dialogue_manager.language.parser import Parser
from dialogue_manager.log import SYSTEM, Dialogue
from simulator.collector import rare_collections
from simulator.evaluation.ambiguity import COMBINERS, ORDINARY, Disambiguating
from simulator.evaluation.judging import aligned
from simulator.evaluation.panel import RememberingParser
from simulator.evaluation.printout import plain
from simulator.evaluation.tables import Table, ambiguity_table, percent
from simulator.models import language_of

TRAINING_DIALOGUES = 2_000


def played(count: int, language: str, split: str, seed: int) -> list[Dialogue]:
    with TemporaryDirectory() as folder:
        simulator.simulate(count, Path(folder) / "log", language=language, split=split, seed=seed)
        return list(simulator.Log(Path(folder) / "log"))


def reworded(dialogues: Iterable[Dialogue], change: Callable[[str], str]) -> list[Dialogue]:
    return [replace(each, turns=[replace(t, text=change(t.text or "")) for t in each.turns]) for each in dialogues]


def table_2(title: str, model: Model, parser: Parsing, dialogues: Iterable[Dialogue]) -> None:
    section = Disambiguating(list(COMBINERS), max_turns=math.inf)
    section.run(model, parser, dialogues)
    found = section.result()
    print(f"\n== {title}\n{plain(ambiguity_table(found)) if found else 'No turn is ambiguous.'}")


def typed_acts(combiner: Combiner | None, parser: Parsing, dialogues: Iterable[Dialogue]) -> list[float | None]:
    """A listener's act accuracy on seen and on unseen wording. It knows its own turns, and keeps its own history."""
    counts = {False: [0, 0], True: [0, 0]}
    for dialogue in dialogues:
        reader = GrammarReader(parser, dialogue.today)
        processor = Processor(reader)
        for turn in dialogue.turns:
            acts = turn.acts
            if turn.speaker != SYSTEM:
                readings = reader.read(turn.text)
                choices = processor.choices(turn.speaker, readings)
                acts = (combiner.choose(readings, choices) if combiner else choices[0]).meaning
                for true, heard in aligned([act.act for act in turn.acts], [act.act for act in acts]):
                    counts[turn.unseen][0] += true == heard
                    counts[turn.unseen][1] += 1
            processor.advance(turn.speaker, acts)
            reader.record(turn.speaker, acts)
    return [right / total if total else None for right, total in counts.values()]


@rare_collections()
def main() -> None:
    arguments = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    arguments.add_argument("--languages", nargs="+", default=["en", "es"])
    arguments.add_argument("--dialogues", type=int, default=500)
    arguments.add_argument("--speech", type=simulator.Log)
    options = arguments.parse_args()
    for language in options.languages:
        pack = load_pack(language)
        model = Model(Corpus(played(TRAINING_DIALOGUES, language, "train", 1), [], True, pack))
        start = time.process_time()
        combiners = {name: model[kind] for name, kind in COMBINERS.items()}
        print(f"\n{language}: trained in {time.process_time() - start:.1f} s of CPU; plan-gp is {combiners['plan-gp']}")
        parser, test = RememberingParser(Parser(pack)), played(options.dialogues, language, "test", 3)
        table_2(f"{language}, typed", model, parser, test)
        table_2(f"{language}, without punctuation", model, parser, reworded(test, unpunctuated))
        if options.speech and language_of(options.speech) == language:
            table_2(f"{language}, recognised speech", model, parser, options.speech)
        methods = {ORDINARY: None, **combiners}
        rows = [[name, *map(percent, typed_acts(each, parser, test))] for name, each in methods.items()]
        print(f"\n{plain(Table(f'{language}: act accuracy on typed turns', ['Method', 'Seen', 'Unseen'], rows))}")


if __name__ == "__main__":
    main()
