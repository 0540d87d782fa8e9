"""Measuring every method on one log."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack
from functools import lru_cache
from itertools import chain
from pathlib import Path

from dialogue_manager.context.model import Model
from dialogue_manager.language.normalising import normaliser
from dialogue_manager.log import SYSTEM, Dialogue
from personas.files import InputError, check_output, replacing
from recognition.replay import Evidence
from simulator.collector import rare_collections
from simulator.corpus.logs import Log
from simulator.evaluation import closed_loop as loop
from simulator.evaluation.act_analysis import Analysing
from simulator.evaluation.ambiguity import Disambiguating
from simulator.evaluation.breakdown import Breakdown
from simulator.evaluation.calibration import Calibrating
from simulator.evaluation.cumulative_error import REFERENCE, Disturbing
from simulator.evaluation.examples import Sampling
from simulator.evaluation.folds import Folding, deal, models
from simulator.evaluation.notes import notes
from simulator.evaluation.overlap import Fingerprints, Overlap
from simulator.evaluation.panel import Panel, Section, Setting
from simulator.evaluation.result import Evaluation, featured
from simulator.evaluation.scores import WITH_CONTEXT, WITHOUT_CONTEXT, Scoreboard
from simulator.evaluation.spreadsheet import Spreadsheet
from simulator.methods import METHODS, ONE_BEST, load_method, method_name
from simulator.models import BUILT_IN, ModelSource, left_out, load_model, pack_of, preferred_evidence, recogniser_of
from simulator.survey import Survey, no_listener, other_domain, survey
from simulator.training import corpus_of, with_audio

REPORT_EXAMPLES = 30  # of each kind
REPORT_DISTURBED_TURNS = 300
NORMALISED_TEXTS = 20_000

Trial = tuple[Model, Iterable[Dialogue]]  # a model, and the dialogues that it is tested on


@rare_collections()
def evaluate(
    log: str | Path,
    *,
    model: ModelSource = None,
    methods: Sequence[str] | None = None,
    evidence: Evidence | None = None,
    whisper: str | None = None,
    language: str | Path | None = None,
    folds: int | str | None = None,
    group_by: str | None = None,
    details: bool = False,
    cumulative_error: bool = False,
    closed_loop: int | None = None,
    csv: str | Path | None = None,
    report: str | Path | None = None,
    seed: int = 0,
    progress: Callable[[int, int], object] | None = None,
) -> Evaluation:
    """Score `methods`, or all that the model supports, beside the 1-best.

    `folds` is a number, or `dialogue` to leave one out at a time; models are then trained on the log itself.
    `details` adds true history, confusions, perplexity and turn patterns, which a typed log and a report always get.
    `closed_loop` is a number of dialogues. `progress` is told the dialogues done and their total.
    """
    source = Log(log)
    _check(source, model, folds, group_by, closed_loop, [Path(path) for path in (csv, report) if path])
    wanted, prefer = _named(methods), preferred_evidence(source, evidence)
    game = loop.settings_of(source) if closed_loop else None
    found = survey(source, prefer)
    setting = _setting(source, found, prefer, whisper, language)
    trials: Iterator[Trial]
    if folds is None:
        trials, folding = iter([(_model(source, model, wanted, found, setting), source)]), None
    else:
        trials, folding = _folded(source, folds, group_by, setting, whisper)
    first = next(trials)
    players = _players(first[0]) if game else []
    advance = _counter(progress, found.contents.dialogues + (closed_loop or 0) * len(players))
    advance(0)  # a fold's model is trained on the next line, which takes a while
    names, unavailable = _runnable(first[0], wanted, [REFERENCE] if cumulative_error else [])
    scheduling = first[0].scheduling
    labelled = not (scheduling and found.act_names and other_domain(found, None))
    details = details or bool(report) or not found.contents.spoken

    board, breakdown, calibrating = Scoreboard(names), Breakdown(names), Calibrating(names)
    analysing = Analysing(names) if details else None
    disambiguating = Disambiguating(names, seed) if details or cumulative_error else None
    disturbed_turns = math.inf if cumulative_error else REPORT_DISTURBED_TURNS if report else 0
    disturbing = Disturbing(names, seed, disturbed_turns) if disturbed_turns else None
    sampling = Sampling(featured(names), source.folder, REPORT_EXAMPLES, seed) if report else None
    with ExitStack() as files:  # they are opened now, so that a bad path is met before the work
        sheet = Spreadsheet(files.enter_context(replacing(Path(csv)))) if csv else None
        page = files.enter_context(replacing(Path(report))) if report else None
        optional = (analysing, disambiguating, disturbing, sampling, sheet)
        sections = [each for each in (board, breakdown, calibrating, *optional) if each]
        panels = ((Panel(each, names, setting, labelled=labelled), some) for each, some in chain([first], trials))
        overlap = _run(panels, sections, details and labelled and found.contents.labelled > 0, advance)
        scores, ladder = board.result(scheduling=scheduling)
        result = Evaluation(
            log=str(log),
            model=_model_name(model, first[0], folding),
            contents=found.contents,
            ladder=ladder,
            methods=scores,
            unavailable=unavailable,
            notes=[],
            overlap=overlap,
            folding=folding,
            calibration={name: each for name, each in calibrating.result().items() if scores[name].acts},
            by=breakdown.result(),
            acts=analysing.result(scheduling=scheduling) if analysing else None,
            ambiguity=disambiguating.result() if disambiguating else None,
            cumulative_error=disturbing.result() if disturbing else None,
            closed_loop=loop.closed_loop(game, first[0], players, closed_loop or 0, advance) if game else None,
            examples=sampling.result() if sampling else None,
        )
        result.notes.extend(notes(result, labelled=labelled, no_listener=no_listener(found)))
        if page:
            from simulator.evaluation.report import html

            page.write(html(result).encode())
    return result


def _run(
    panels: Iterable[tuple[Panel, Iterable[Dialogue]]],
    sections: Sequence[Section],
    true_history: bool,
    advance: Callable[[int], None],
) -> Overlap | None:
    """Show every batch to every section. The overlap is None if a model does not say what it was trained on."""
    overlap: Overlap | None = Overlap()
    for panel, dialogues in panels:
        for batch in panel.batches(dialogues, true_history=true_history):
            for section in sections:
                section.add(batch)
            known = panel.model.supports([Fingerprints])
            overlap = overlap.after(panel.model[Fingerprints], batch.dialogues) if overlap and known else None
            advance(len(batch.dialogues))
    return overlap


def _check(
    log: Log, model: ModelSource, folds: int | str | None, group_by: str | None, loops: int | None, outputs: list[Path]
) -> None:
    if folds is None and group_by:
        raise InputError("--group-by says how to make folds; give --folds too")
    if folds is not None and (model is not None or loops):
        raise InputError("--folds trains a model for each fold, so it goes with neither --model nor --closed-loop")
    if loops is not None and loops < 1:
        raise InputError(f"the closed loop needs at least 1 dialogue, not {loops}")
    for path in outputs:
        check_output(path, [*log.files, *([Path(model)] if isinstance(model, str | Path) else [])])
    if len({path.resolve() for path in outputs}) < len(outputs):
        raise InputError(f"{outputs[0]}: cannot be both the CSV and the report")


def _named(methods: Sequence[str] | None) -> list[str] | None:
    """The 1-best and then these, each once."""
    if not methods:
        return None
    given = [methods] if isinstance(methods, str) else methods
    names = list(dict.fromkeys([ONE_BEST, *map(method_name, given)]))
    for name in names:
        load_method(name)
    return names


def _setting(log: Log, found: Survey, prefer: Evidence, whisper: str | None, language: str | Path | None) -> Setting:
    if not found.contents.spoken and not found.contents.labelled:
        raise InputError(
            f"{log.path}: has nothing to score; a turn of a speaker other than {SYSTEM!r} needs its true `acts`, "
            "or its true `text` beside `nbest` or `audio`"
        )
    pack = pack_of(log, language, found.language)
    code = pack.language if pack else found.language
    normalise = lru_cache(NORMALISED_TEXTS)(pack.normaliser if pack else normaliser(code))
    return Setting(log.folder, prefer, pack, normalise, recogniser_of(log, whisper, code))


def _model(log: Log, source: ModelSource, methods: list[str] | None, found: Survey, setting: Setting) -> Model:
    if source is None and (reason := other_domain(found, setting.pack)):
        if methods == [ONE_BEST]:
            return Model()
        raise InputError(
            f"{log.path}: {reason}, so the built-in scheduling model does not fit this log; pass --folds 5 to train "
            "on the log itself, or --model with a model of your own, or insist with --model builtin"
        )
    return load_model(source, setting.pack)


def _folded(
    log: Log, folds: int | str, group_by: str | None, setting: Setting, whisper: str | None
) -> tuple[Iterator[Trial], Folding]:
    lines = list(log.lines())
    dealt, folding = deal(lines, folds, group_by)
    dialogues = [line.dialogue for line in lines]
    located = [with_audio(dialogue, log, setting.prefer) for dialogue in dialogues]
    corpus = corpus_of(located, setting.pack, whisper or log.setting("whisper"))
    return ((model, [dialogues[index] for index in fold]) for model, fold in models(corpus, dealt)), folding


def _runnable(model: Model, wanted: list[str] | None, also: list[str]) -> tuple[list[str], dict[str, str]]:
    """The methods to run, and why each other one cannot be. One asked for by name is never left out."""
    others = [name for name in (also if wanted else METHODS) if name not in (wanted or ())]
    unavailable = left_out(model, others)
    return [*(wanted or ()), *[name for name in others if name not in unavailable]], unavailable


def _players(model: Model) -> list[str]:
    names, unavailable = _runnable(model, [ONE_BEST], [WITHOUT_CONTEXT, WITH_CONTEXT])
    if not model.scheduling or WITH_CONTEXT in unavailable:
        raise InputError(f"the closed loop needs a scheduling model that supports the method {WITH_CONTEXT}")
    return names


def _counter(progress: Callable[[int, int], object] | None, total: int) -> Callable[[int], None]:
    done = 0

    def advance(count: int) -> None:
        nonlocal done
        done += count
        if progress:
            progress(done, total)

    return advance


def _model_name(source: ModelSource, model: Model, folding: Folding | None) -> str:
    if folding:
        return f"{folding.folds} folds" + (f" by {folding.group_by}" if folding.group_by else "")
    if source is None:
        return BUILT_IN if model.scheduling else "none"
    return "in memory" if isinstance(source, Model) else str(source)
