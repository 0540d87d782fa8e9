import datetime
from itertools import product
from random import Random

import numpy as np
import pytest

import simulator
from dialogue_manager.acts import ACTS, Act
from dialogue_manager.context.corpus import Corpus
from dialogue_manager.context.model import Model, Unsupported
from dialogue_manager.context.plan.cases import Cases, chance, unpunctuated
from dialogue_manager.context.plan.genetic import Formula
from dialogue_manager.context.plan.neural import ActNet, Net
from dialogue_manager.context.plan.operators import ASIDES, chains
from dialogue_manager.context.plan.processor import COLUMNS, MAX_CHOICES, SCORES, Processor
from dialogue_manager.context.plan.tree import MAX_THREADS
from dialogue_manager.context.plan.trust import Trust
from dialogue_manager.context.readers import GrammarReader
from dialogue_manager.language.pack import load_pack
from dialogue_manager.language.parser import Parser
from dialogue_manager.reading import Reading, Segment

TODAY = datetime.date(2027, 3, 1)
TUESDAY, FRIDAY = "2027-03-02", "2027-03-05"
COMBINERS = (Formula, Net, Trust, ActNet)


def act(name, **slots):
    return Act(name, slots)


@pytest.fixture(scope="module")
def parser():
    return Parser(load_pack("en"))


@pytest.fixture
def after(parser):
    """A processor that has followed some turns, of speakers a and b by turns."""

    def follow(*turns):
        reader = GrammarReader(parser, TODAY)
        processor = Processor(reader)
        for number, acts in enumerate(turns):
            processor.advance("ab"[number % 2], acts)
            reader.record("ab"[number % 2], acts)
        return processor

    return follow


def scores(processor, speaker, *acts):
    return processor.scores(speaker, Reading(tuple(Segment("", "", (each,)) for each in acts)))


def test_an_acceptance_is_inferred_as_a_response_to_a_proposal(after):
    tree = after([act("suggest", date=FRIDAY)], [act("accept")]).tree
    assert [node.action for node in tree.frontier()] == ["response", "proposal", "negotiation", "dialogue"]
    assert not tree.threads


def test_every_act_but_garbage_has_a_chain_or_is_an_aside():
    assert [name for name in ACTS if not chains(name) and name not in ASIDES] == ["garbage"]


def test_an_earlier_proposal_stays_open_off_the_frontier(after):
    processor = after([act("suggest", date=TUESDAY), act("suggest", date=FRIDAY)])
    latest, earlier, neither = (scores(processor, "b", act("accept", date=d)) for d in (FRIDAY, TUESDAY, "2027-03-03"))
    assert (latest.flag, earlier.flag, neither.flag) == (0, 1, 1)
    assert latest.focusing < earlier.focusing < neither.focusing == 1


def test_no_one_accepts_their_own_proposal(after):
    assert scores(after([act("suggest", date=FRIDAY)]), "a", act("accept"))[:2] == (1, 1)


def test_leaving_a_question_unanswered_is_further_up_the_frontier(after):
    processor = after([act("request-information", topic="likes", activity="golf")])
    answer, evasion = scores(processor, "b", act("affirm")), scores(processor, "b", act("suggest", date=FRIDAY))
    assert answer.flag == evasion.flag == 0
    assert answer.focusing < evasion.focusing < 1


def test_the_focus_returns_to_a_proposal_as_a_repair_corrected_it(after):
    corrected = [act("negate"), act("clarification", date=FRIDAY)]
    processor = after([act("suggest", date=TUESDAY)], [act("confirm", date=TUESDAY)], corrected)
    assert processor.tree.threads == (processor.tree.focus,)
    assert scores(processor, "b", act("accept", date=FRIDAY)).flag == 0
    assert scores(processor, "b", act("accept", date=TUESDAY)).flag == 1


def test_a_turn_met_with_pardon_is_taken_back(after):
    offer = [act("suggest", date=FRIDAY)]
    assert after(offer, [act("accept")], [act("request-clarification")]).tree == after(offer).tree


@pytest.mark.parametrize(
    ("slots", "penalty"),
    [
        ({"date": FRIDAY, "time": "16:00"}, 0),
        ({"date": FRIDAY, "time": "15:00"}, 1),  # b is busy
        ({"date": TUESDAY}, 1),  # b has rejected it
        ({"date": "2027-02-26"}, 1),  # before the dialogue
        ({"date": FRIDAY, "time": "04:00"}, 1),
        ({"date": "2027-06-01"}, 0.5),
    ],
)
def test_possible_time_checks_the_calendar_and_the_date_of_the_dialogue(after, slots, penalty):
    busy = act("state-constraint", date=FRIDAY, time="14:00", end_time="16:00")
    processor = after([act("suggest", date=TUESDAY)], [act("reject", date=TUESDAY), busy])
    found = scores(processor, "a", Act("suggest", slots))
    assert (found.flag, found.graded) == (0, penalty)


