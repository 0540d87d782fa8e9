"""Reserved wordings are new, common in the test split, and read by its speaker alone.

Failures name a wording by its id, so that whoever works on a listener can run these tests without seeing one.
"""

import re
import subprocess
import sys
from pathlib import Path

import pytest

import simulator
from dialogue_manager.language.pack import languages, load_pack
from dialogue_manager.language.phrases import keys_of
from dialogue_manager.language.templates import expand
from dialogue_manager.language.tokens import PACKS
from dialogue_manager.language.wordings import PLACEHOLDER, read_wordings
from dialogue_manager.log import USER
from personas.files import read_toml

each_language = pytest.mark.parametrize(
    "language", [language for language in languages() if (PACKS / language / "reserved.toml").is_file()]
)

# A fresh process has no pack cached, and an audit hook sees a file however it is opened.
COUNT_OPENINGS = """
import sys
opened = []
sys.addaudithook(lambda event, args: event == "open" and opened.append(str(args[0])))

from dialogue_manager.language.generator import Generator
from dialogue_manager.language.pack import load_pack
from dialogue_manager.language.parser import Parser

pack = load_pack(sys.argv[1])
Parser(pack)
for options in ({}, {"reserved": True}):
    Generator(pack, **options)
    print(sum(path.endswith("reserved.toml") for path in opened))
"""


def words(variant):
    """A placeholder counts as one word, the same in any form or style."""
    plain = PLACEHOLDER.sub(lambda match: "_" + match[1].partition(".")[0], variant)
    return tuple(re.findall(r"\w+(?:'\w+)*", plain.casefold()))


def too_close(one, other):
    """Whether two sentences are equal or, unless both are short answers, one word edit apart."""
    short, long = sorted((one, other), key=len)
    if len(long) <= 2:
        return short == long
    if len(short) == len(long):
        return sum(a != b for a, b in zip(short, long, strict=True)) <= 1
    return len(long) == len(short) + 1 and any(long[:n] + long[n + 1 :] == short for n in range(len(long)))


def user_turns(language, split, folder):
    simulator.simulate(300, folder, split=split, language=language)
    return [turn for dialogue in simulator.Log(folder) for turn in dialogue.turns if turn.speaker == USER]


@pytest.mark.parametrize(
    ("one", "other", "close"),
    [
        ("A b {when}.", "a, b {when.bare}?", True),
        ("a b c", "a x c", True),
        ("a b c", "a c", True),
        ("a b c", "b a c", False),
        ("a b c", "a b c d e", False),
        ("a b", "A b!", True),
        ("a b", "a c", False),
    ],
)
def test_closeness_counts_word_edits(one, other, close):
    assert too_close(words(one), words(other)) == close


@each_language
def test_no_reserved_wording_is_a_variant_of_an_unreserved_one(language):
    pack = load_pack(language)
    known = {words(variant) for wording in pack.wordings for variant in wording.variants}
    close = [
        wording.id
        for wording in read_wordings(PACKS / language / "reserved.toml", pack.forms, "reserved-")
        if any(too_close(new, old) for new in map(words, wording.variants) for old in known)
    ]
    assert not close


def constructions(variants):
    """The reserved words that no cue may hold: a whole sentence from two words, or all but its slots from three."""
    rows = [(keys_of(PLACEHOLDER.sub(" ", variant)), 3 if "{" in variant else 2) for variant in variants]
    return {row for row, shortest in rows if len(row) >= shortest}


def holds(cue, rows):
    """A short sentence counts only if it is the whole cue."""
    keys = keys_of(cue)
    runs = (keys[start:end] for start in range(len(keys)) for end in range(start + 3, len(keys) + 1))
    return keys in rows or not rows.isdisjoint(runs)


@pytest.mark.parametrize(
    ("cue", "held"),
    [("a b", True), ("a b x", False), ("x c d é y", True), ("c d", False), ("f g", False), ("h", False)],
)
def test_a_cue_holds_a_wording_whatever_its_slots_and_accents(cue, held):
    assert holds(cue, constructions(["A, b!", "C d {when} e?", "F g {place.at}.", "H."])) == held


@each_language
def test_no_cue_of_the_grammar_holds_a_reserved_wording(language):
    pack = load_pack(language)
    reserved = read_wordings(PACKS / language / "reserved.toml", pack.forms)
    rows = constructions(variant for wording in reserved for variant in wording.variants)
    found = [
        f"{path.relative_to(PACKS)}: cues.{classes}, template {number}: {count}"
        for path in (PACKS / "grammar.toml", *pack.files("grammar.toml"))
        for classes, templates in read_toml(path).get("cues", {}).items()
        for number, template in enumerate(templates, 1)
        if (count := sum(holds(cue, rows) for cue in expand(template)))
    ]
    if found:
        pytest.fail("\n".join(found), pytrace=False)


@each_language
def test_the_test_split_has_unseen_wording_and_behaviour(language, tmp_path):
    turns = user_turns(language, "test", tmp_path)
    unseen = sum(turn.unseen for turn in turns) / len(turns)
    off_policy = sum(turn.off_policy for turn in turns) / len(turns)
    assert unseen >= 1 / 3
    assert off_policy >= 1 / 10


@each_language
def test_the_train_split_has_neither(language, tmp_path):
    marks = {(turn.unseen, turn.off_policy) for turn in user_turns(language, "train", tmp_path)}
    assert marks == {(False, False)}


@each_language
def test_only_the_reserved_speaker_opens_the_file(language):
    run = subprocess.run([sys.executable, "-c", COUNT_OPENINGS, language], capture_output=True, text=True, check=True)
    by_others, by_speaker = map(int, run.stdout.split())
    assert by_others == 0
    assert by_speaker > 0


def test_the_built_in_model_is_not_tuned_on_reserved_wordings():
    pack = load_pack(Path(__file__).parents[3] / "scripts" / "other_wordings")
    spoken = {words(variant) for wording in pack.wordings for variant in wording.variants}
    reserved = read_wordings(PACKS / "en" / "reserved.toml", pack.forms)
    assert not [w.id for w in reserved for v in w.variants if any(too_close(words(v), other) for other in spoken)]
