import random
import re
import shutil
import subprocess

import jiwer
import pytest

from simulator import evaluate
from simulator.evaluation import scores
from simulator.evaluation.judging import aligned
from simulator.evaluation.printout import printout

FRIDAY = [{"act": "suggest", "slots": {"date": "2027-03-05"}}]
ASKED = "Are you free on Friday?"


@pytest.fixture
def garbled(write, spoken):
    """Sentences with random substitutions, deletions and insertions, and their figures."""
    rng, words = random.Random(3), [a + b for a in ("ba", "ku", "mi", "zo", "fe") for b in ("lat", "rin", "pos", "dug")]
    truths = [rng.sample(words, rng.randint(1, 9)) for _ in range(150)]

    def garble(word):
        return rng.choices([[word], [rng.choice(words)], [], [word, rng.choice(words)]], [24, 2, 1, 1])[0]

    pairs = [(" ".join(truth), " ".join(new for word in truth for new in garble(word))) for truth in truths]
    result = evaluate(write(*[[spoken(*pair)] for pair in pairs]), methods=["1-best"])
    return pairs, result.methods["1-best"]


def test_word_counts_agree_with_jiwer(garbled):
    pairs, ours = garbled
    theirs = jiwer.process_words(*map(list, zip(*pairs, strict=True)))
    assert ours.wer.count == theirs.substitutions + theirs.deletions + theirs.insertions > 50
    assert ours.wer.value == pytest.approx(theirs.wer)


@pytest.mark.skipif(not shutil.which("sctk"), reason="needs sclite, from the sctk package")
def test_counts_agree_with_sclite(garbled, tmp_path):
    pairs, ours = garbled
    for side, name in enumerate(("ref", "hyp")):
        (tmp_path / name).write_text("".join(f"{pair[side]} (a_{n})\n" for n, pair in enumerate(pairs)))
    command = ["sctk", "sclite", "-r", "ref", "trn", "-h", "hyp", "trn", "-i", "rm", "-o", "rsum", "stdout"]
    output = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True).stdout
    sentences, words, *_, errors, wrong = map(int, re.findall(r"\d+", re.search(r"\| Sum .*", output)[0]))
    assert (ours.ser.total, ours.ser.count, ours.wer.total, ours.wer.count) == (sentences, wrong, words, errors)


def test_a_ladder_counted_by_hand(write, spoken, model, last, plugins, monkeypatch):
    monkeypatch.setattr(scores, "WITHOUT_CONTEXT", f"{plugins}:OneBest")
    monkeypatch.setattr(scores, "WITH_CONTEXT", last)
    log = write(
        [spoken("a b", "a x", "a b"), spoken("c d", "c", "c d"), spoken("e", "e", "x y")],
        [spoken("f g", "x y", "f x"), spoken("At 3:30, OK?", "at three thirty okay"), spoken("h")],
        [{"speaker": "user", "text": "typed"}, {"speaker": "user", "nbest": [{"text": "no truth"}]}],
    )
    result = evaluate(log, model=model, methods=[f"{plugins}:OneBest", last])
    first, _, third, oracle = result.ladder.rungs
    assert [(rung.ser.count, rung.ser.total) for rung in (first, third, oracle)] == [(4, 6), (3, 6), (2, 6)]
    assert [rung.wer.count for rung in (first, third, oracle)] == [5, 4, 2]
    assert (third.fixed.count, third.fixed.total, third.broken.count, third.broken.total) == (2, 4, 1, 2)
    assert result.ladder.overall.sentence_errors.value == result.ladder.context.sentence_errors.value == 0.25
    assert "Context's own step: 25.0% fewer sentence errors" in printout(result)


