"""How many learner errors the grammar feedback catches, and how many correct sentences it flags.

python benchmarks/feedback.py [--data DATA] [--speech LISTS.json] [--language L] [--development] [--show]

The errors in learner_errors/ are model-written, each beside its correction. DATA is the folder of public sets. Rules
and thresholds were developed on what --development reads: other errors, other voices, and the even rows of DATA.
"""

import argparse
import datetime
import gzip
import json
from pathlib import Path
from random import Random

import msgspec

from dialogue_manager.focus import Focus
from dialogue_manager.language.feedback import Checker, spoken_corrections
from dialogue_manager.language.normalising import normalise
from dialogue_manager.language.pack import Pack, languages, load_pack
from dialogue_manager.language.wordings import PLACEHOLDER
from dialogue_manager.log import Hypothesis
from personas.files import replacing
from simulator.corpus.logs import json_lines

ERRORS = Path(__file__).parent / "learner_errors"
TODAY = datetime.date(2027, 3, 3)
WRONG, RIGHT = "errors", "corrections"

Clips = list[tuple[str, str, list[Hypothesis]]]  # the kind of sentence, what was said, and what was heard


def pairs(language: str, split: str) -> list[list[str]]:
    """Each wrong sentence and its correction."""
    return [line.split(" | ") for line in (ERRORS / f"{language}-{split}.txt").read_text("utf-8").splitlines()]


def own_sentences(pack: Pack, rng: Random, fillings: int = 4) -> list[str]:
    """Every variant of every unreserved wording, with its gaps filled at random."""
    sentences = []
    for wording in pack.wordings:
        past = wording.fixed.get("topic") == "past"
        for variant in wording.variants * fillings:
            slots = {"date": str(TODAY + datetime.timedelta(-rng.randint(1, 6) if past else rng.randint(0, 12)))}
            slots |= {
                "part": {"part": rng.choice(["morning", "afternoon", "evening"])},
                "time": {"time": f"{rng.randint(9, 20):02}:{rng.choice(['00', '15', '30', '45'])}"},
                "span": {"time": f"{rng.randint(9, 13):02}:00", "end_time": "16:30"},
                "days": {"end_date": "2027-03-17"},
            }.get(rng.choice(wording.shapes or ("date", "part", "time")), {})
            text = variant
            for gap in PLACEHOLDER.findall(variant):
                slot, _, form = gap.partition(".")
                if slot == "when":
                    words = pack.times.say(slots, Focus(TODAY), rng, bare="bare" in form, past=past)
                elif slot == "name":
                    words = rng.choice(pack.world.names)
                else:
                    words = pack.forms[slot][slots.setdefault(slot, rng.choice(list(pack.forms[slot])))][form]
                text = text.replace(f"{{{gap}}}", words)
            sentences.append(text)
    return list(dict.fromkeys(sentences))


def peoples_sentences(data: Path, first: int) -> dict[tuple[str, str], list[str]]:
    """Every other row of each public set, by set and language."""
    sets: dict[tuple[str, str], list[str]] = {}
    for name in (
        "times/sgd.jsonl",
        "times/recognizers.jsonl",
        "star.jsonl.gz",
        "swda/dev.jsonl.gz",
        "maptask/dev.jsonl.gz",
    ):
        with (gzip.open if name.endswith(".gz") else open)(data / name, "rt", encoding="utf-8") as file:
            for row in [json.loads(line) for line in file][first::2]:
                texts = [turn["text"] for turn in row.get("turns", [row]) if turn.get("text")]
                sets.setdefault((name, row.get("language", "en")), []).extend(texts)
    return sets


def report(label: str, checker: Checker, texts: list[str], show: bool, wrong: bool = False) -> None:
    found = [checker.check(text) for text in texts]
    print(f"{label:<48} {share(sum(map(bool, found)), len(texts))} flagged")
    if show:
        for text, corrections in [(t, c) for t, c in zip(texts, found, strict=True) if bool(c) != wrong][:30]:
            print("   ", text[:110], [(correction.wrong, correction.right) for correction in corrections])