def test_any_row_of_acts_keeps_the_tree_small_and_the_scores_in_range(after):
    rng, processor = Random(0), after()
    for _ in range(2_000):
        speaker = rng.choice("ab")
        each = Act(rng.choice(ACTS), rng.choice([{}, {"date": FRIDAY}, {"topic": "plans"}, {"time": "10:00"}]))
        flag, focusing, graded = scores(processor, speaker, each)
        assert flag in (0, 1) and 0 <= focusing <= 1 and graded >= 0
        processor.advance(speaker, [each])
        assert len(processor.tree.threads) <= MAX_THREADS and len(processor.tree.frontier()) <= 6


def test_a_long_turn_has_few_choices_and_the_parsers_comes_first(after, parser):
    readings = GrammarReader(parser, TODAY).read("okay. maybe friday? " * 40)
    choices = after().choices("a", readings)
    assert 1 < len(choices) <= MAX_CHOICES and choices[0].meaning == readings[0].acts


def test_context_does_not_explain_garbage_away(after):
    readings = [Reading((Segment("", "", (act("garbage"), act("suggest", date=FRIDAY))),))]
    assert [choice.meaning for choice in after().choices("a", readings)] == [[act("garbage")]]


def test_chance_agrees_with_counting():
    yes, no, bye = act("affirm"), act("negate"), act("closing")
    rows = [[(yes, no), (bye, yes, no)], [(yes,), (), (bye,)], [(bye,)]]
    shares = [np.mean([each == (yes, bye) for each in product(*filter(None, row))]) for row in rows]
    readings = [Reading(tuple(Segment("", "", acts) for acts in row)) for row in rows]
    assert chance(readings, [yes, bye]) == pytest.approx(np.mean(shares))


def test_only_the_marks_between_words_are_stripped():
    assert unpunctuated("¿Sí? No, I can't at 3:30.") == "Sí No I can't at 3:30"


def test_the_printed_formula_is_the_one_that_picks():
    formula = Formula(("-", "*", "+", "flag", "2", "graded", "min", "parser", "-", "focusing", "0.5"))
    assert str(formula) == "((flag + 2) * graded) - min(parser, focusing - 0.5)"
    tables = np.random.default_rng(0).random((50, 4, 7))
    values = [[eval(str(formula), dict(zip(SCORES, row, strict=False))) for row in each] for each in tables]
    assert formula.pick(tables).tolist() == np.argmin(values, axis=1).tolist()


@pytest.mark.parametrize("kind", COMBINERS)
def test_a_combiner_learns_when_to_believe_which_score(kind):
    """The discourse is right where the preference is high, and the parser elsewhere; either alone gets half."""
    rng = np.random.default_rng(0)
    tables = np.zeros((600, 2, len(COLUMNS)), np.float32)
    tables[:, 1, [0, 2]], tables[:, 0, 4] = 1, 1
    tables[:, :, 1] = rng.choice([1, 3], (600, 1))
    right = (tables[:, :, 1] > 2) == [False, True]
    cases = Cases(tables, right, np.arange(600), np.ones(600, bool), np.full(600, 0.5))
    assert cases.hits(kind.train(None, Model(parts=[cases])).pick(tables)).all()


def test_only_the_net_that_knows_the_acts_tells_apart_choices_that_score_alike():
    tables = np.zeros((200, 2, len(COLUMNS)), np.float32)
    right = np.eye(2, dtype=bool)[np.arange(200) % 2]
    tables[..., COLUMNS.index("accept")] = right
    cases = Cases(tables, right, np.arange(200), np.ones(200, bool), np.full(200, 0.5))
    assert [cases.hits(kind.train(None, Model(parts=[cases])).pick(tables)).mean() for kind in (Net, ActNet)] == [
        0.5,
        1,
    ]


@pytest.mark.parametrize("kind", COMBINERS)
def test_other_domains_are_unsupported(kind):
    with pytest.raises(Unsupported, match="scheduling"):
        Model(Corpus([], []))[kind]


def test_combiners_are_saved_shown_and_evaluated(tmp_path):
    methods = [kind.name for kind in COMBINERS]
    simulator.simulate(200, tmp_path / "train", seed=1)
    simulator.simulate(15, tmp_path / "other", seed=2)
    model = simulator.train(tmp_path / "train", tmp_path / "model", methods=methods)
    assert [simulator.show(tmp_path / "model", name) for name in methods] == [str(model[kind]) for kind in COMBINERS]
    result = simulator.evaluate(tmp_path / "other", model=tmp_path / "model", methods=methods)
    rows = result.ambiguity.methods
    assert rows["random"].all_turns.value < rows["parser alone"].all_turns.value < rows["plan-net"].all_turns.value
    assert rows["random"].training.value < rows["parser alone"].training.value < rows["plan-net"].training.value
    assert all(result.methods[name].acts.accuracy.value > 0.95 for name in methods)