@pytest.mark.parametrize(
    ("said", "heard", "acts", "errors"),
    [
        (ASKED, "are you free on friday", FRIDAY, (0, 0)),
        (ASKED, "Are you free on Thursday?", FRIDAY, (1, 0)),  # a slot
        ("Yes.", "No.", [{"act": "affirm"}], (1, 0)),  # an act
        (ASKED, "Are you free Friday?", FRIDAY, (0, 1)),
        (ASKED, ASKED, [{"act": "closing"}], (0, 0)),  # misread, but rightly heard
        (ASKED, "Are you free Friday?", [{"act": "closing"}], (0, 1)),  # the true words would be misread alike
        ("Are you free on Thursday?", ASKED, FRIDAY, (0, 1)),  # other words, yet the true meaning
    ],
)
def test_an_error_is_critical_if_the_words_changed_the_meaning(write, spoken, model, said, heard, acts, errors):
    found = evaluate(write([spoken(said, heard, acts=acts)]), model=model, methods=["1-best"]).methods["1-best"]
    assert (found.critical.count, found.non_critical.count) == errors


def test_without_a_grammar_a_lost_slot_value_is_critical(write, spoken):
    acts = [{"act": "inform", "slots": {"food": "Thai"}}]
    dialogue = [spoken("some thai food", "some tie food", acts=acts), spoken("some thai food", "thai food", acts=acts)]
    found = evaluate(write(dialogue, dialogue), folds=2, methods=["1-best"]).methods["1-best"]
    assert (found.critical.count, found.non_critical.count) == (2, 2)


def test_acts_slots_and_calibration_by_hand(write, spoken, model, last):
    hello = [{"act": "opening"}, *FRIDAY]
    log = write(
        [spoken(ASKED, ASKED, acts=FRIDAY)],
        [spoken(ASKED, "Are you free on Monday?", acts=FRIDAY)],
        [spoken(f"Hello! {ASKED}", ASKED, acts=hello)],
        [spoken("No.", "No.", acts=[{"act": "reject"}])],
    )
    result = evaluate(log, model=model, methods=[last], details=True)
    found = result.methods[last]
    assert (found.acts.accuracy.count, found.acts.clusters.count, found.acts.accuracy.total) == (3, 4, 5)
    assert (found.slot_accuracy.count, found.slot_accuracy.total) == (2, 3)
    assert found.meaning_accuracy.value == 0.25
    assert result.calibration[last].error == pytest.approx(0.75 - 0.25)
    assert "1-best" not in result.calibration
    assert result.acts.confusions[last]["acts"] == {
        "suggest": {"suggest": 3},
        "opening": {"(none)": 1},
        "reject": {"negate": 1},
    }


def test_acts_are_aligned_with_the_fewest_edits():
    assert aligned(["a", "b", "c"], ["b", "c", "d"]) == [("a", None), ("b", "b"), ("c", "c"), (None, "d")]


def test_only_the_labelled_condition_is_told_the_truth(write, model, plugins):
    bye = {"speaker": "user", "text": "Goodbye.", "acts": [{"act": "closing"}]}
    found = evaluate(write([bye] * 4), model=model, methods=[f"{plugins}:Echo"]).methods[f"{plugins}:Echo"]
    assert (found.acts.accuracy.count, found.acts_with_true_history.accuracy.count) == (0, 3)


def test_groups_add_up(write, spoken, model):
    log = write(
        [spoken("a", "b", voice="en+x", snr=9.9, unseen=True), spoken("a", "a", voice="en-GB+x", snr=10, wordings=[])],
        [spoken("a", "a", voice="en+y", snr=14, wordings=[], off_policy=True)],
    )
    by = evaluate(log, model=model, methods=["1-best"]).by
    assert {field: {g.value: (g.methods["1-best"].ser.count, g.turns) for g in by[field]} for field in by} == {
        "wording": {"seen": (0, 2), "unseen": (1, 1)},
        "policy": {"off policy": (0, 1), "on policy": (0, 1)},
        "snr": {5: (1, 1), 10: (0, 2)},
        "voice": {"x": (1, 2), "y": (0, 1)},
    }


def test_what_cannot_be_computed_is_not_zero(write, model):
    bare = [{"speaker": "user", "text": "On Friday.", "nbest": [{"text": "On Monday."}]}]
    result = evaluate(write(bare), model=model, methods=["belief"])
    found = result.methods["belief"]
    assert found.ser.value == 1
    assert found.critical is found.acts is found.slot_accuracy is found.broken is result.ladder.rungs[3].ser is None
    assert not result.calibration
    assert " 0.0%" not in printout(result, details=True)
