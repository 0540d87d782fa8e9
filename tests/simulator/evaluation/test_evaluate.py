import json
import subprocess
import sys
from random import Random

import msgspec
import pytest
from typer.testing import CliRunner

import simulator
from dialogue_manager.acts import Act
from dialogue_manager.context.ngrams import ActNgrams
from dialogue_manager.language.parser import Parser
from dialogue_manager.log import Dialogue, Outcome, Turn
from simulator import InputError, Log, Model, evaluate
from simulator.cli.main import app
from simulator.corpus.settings import Settings
from simulator.evaluation import closed_loop, folds, panel
from simulator.evaluation.cumulative_error import disturb
from simulator.evaluation.printout import printout
from simulator.models import pack_of
from simulator.training import corpus_of


def typed(text, act, **fields):
    return {"speaker": "user", "text": text, "acts": [{"act": act}], **fields}


def test_a_typed_log_gets_acts_and_no_ladder_and_overlap_is_reported(corpus, model):
    result = evaluate(corpus, model=model)
    assert result.ladder is None and result.methods["belief"].ser is None
    assert result.methods["belief"].acts.accuracy.value > 0.8
    assert "lcs" in result.unavailable and "lcs" not in result.methods
    assert result.overlap.dialogues == 10
    assert "Training and test data overlap: 10 of these 10" in printout(result)


def test_figures_do_not_depend_on_batches_or_on_the_other_methods(corpus, model, monkeypatch):
    together = evaluate(corpus, model=model, methods=["belief", "jumping"])
    monkeypatch.setattr(panel, "TURNS_AT_ONCE", 1)
    alone = evaluate(corpus, model=model, methods=["jumping"])
    assert alone.methods["jumping"] == together.methods["jumping"]
    loaded = Model.load(model)
    scripts = corpus_of(list(Log(corpus)), pack_of(Log(corpus))).scripts
    assert alone.acts.perplexity["act bigram"] == pytest.approx(loaded[ActNgrams].perplexity(scripts, 2))


def test_it_scores_what_decode_writes(corpus, model):
    lines = simulator.decoded(corpus, model=model, method="tree-fsm")
    turns = [turn for line in lines for turn in line["turns"] if turn["speaker"] == "user"]
    found = evaluate(corpus, model=model, methods=["tree-fsm"]).methods["tree-fsm"].meaning_accuracy
    assert (found.count, found.total) == (sum(turn["heard_acts"] == turn["acts"] for turn in turns), len(turns))


def test_methods_share_their_parses(write, spoken, model, monkeypatch):
    parsed, parse = [], Parser.parse
    monkeypatch.setattr(Parser, "parse", lambda self, text, focus: parsed.append(text) or parse(self, text, focus))
    log = write([spoken("Yes.", "No.", "Yes.", acts=[{"act": "affirm"}])])
    evaluate(log, model=model, methods=["jumping", "strict", "belief"], details=True)
    assert sorted(parsed) == ["No.", "Yes."]


def test_folds_never_train_on_their_own_group(write):
    """Each caller has an act of their own, which only a leak could teach."""
    log = write(*[{"caller": who, "turns": [typed(who, who)]} for who in ("ann", "bob") for _ in range(2)])
    leaking, grouped = (evaluate(log, folds=2, group_by=field, methods=["1-best"]) for field in (None, "caller"))
    assert (leaking.methods["1-best"].acts.accuracy.value, leaking.overlap.dialogues) == (1, 4)
    assert (grouped.methods["1-best"].acts.accuracy.value, grouped.overlap.dialogues) == (0, 0)


def test_dialogues_that_share_a_voice_share_a_fold(write):
    voices = [["en+a"], ["en+b"], ["en-GB+a", "en+c"], ["en+c"], ["en+d"]]
    lines = list(Log(write(*[[typed("hi", "x", voice=voice) for voice in each] for each in voices])).lines())
    assert folds.deal(lines, 2, "voice")[0] == [[0, 2, 3], [1, 4]]
    assert folds.deal(lines, "dialogue", None)[0] == [[0], [1], [2], [3], [4]]
    with pytest.raises(InputError, match="4 folds need as many groups that share no 'voice', and the log has 3"):
        folds.deal(lines, 4, "voice")
    with pytest.raises(InputError, match=r"line 1: .* 'caller'"):
        folds.deal(lines, 2, "caller")


