from functools import cache
from random import Random

import pytest

from dialogue_manager.language.feedback import Checker, spoken_corrections
from dialogue_manager.language.pack import languages, load_pack
from dialogue_manager.language.wordings import PLACEHOLDER
from dialogue_manager.log import Hypothesis
from personas.files import InputError


@cache
def checker(language="en"):
    return Checker(load_pack(language))


@pytest.mark.parametrize(
    ("language", "wrong", "right", "kinds"),
    [
        ("en", "I no can in Friday.", "I can't on Friday.", ["negation", "preposition"]),
        ("en", "Hi!  Like you tennis?", "Hi!  Do you like tennis?", ["question"]),
        ("en", "yesterday i go to park", "yesterday i went to the park", ["tense", "article"]),
        ("es", "Yo gusto el tenis.", "Me gusta el tenis.", ["liking"]),
        ("es", "¿Eres libre mañana?", "¿Estás libre mañana?", ["verb-choice"]),
        ("it", "Posso alle una.", "Posso all'una.", ["clock"]),
        ("it", "Ho un'esame.", "Ho un esame.", ["gender"]),
    ],
)
def test_errors_are_mended_and_explained(language, wrong, right, kinds):
    found = checker(language).check(wrong)
    assert [correction.kind for correction in found] == kinds
    assert {correction.corrected for correction in found} == {right}
    assert len({found[0].reason(own) for own in ("en", "es", "it", "zh")}) == 4


@pytest.mark.parametrize(
    "text", ["", "no I can", "im free friday", "You like tennis?", "When you are free, call me.", "Look at the 9th."]
)
def test_informal_english_is_no_error(text):
    assert checker().check(text) == []


@pytest.mark.parametrize("language", languages())
def test_the_packs_own_wordings_pass(language):
    pack = load_pack(language)

    def fill(gap):
        slot, _, form = gap[1].partition(".")
        return next(iter(pack.forms[slot].values()))[form] if slot in pack.forms else "Anna"

    texts = [PLACEHOLDER.sub(fill, text) for wording in pack.wordings for text in wording.variants]
    assert [text for text in texts if checker(language).check(text)] == []


def test_pieces_spell_both_texts_of_any_jumble():
    rng, flagged = Random(0), 0
    words = ["I", "no", "can", "in", "Friday", "go", "to", "park", "a", "exam", ",", "?", "\n", "“", "😀", "you", "is"]
    for _ in range(500):
        text = " ".join(rng.choices(words, k=8))
        for correction in checker().check(text):
            flagged += 1
            assert "".join(p.text for p in correction.pieces if p.mark != "added") == text
            assert "".join(p.text for p in correction.pieces if p.mark != "removed") == correction.corrected != text
    assert flagged > 10


def test_only_errors_that_the_audio_supports_are_kept():
    scores = {"I no can in Friday.": -1.0, "I no can on Friday.": -1.1, "I no can Friday.": -1.1}
    nbest = [Hypothesis(text, score) for text, score in scores.items()]
    assert [found.corrected for found in spoken_corrections(checker(), nbest)] == ["I can't in Friday."]


@pytest.mark.parametrize(
    ("rival", "corrected"), [("Do you freak tomorrow?", ["Are you free tomorrow?"]), ("Are you free tomorrow?", [])]
)
def test_only_a_rival_in_the_games_words_excuses_an_error(rival, corrected):
    nbest = [Hypothesis(rival, -1.0), Hypothesis("Do you free tomorrow?", -2.0)]
    assert [found.corrected for found in spoken_corrections(checker(), nbest)] == corrected


@pytest.mark.parametrize(
    "nbest", [[], [Hypothesis("I no can")], [Hypothesis("I no can", -20.0)], [Hypothesis("", 0.0)]]
)
def test_a_doubtful_recognition_is_not_blamed_on_the_learner(nbest):
    assert spoken_corrections(checker(), nbest) == []


@pytest.mark.parametrize(
    ("mend", "message"),
    [("a b", "must have the form"), ("< NOPE > => a", "neither a class"), ("< a > => $2", "one of the 1 terms")],
)
def test_a_bad_rule_is_refused_on_loading(tmp_path, mend, message):
    (tmp_path / "pack.toml").write_text('extends = "en"')
    (tmp_path / "feedback.toml").write_text(f'[[rules]]\nreason = "plural"\nmend = ["{mend}"]')
    with pytest.raises(InputError, match=rf"feedback.toml: \[\[rules\]\] number 1: .*{message}"):
        Checker(load_pack(tmp_path))


def test_an_overlong_text_is_refused():
    with pytest.raises(InputError, match="limit"):
        checker().check("a " * 10_001)