def share(count: int, total: int) -> str:
    return f"{count:>5} of {total:<6} {count / total:6.1%}"


def typed(language: str, split: str, show: bool) -> None:
    pack = load_pack(language)
    checker, batch = Checker(pack), pairs(language, split)
    report(f"{language}: learner errors", checker, [wrong for wrong, _ in batch], show, wrong=True)
    mended = [(found[0].corrected, right) for wrong, right in batch if (found := checker.check(wrong))]
    other = [pair for pair in mended if normalise(pair[0], language) != normalise(pair[1], language)]
    print(f"{language + ': mended as in the file':<48} {share(len(mended) - len(other), len(batch))}")
    for corrected, right in other if show else ():
        print("   ", corrected, "|", right)
    report(f"{language}: their corrections", checker, [right for _, right in batch], show)
    report(f"{language}: the pack's wordings", checker, own_sentences(pack, Random(0)), show)


def recognised(language: str, split: str, preset_name: str, data: Path | None) -> Clips:
    """Both sentences of each pair in a preset's voices and noise, and every other clip of DATA's learners."""
    from recognition.audio import read_audio
    from recognition.conditions import load_preset
    from recognition.voices import Synthesizer
    from recognition.whisper_recogniser import WhisperRecogniser

    preset, rng = load_preset(preset_name), Random(split)
    said = [one for pair in pairs(language, split) for one in zip((WRONG, RIGHT), pair, strict=True)]
    with Synthesizer() as synthesizer:
        voices = [preset.voice(rng, language, "test" if split == "test" else "train") for _ in said]
        clips = [
            preset.degrade(synthesizer.speak(t, voice), rng)[0] for (_, t), voice in zip(said, voices, strict=True)
        ]
    if data and language == "en":
        folder = data / "speech" / "learners"
        for line, _ in list(json_lines(folder / "manifest.jsonl"))[split == "test" :: 2]:
            said.append(("by people", line["text"]))
            clips.append(read_audio(folder / line["audio_filepath"]))
    return [(*one, nbest) for one, nbest in zip(said, WhisperRecogniser(None, language).recognize(clips), strict=True)]


def spoken(language: str, clips: Clips) -> None:
    checker, normal = Checker(load_pack(language)), load_pack(language).normaliser
    for label in dict.fromkeys(label for label, _, _ in clips):
        own = [(text, nbest) for kind, text, nbest in clips if kind == label]
        flagged = [(text, found) for text, nbest in own if (found := spoken_corrections(checker, nbest))]
        counts = {
            "heard word for word": sum(normal(nbest[0].text) == normal(text) for text, nbest in own),
            "flagged from the 1-best": sum(bool(checker.check(nbest[0].text)) for _, nbest in own),
            "flagged": len(flagged),
            "by a rule that typing meets": sum(
                bool({one.rule for one in found} & {one.rule for one in checker.check(text)}) for text, found in flagged
            ),
        }
        for name, count in counts.items():
            print(f"{f'spoken {label}: {name}':<48} {share(count, len(own))}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--data", type=Path)
    parser.add_argument("--speech", type=Path, help="measure speech only; N-best lists are kept in this file")
    parser.add_argument("--preset", default="learner", help="for --speech")
    parser.add_argument("--language", choices=languages())
    parser.add_argument("--development", action="store_true")
    parser.add_argument("--show", action="store_true", help="list misses and false alarms")
    options = parser.parse_args()
    split = "development" if options.development else "test"
    if options.speech:
        language = options.language or "en"
        if not options.speech.exists():
            with replacing(options.speech) as file:
                file.write(msgspec.json.encode(recognised(language, split, options.preset, options.data)))
        spoken(language, msgspec.json.decode(options.speech.read_bytes(), type=Clips))
        return
    people = peoples_sentences(options.data, 0 if options.development else 1) if options.data else {}
    for language in [options.language] if options.language else languages():
        typed(language, split, options.show)
        for (name, code), texts in people.items():
            if code == language:
                report(f"{language}: {name}", Checker(load_pack(language)), texts, options.show)


if __name__ == "__main__":
    main()
