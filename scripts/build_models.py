"""Rebuild the built-in scheduling models from train-split self-play.

    python scripts/build_models.py WORK_FOLDER [LANGUAGE...]

Corpora and lessons already in the work folder are kept, so a stopped run resumes; start with an empty folder
when the code has changed. English also gives the weights that models trained without audio fall back on, as those
of the other languages do.
"""

import argparse
import datetime
import pickle
from collections.abc import Callable
from functools import partial
from pathlib import Path
from random import Random

import msgspec

import simulator
from dialogue_manager.context.corpus import Corpus
from dialogue_manager.context.listener import Listener
from dialogue_manager.context.model import Model
from dialogue_manager.context.readers import readers_for
from dialogue_manager.language.pack import load_pack
from dialogue_manager.log import USER, Turn
from personas.files import replacing
from recognition.audio import write_audio
from recognition.conditions import load_preset
from recognition.rescoring.folds import FOLDS
from recognition.rescoring.judging import Judged
from recognition.rescoring.ranker import CLEAN_PARTS, UNTUNED, Ranker, Tuned, WithContext, key
from recognition.rescoring.tuning import Lesson, Setup, lessons_of
from recognition.rescoring.weights import Example
from recognition.voices import Synthesizer
from simulator.models import BUILT_IN_FOLDER
from simulator.processes import affordable, mapped
from simulator.training import complete, read_corpus

TEXT_DIALOGUES = {"en": 5_000, "es": 2_500, "it": 2_500}
SPOKEN_DIALOGUES = {"en": 450, "es": 30, "it": 30}
DISPLACED_SHARE = 0.8  # turns out of their place, for each spoken dialogue
WORKER_BYTES = 4 << 30
STRAYS = Path(__file__).with_name("strays.txt")  # model-written sentences that self-play never says
OTHER_WORDINGS = Path(__file__).with_name("other_wordings")


def corpus(folder: Path, n: int, **settings: object) -> Path:
    return simulator.simulate(n, folder, **settings).folder


def surprises(folder: Path) -> Path:
    """Dialogues that end with something unexpected, so that tuning learns how far to trust its expectations."""
    log = folder / "surprises.jsonl"
    if log.is_file():
        return log
    rng, preset = Random(0), load_preset()
    strays = STRAYS.read_text(encoding="utf-8").splitlines()
    displaced = int(DISPLACED_SHARE * SPOKEN_DIALOGUES["en"])
    pool = list(simulator.Log(corpus(folder / "pool", len(strays) + 2 * displaced, seed=23)))
    endings = [Turn(USER, text) for text in strays]
    endings += [Turn(USER, rng.choice(dialogue.turns).text) for dialogue in pool[-displaced:]]
    rng.shuffle(endings)
    dialogues = []
    with Synthesizer() as synthesizer:
        for dialogue, turn in zip(pool, endings, strict=False):
            clip, _ = preset.degrade(synthesizer.speak(turn.text or "", preset.voice(rng, "en")), rng)
            write_audio(folder / f"{dialogue.id}.flac", clip)
            place = rng.choice([index for index, each in enumerate(dialogue.turns) if each.speaker == USER])
            turns = [*dialogue.turns[:place], msgspec.structs.replace(turn, audio=f"{dialogue.id}.flac")]
            dialogues.append(msgspec.structs.replace(dialogue, turns=turns, personas=None, outcome=None))
    log.write_bytes(msgspec.json.Encoder().encode_lines(dialogues))
    return log


def with_unseen_marked(training: Corpus) -> Corpus:
    """Tuning hides from its language models every turn in a wording that the bundled pack lacks."""
    known = {wording.id for wording in training.pack.wordings}
    for dialogue in training.dialogues:
        dialogue.turns[:] = [
            msgspec.structs.replace(turn, unseen=not known.issuperset(turn.wordings or ())) for turn in dialogue.turns
        ]
    return training


def training_logs(work: Path, language: str) -> list[Path]:
    logs = [
        corpus(work / "text", TEXT_DIALOGUES[language], seed=22, language=language),
        corpus(work / "speech", SPOKEN_DIALOGUES[language], seed=21, language=language, channel="speech"),
    ]
    if language == "en":
        logs += [
            surprises(work / "surprises"),
            corpus(work / "other-text", TEXT_DIALOGUES["en"] // 10, seed=24, language=OTHER_WORDINGS),
            corpus(
                work / "other-speech", SPOKEN_DIALOGUES["en"] // 3, seed=25, language=OTHER_WORDINGS, channel="speech"
            ),
        ]
    return logs


def model_of(logs: list[Path], language: str) -> tuple[Corpus, Model]:
    evidence = "audio" if language == "en" else "nbest"
    training = with_unseen_marked(read_corpus(list(map(simulator.Log, logs)), evidence=evidence))
    return training, Model(training)


def teacher(work: Path, logs: list[Path], language: str) -> Callable[[int], dict[Setup, list[Lesson]]]:
    """What gives the lessons of one fold, and keeps them in the work folder."""
    training, model = model_of(logs, language)

    def lessons(fold: int) -> dict[Setup, list[Lesson]]:
        if not (kept := work / f"lessons-{fold}.pickle").is_file():
            with replacing(kept) as file:
                pickle.dump(lessons_of(training, model, [fold]), file)
        return pickle.loads(kept.read_bytes())

    return lessons


def build(work: Path, language: str) -> None:
    logs = training_logs(work, language)
    folds = list(mapped(partial(teacher, work, logs, language), range(FOLDS), affordable(FOLDS, WORKER_BYTES)))
    lessons = {setup: [lesson for fold in folds for lesson in fold[setup]] for setup in folds[0]}
    _, model = model_of(logs, language)
    model.add(Ranker.taught(lessons, model))
    complete(model, (), print)
    model.save(BUILT_IN_FOLDER / f"{language}.model")
    if language == "en":
        UNTUNED.write_bytes(msgspec.json.format(msgspec.json.encode(untuned(model, lessons)), indent=1) + b"\n")


def untuned(model: Model, lessons: dict[Setup, list[Lesson]]) -> dict[str, Tuned]:
    """Linear weights over only those features that a model trained on clean logs has."""
    clean = Model(parts=[model[part] for part in CLEAN_PARTS])
    reader = readers_for(load_pack("en"), None)(datetime.date.today())
    listener = Listener(WithContext(clean), reader)
    known = listener.decoder.judge(USER, listener.candidates(USER, "Yes.", None)).rows[0].keys()

    def reduced(lesson: Lesson, listens: bool) -> Lesson:
        rows = lesson.judged.rows
        kept = [index for index, row in enumerate(rows) if listens or not (row["guided"] or row["expected"])]
        judged = Judged(*[[column[index] for index in kept] for column in lesson.judged])
        names = known | {name for name in rows[0] if listens and name.startswith("primed")}
        judged = judged._replace(rows=[{name: row[name] for name in names & row.keys()} for row in judged.rows])
        example = Example(judged.rows, lesson.example.target[kept], lesson.example.fold)
        return Lesson(example, judged, *[[column[index] for index in kept] for column in lesson[2:]])

    return {
        key((contextual, listens)): Tuned.fit(
            [reduced(each, listens) for each in lessons[contextual, True]], trees=False
        )
        for contextual, listens in lessons
    }


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("work", type=Path)
    parser.add_argument("languages", nargs="*", default=list(SPOKEN_DIALOGUES))
    arguments = parser.parse_args()
    for code in arguments.languages:
        build(arguments.work / code, code)
