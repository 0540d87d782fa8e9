"""Filling in what a listener with a context model would have heard."""

import logging
import os
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import closing
from functools import partial
from itertools import islice
from pathlib import Path

import msgspec

from dialogue_manager.acts import CLUSTER_OF
from dialogue_manager.context.listener import Heard, Listener, performed
from dialogue_manager.context.model import Model
from dialogue_manager.language.pack import Pack
from personas.files import InputError, check_output
from recognition.replay import Evidence, Hearing, overhear, replay
from simulator.collector import rare_collections
from simulator.corpus.logs import Fields, Line, Log, replacing_log
from simulator.methods import METHODS, ONE_BEST, method_name
from simulator.models import Listeners, ModelSource, best_method, load_model, pack_of, preferred_evidence, recogniser_of
from simulator.processes import affordable, check_workers, mapped
from simulator.survey import Survey, no_listener, other_topic, survey

DIALOGUES_AT_ONCE = 100  # so that their clips fill batches
DIALOGUES_A_TASK = 10  # without clips
LISTS_A_WORKER, TYPED_A_WORKER = 600, 10_000  # turns that take about twice a worker's start-up
WORKER_BYTES = 1 << 30
TEXTS_TO_DOUBT = 20  # fewer say too little about a log's topic


@rare_collections()
def decode(
    log: str | Path,
    output: str | Path,
    *,
    model: ModelSource = None,
    method: str | None = None,
    evidence: Evidence | None = None,
    whisper: str | None = None,
    language: str | Path | None = None,
    workers: int | None = None,
    progress: Callable[[int], object] | None = None,
) -> int:
    """Write the same log with `heard`, `heard_acts` and `confidence` filled in. Returns the number of dialogues."""
    source, output, count = Log(log), Path(output), 0
    check_output(output, [*source.files, *([Path(model)] if isinstance(model, str | Path) else [])])
    encoder = msgspec.json.Encoder()
    lines = decoded(
        source, model=model, method=method, evidence=evidence, whisper=whisper, language=language, workers=workers
    )
    with replacing_log(output) as file, closing(lines):
        way_back = Path(os.path.relpath(source.folder.resolve(), output.parent.resolve()))
        for count, fields in enumerate(lines, 1):
            for turn in fields["turns"] if way_back.parts else ():
                if turn.get("audio"):  # a clip's path is relative to its log's file
                    turn["audio"] = (way_back / turn["audio"]).as_posix()
            file.write(encoder.encode(fields) + b"\n")
            if progress:
                progress(count)
        if not count:
            raise InputError(f"{log}: holds no dialogue")
    return count


def decoded(
    log: str | Path | Log,
    *,
    model: ModelSource = None,
    method: str | None = None,
    evidence: Evidence | None = None,
    whisper: str | None = None,
    language: str | Path | None = None,
    workers: int | None = None,
) -> Generator[Fields]:
    """The decoded dialogues one by one, as plain dictionaries. Several `workers` need the model as a file."""
    check_workers(workers)
    if isinstance(model, Model) and workers not in (None, 1):
        raise InputError("several workers need the model's file; save the model and give its path")
    log = log if isinstance(log, Log) else Log(log)
    prefer = preferred_evidence(log, evidence)
    found = survey(log, prefer)
    pack = pack_of(log, language, found.language)
    method = method and method_name(method)
    loaded = _needed(model, method, pack)
    if model is None:
        _check_domain(log, found, pack)
    if doubt := no_listener(found):
        logging.getLogger(__name__).warning("%s: %s", log.path, doubt)
    spoken = found.contents.typed < found.contents.turns
    method = best_method(loaded, spoken=spoken) if loaded and not method else method
    filler = partial(_filler, log, prefer, method, whisper, language, found.language)
    workers = workers or (1 if isinstance(model, Model) or method not in METHODS else _default_workers(found))
    batches = chunks(log.lines(), DIALOGUES_AT_ONCE if found.clips else DIALOGUES_A_TASK)
    for filled in map(filler(loaded), batches) if workers == 1 else mapped(partial(filler, model), batches, workers):
        yield from filled