def test_the_built_in_model_is_not_applied_unasked_to_another_domain(write, spoken, model):
    foreign = write([spoken("cheap food", "cheap foot", acts=[{"act": "inform"}])])
    with pytest.raises(InputError, match=r"'inform' is not a scheduling act.*--model builtin"):
        evaluate(foreign)
    assert evaluate(foreign, methods=["1-best"]).model == "none"
    asked = evaluate(foreign, model=model, methods=["jumping"]).methods["jumping"]
    assert asked.ser.value == 1 and asked.acts is asked.critical is None
    texts = ["I want a cheap restaurant", "yes", "what is the address", "thank you goodbye"]
    with pytest.raises(InputError, match="none of its first 4 turns"):
        evaluate(write([spoken(text, text) for text in texts]))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"methods": ["nonsense"]}, "no method 'nonsense'"),
        ({"methods": ["lcs"]}, "the method lcs cannot be used"),
        ({"group_by": "voice"}, "give --folds too"),
        ({"folds": 2}, "neither --model"),
        ({"folds": "1", "model": None}, "folds must be"),
        ({"closed_loop": 0}, "at least 1"),
        ({"closed_loop": 5}, "through speech"),
    ],
)
def test_bad_options_leave_no_file(corpus, model, tmp_path, options, message):
    with pytest.raises(InputError, match=message):
        evaluate(corpus, **{"model": model, "csv": tmp_path / "out.csv", "report": tmp_path / "out.html"} | options)
    assert not list(tmp_path.iterdir())


def test_inputs_are_not_overwritten_and_an_unscorable_log_is_refused(write, model):
    log = write([{"speaker": "user", "text": "Hello."}])
    for options in {"csv": log}, {"report": model}:
        with pytest.raises(InputError, match="is also an input"):
            evaluate(log, model=model, **options)
    with pytest.raises(InputError, match="has nothing to score"):
        evaluate(log, model=model)


def test_disturbances_come_at_their_rate_and_are_nested():
    turns = [Turn(speaker, f"{speaker} {n}", [Act("a")]) for n in range(3000) for speaker in ("system", "user")]
    dialogue, donors = Dialogue(id=1, turns=turns), [Turn("user", "stray", [Act("b")])]
    none, some, more = (disturb(dialogue, rate, donors, Random(1)).turns for rate in (0, 0.1, 0.3))
    lost = [{turn.text for turn in turns} - {turn.text for turn in each} for each in (some, more)]
    assert none == turns and lost[0] < lost[1] and all(text.startswith("user") for text in lost[1])
    counts = len(lost[1]), sum(turn.text == "stray" for turn in more), sum(turn.acts is None for turn in more)
    assert counts == pytest.approx((300, 300, 300), rel=0.15)


def test_cumulative_error_hurts_a_method_that_trusts_history(write):
    cycle = [typed(f"word{n % 3}", f"act{n % 3}") for n in range(30)]
    log = write(*[cycle] * 4)
    trained = simulator.train(log, methods=["history", "belief"])
    result = evaluate(log, model=trained, methods=["history"], cumulative_error=True)
    calm, *_, worst = result.cumulative_error.methods["history"]
    assert calm.own_history == result.methods["history"].acts.accuracy and calm.own_history.value == 1
    assert worst.own_history.value < worst.true_history.value < 1
    assert worst.against_belief.high < 0
    assert result.cumulative_error.methods["1-best"][-1].own_history.value == 1
    assert "points above belief" in printout(result)


def test_closed_loop_outcomes_are_counted_and_paired():
    def played(*outcomes):
        return [closed_loop.measures(Dialogue(id=0, turns=[], outcome=Outcome(*each, {}))) for each in outcomes]

    before = played(("wrong", True), ("none", True), ("none", False), ("agreed", True))
    after = played(("agreed", True), ("none", True), ("none", False), ("agreed", True))
    found = closed_loop.compared({"1-best": before, "context": after}).methods
    assert [found["1-best"][name].mean.count for name in ("success", "wrong", "missed")] == [2, 1, 1]
    assert found["context"]["success"].differences["1-best"].value == 0.25
    assert found["context"]["missed"].differences["1-best"].high == 0


