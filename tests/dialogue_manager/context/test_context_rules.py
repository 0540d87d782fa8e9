"""The turn patterns and learning classifier system of Wu and Seneff."""

import itertools
import random
from collections import Counter

import pytest

from dialogue_manager.acts import Act
from dialogue_manager.context.corpus import Corpus, Utterance
from dialogue_manager.context.decoder import Candidate
from dialogue_manager.context.lcs import ContextRules, Lcs, RichContextRules, RichLcs
from dialogue_manager.context.lcs_evolution import Genetics, Settings, combine, evolve, mutate
from dialogue_manager.context.lcs_rules import RelativeRuleSet, Rule, RuleSet, extract
from dialogue_manager.context.model import Model
from dialogue_manager.context.patterns import abnormal_patterns, count_patterns
from dialogue_manager.context.turn_types import type_of_turn
from dialogue_manager.reading import Reading, Segment

QUICK = Settings(runs=2, generations=500)


def genome(text):
    return tuple(None if symbol == "#" else symbol for symbol in text[:-2]), text[-1]


def rule(text, score):
    return Rule(*genome(text), score)


def letters(*dialogues):
    """Scripts with one letter for each turn, and a dot for a turn without acts."""
    return [[Utterance("A", n, Segment("", ""), Act(a)) for n, a in enumerate(d) if a != "."] for d in dialogues]


def clause(acts, sentence_type="state", pronoun=None, tense=None, **slots):
    return Segment("", "", tuple(Act(act, slots) for act in acts.split()), sentence_type, pronoun, tense)


def scheduling_model(*dialogues):
    scripts = [[Utterance("AB"[n % 2], n, s, s.acts[0]) for n, turn in enumerate(d) for s in turn] for d in dialogues]
    corpus = Corpus([], scripts * 10, scheduling=True)
    return Model(corpus, [part.train(corpus, Model(), QUICK) for part in (ContextRules, RichContextRules)])


def decided(decoder, history, *hypotheses):
    for turn in history:
        decoder.advance("A", turn, [segment.acts[0] for segment in turn], known=True)
    return decoder.decide("B", [Candidate("", -n, (Reading(tuple(h)),)) for n, h in enumerate(hypotheses)])


def test_the_papers_vdva_dialogue():
    ask, no = clause("request-information", "query-if"), clause("negate", "fragment")
    turns = [[ask], [no, clause("information")], [ask], [clause("affirm"), clause("information")]]
    assert "".join(type_of_turn([(s, s.acts[0]) for s in turn], True)[0] for turn in turns) == "VDVA"


def test_abnormal_patterns_by_their_shortest_abnormal_part():
    """As in section 4: QQV is abnormal because QQ is, and SAQ although SA and AQ are not."""
    true, heard = (
        sum((count_patterns(script, scheduling=False) for script in scripts), Counter())
        for scripts in (letters("SAS", "VAQV"), letters("QQV", "SAQ", "SAQ", "V.V", "SAS"))
    )
    two, three, four = abnormal_patterns(true, heard)
    assert [(p.types, p.count) for p in two.patterns] == [(("Q", "Q"), 1)]
    assert [("".join(p.types), p.count, "".join(p.shortest)) for p in three.patterns] == [
        ("SAQ", 2, "SAQ"),
        ("QQV", 1, "QQ"),
    ]
    assert (three.abnormal, three.by_shortest, four.abnormal) == (2, {1: 0, 2: 1, 3: 1}, 0)


def test_the_papers_combination_and_mutations():
    genetics = Genetics({genome("VDSQ:A"): 1})

    def coded(text):
        return genetics.genome(*genome(text))

    assert combine(coded("VS##:S"), genetics.cares(coded("VS##:S")), coded("#DSQ:A")) == coded("VSSQ:S")
    assert mutate(coded("VD#V:S"), genetics.fields[3], coded("####:A")) == coded("VD##:S")
    assert mutate(coded("VD#V:S"), genetics.fields[2], coded("SSSS:A")) == coded("VDSV:S")


def test_a_rule_scores_one_for_each_turn_it_matches():
    genetics = Genetics({genome("VDVA:V"): 21, genome("VAVA:V"): 2, genome("VDVA:S"): 5})
    for text, score in ("VDVA:V", 21), ("V#VA:V", 23), ("VAVA:S", 0):
        assert genetics.rule(genetics.genome(*genome(text))) == rule(text, score)


def test_rules_evolve_over_more_symbols_than_a_machine_word_holds():
    rare = [(tuple(f"{n}.{place}" for place in range(5)), f"{n}") for n in range(1000)]
    assert evolve([(tuple("VDVAV"), "S")] * 2000 + rare, QUICK)[0] == rule("VDVAV:S", 2000)


def test_the_papers_extraction():
    rules = [rule("####:S", 90), rule("##Q#:S", 7), rule("##QC:S", 7), rule("##Q#:A", 7), rule("###C:S", 9)]
    assert extract(rules * 2, 300) == [rule("###C:S", 9), rule("##Q#:A", 7), rule("##QC:S", 7)]
    assert extract(rules, 1) == [rule("###C:S", 9)]