def _needed(model: ModelSource, method: str | None, pack: Pack | None) -> Model | None:
    return None if model is None and method == ONE_BEST else load_model(model, pack)


def _default_workers(found: Survey) -> int:
    """Whisper already uses every core."""
    typed, listed = found.contents.typed, found.contents.turns - found.contents.typed
    return 1 if found.clips else affordable(typed // TYPED_A_WORKER + listed // LISTS_A_WORKER, WORKER_BYTES)


def _filler(
    log: Log,
    prefer: Evidence,
    method: str | None,
    whisper: str | None,
    language: str | Path | None,
    named: str,
    model: ModelSource,
) -> Callable[[list[Line]], list[Fields]]:
    """What decodes some lines of the log, in this process or in a worker. `named` is the log's own language."""
    pack = pack_of(log, language, named)
    makers = Listeners(_needed(model, method, pack), pack, [method])
    recogniser = recogniser_of(log, whisper, pack.language if pack else named)

    @rare_collections()
    def fill(lines: list[Line]) -> list[Fields]:
        views = [overhear(line.dialogue, log.folder, prefer) for line in lines]
        listeners = [makers.start(view.today) for view in views]
        heard = zip(lines, replay(views, listeners, recogniser), listeners, strict=True)
        return [_filled(line, hearings, listener) for line, hearings, (listener,) in heard]

    return fill


def chunks[T](items: Iterable[T], size: int) -> Iterator[list[T]]:
    iterator = iter(items)
    while chunk := list(islice(iterator, size)):
        yield chunk


def settled(turns: Sequence[Heard | None], listener: Listener) -> list[Heard | None]:
    """What was heard in each turn, once a method that delays its choices has revised them."""
    result = list(turns)
    for index, heard in enumerate(turns):
        names, earlier = list(heard.decision.revised) if heard else [], index - 1
        while names and earlier >= 0 and (old := result[earlier]):
            kept = max(len(old.segments) - len(names), 0)
            new = [performed(segment, names.pop()) for segment in reversed(old.segments[kept:])]
            chosen = [*old.chosen[:kept], *reversed(new)]
            acts = listener.reader.unfold([act for act in chosen if act], old.text)
            result[earlier] = msgspec.structs.replace(old, chosen=chosen, acts=acts)
            earlier -= 1
    return result


def _filled(line: Line, hearings: list[Hearing | None], listener: Listener) -> Fields:
    choices = settled([hearing.heard[0] if hearing else None for hearing in hearings], listener)
    for fields, hearing, heard in zip(line.fields["turns"], hearings, choices, strict=True):
        if hearing and heard:
            if fields.get("nbest") is None and hearing.nbest is not None:
                fields["nbest"] = msgspec.to_builtins(hearing.nbest)
            fields["heard"], fields["heard_acts"] = heard.text, msgspec.to_builtins(heard.acts)
            fields["confidence"] = None if heard.confidence is None else round(heard.confidence, 4)
    return line.fields


def _check_domain(log: Log, found: Survey, pack: Pack | None) -> None:
    """Whether the built-in model fits. Without the listener's own acts there are only words, and so only a warning."""
    for name, place in found.own_acts.items():
        if name not in CLUSTER_OF:
            raise InputError(
                f"{place}: {name!r} is not a scheduling act, so the built-in model does not fit this log; "
                "train one on it and pass --model, or insist with --model builtin"
            )
    if pack and not found.own_acts and len(found.texts) >= TEXTS_TO_DOUBT and (why := other_topic(found.texts, pack)):
        notice = "%s: %s, so the built-in scheduling model may not fit; `duologue train` makes one for --model"
        logging.getLogger(__name__).warning(notice, log.path, why)