def test_the_closed_loop_gives_each_listener_the_same_personas(model, plugins):
    methods = ["1-best", f"{plugins}:OneBest", f"{plugins}:Echo"]
    found = closed_loop.closed_loop(Settings(parse=True), Model.load(model), methods, 3, lambda _: None).methods
    same = found[methods[1]]["turns"].differences["1-best"]
    assert (same.low, same.high) == (0, 0)
    assert found[methods[2]]["success"].mean.value < found["1-best"]["success"].mean.value


def test_the_command_prints_the_same_record_as_json(corpus, model):
    run = CliRunner().invoke(app, ["evaluate", str(corpus), "--model", str(model), "--method", "Jumping", "--json"])
    assert json.loads(run.stdout) == json.loads(msgspec.json.encode(evaluate(corpus, model=model, methods=["jumping"])))


def test_a_log_without_audio_needs_no_torch(corpus, model):
    code = f"import sys, simulator; simulator.evaluate({str(corpus)!r}, model={str(model)!r}, methods=['jumping']); "
    subprocess.run([sys.executable, "-c", code + "sys.exit('torch' in sys.modules)"], check=True)


def test_show_prints_readable_parts(model):
    assert simulator.show(model, "FSM").startswith("digraph")
    assert " -> " in CliRunner().invoke(app, ["show", str(model), "sct"]).stdout
    with pytest.raises(InputError, match="has no context-rules part"):
        simulator.show(model, "lcs")
    with pytest.raises(InputError, match="choose one of lcs"):
        simulator.show(model, "weights")


def test_slots_are_scored_in_any_domain_whose_log_has_them(write):
    def order(food, said=None):
        return [typed(said or f"I want {food} food", "inform") | {"acts": [{"act": "inform", "slots": {"food": food}}]}]

    trained = simulator.train(write(*map(order, ["thai", "greek"] * 3)), methods=["words"])
    log = write(order("thai"), order("greek"), order("greek", "I want thai food"))
    found = evaluate(log, model=trained, methods=["words"]).methods["words"].slot_accuracy
    assert (found.count, found.total) == (2, 3)


def test_without_acts_the_printout_has_no_empty_column_and_says_why_methods_are_missing(write, spoken):
    shown = []
    log = write(*[[spoken("cheap food", "cheap foot", "cheap food")]] * 2)
    text = " ".join(printout(evaluate(log, folds=2, progress=lambda *counts: shown.append(counts))).split())
    assert "n/a" not in text and "Critical" not in text and "Slots" not in text
    assert "belief: no turn of the logs has both text and acts" in text
    assert shown == [(0, 2), (1, 2), (2, 2)]


@pytest.mark.parametrize(("name", "doubted"), [("Agent", True), ("System", False)])
def test_a_system_under_another_name_is_pointed_out(write, spoken, name, doubted, caplog):
    log = write([{"speaker": name, "text": "Are you free on Friday?"}, spoken("Yes.", "Yes.")])
    notes = evaluate(log, methods=["1-best"]).notes
    list(simulator.decoded(log, method="1-best"))
    assert ["turns of 'Agent'" in text for text in (" ".join(notes), caplog.text)] == [doubted] * 2


@pytest.mark.parametrize("role", ["system_agent", "user_agent", "voice", "recogniser"])
def test_the_closed_loop_runs_no_code_that_a_corpus_names(tmp_path, role):
    folder = simulator.simulate(1, tmp_path / "corpus").folder
    description = json.loads((folder / "corpus.json").read_text())
    description["settings"] |= {"channel": "speech", role: "theirs.py:Theirs"}
    (folder / "corpus.json").write_text(json.dumps(description))
    with pytest.raises(InputError, match=r"names the class 'theirs\.py:Theirs'"):
        evaluate(folder, closed_loop=1)