def test_the_papers_most_specific_match():
    rules = RuleSet(tuple("4321"), [rule("#Q##:A", 30), rule("#Q#A:A", 12), rule("#QS#:A", 9), rule("#Q##:D", 5)])
    assert rules.confidences(tuple("SQVA")) == {"A": 12, "D": 5}
    assert rules.confidences(tuple("SQSA")) == {"A": 21, "D": 5}
    assert rules.confidences(tuple("SQVV")) == {"A": 30, "D": 5}
    assert str(rules).splitlines()[:2] == ["4 3 2 1 : result, score", "# Q # # : A, 30"]


@pytest.mark.parametrize("seed", range(4))
def test_evolution_finds_the_rules_that_exhaustive_search_does(seed):
    rng = random.Random(seed)
    successors = {symbol: rng.choices("SVAD", k=3) for symbol in "SVAD"}
    turns = ["S"]
    for _ in range(150):
        turns.append(rng.choice(successors[turns[-1]]) if rng.random() < 0.9 else rng.choice("SVAD"))
    examples = [(tuple(turns[n : n + 4]), turns[n + 4]) for n in range(len(turns) - 4)]

    best = {}  # of rules that match the same turns, the most specific
    for *condition, result in itertools.product(*[[None, *"SVAD"]] * 4, "SVAD"):
        matched = frozenset(
            (context, r)
            for context, r in examples
            if r == result and all(want in (None, have) for want, have in zip(condition, context, strict=True))
        )
        if matched and any(condition):
            found = Rule(tuple(condition), result, sum(example in matched for example in examples))
            best[matched] = min(best.get(matched, found), found, key=lambda rule: rule.condition.count(None))

    evolved = evolve(examples, Settings(runs=3, generations=2000, rules=40, seed=seed))
    assert set(evolved) <= set(best.values())
    assert [rule.score for rule in evolved] == sorted((rule.score for rule in best.values()), reverse=True)[:40]
    assert evolve(examples, Settings(runs=3, generations=0, rules=40, seed=seed)) != evolved


def test_training_with_the_papers_settings_repeats_and_survives_saving(tmp_path):
    corpus = Corpus([], letters("VDVAV", "V.VAS", "S"))
    model = Model(corpus)
    rules = model[ContextRules]
    model.save(tmp_path / "model")
    assert Model.load(tmp_path / "model")[ContextRules] == rules == Model(corpus)[ContextRules]
    assert "V D V A : V, 1" in str(rules)


@pytest.mark.parametrize("method", [Lcs, RichLcs])
def test_a_question_is_expected_to_get_its_answer(method):
    """Section 6: "I do like swimming" was heard as "Do you like go swimming?"."""
    ask, tell = [clause("request-information", "query-if")], [clause("information")]
    model = scheduling_model([ask, tell])
    assert decided(method(model), [ask], [], ask, tell, tell).candidate == 2
    decision = decided(method(model), [ask], [clause(""), clause("accept information suggest")])
    assert decision.acts == (None, "information")
    assert 0.5 < decision.confidence <= 1
    assert decided(method(model), [ask], [clause("")], []).acts == (None,)


def test_rich_rules_tell_baseball_from_basketball():
    def ask(activity):
        return [clause("request-information", "query-if", activity=activity)]

    def yes(activity):
        return [clause("affirm"), clause("information", activity=activity)]

    model = scheduling_model([ask("tennis"), yes("tennis")], [ask("chess"), yes("chess"), ask("golf"), yes("golf")])
    assert decided(Lcs(model), [ask("baseball")], yes("basketball"), yes("baseball")).candidate == 0
    assert decided(RichLcs(model), [ask("baseball")], yes("basketball"), yes("baseball")).candidate == 1


@pytest.mark.parametrize("wrong", [{"pronoun": "you", "tense": "past"}, {"pronoun": "i", "tense": "future"}])
def test_rich_rules_follow_pronoun_and_tense(wrong):
    def exchange(tense):
        return [clause("request-information", "query-wh", "you", tense)], [clause("information", "state", "i", tense)]

    model = scheduling_model(exchange("past"), exchange("future"))
    question, answer = exchange("past")
    assert decided(RichLcs(model), [question], [clause("information", **wrong)], answer).candidate == 1


def test_rich_rules_see_the_question_after_a_statement():
    plan, invite = clause("information"), clause("suggest", "query-if")
    model = scheduling_model([[plan, invite], [clause("accept")]], *[[[plan], [clause("acknowledge")]]] * 2)
    okay = [clause("acknowledge accept")]
    assert decided(Lcs(model), [[plan, invite]], okay).acts == ("acknowledge",)
    assert decided(RichLcs(model), [[plan, invite]], okay).acts == ("accept",)
    assert "State+Verify" in str(model[RichContextRules])


def test_relative_confidence_by_hand():
    contexts = Counter({tuple("QV"): 10, tuple("QS"): 30, tuple("SS"): 60})
    rules = RelativeRuleSet.of(("2", "1"), [rule("Q#:S", 32), rule("QV:A", 8)], contexts)
    assert [rules.share(tuple("QV"), result) for result in "SAD"] == [32 / 40, 8 / 10, 8 / 200]


def test_rich_rules_survive_saving(tmp_path):
    model = scheduling_model([[clause("suggest", "query-if", "you", date="1")], [clause("accept", date="1")]])
    model.save(tmp_path / "model")
    assert Model.load(tmp_path / "model")[RichContextRules] == model[RichContextRules]
