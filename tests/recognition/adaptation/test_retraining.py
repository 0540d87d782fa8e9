import copy

import pytest
import torch

from dialogue_manager.language.normalising import normaliser
from recognition.adaptation.learner import Differentiable, Learner
from recognition.adaptation.recipe import LEAST_TAU, SAFE_DRIFT, Recipe
from recognition.adaptation.retraining import retrain
from recognition.adaptation.spelling import respelled


@pytest.mark.parametrize(
    ("transcript", "hypotheses", "expected"),
    [
        ("at seven thirty", ["At 7:13.", "At 7:30."], "At 7:30."),
        ("I AM FREE AT SIX", ["I am three at 6."], "I am free at 6."),
        ("no i can't on Friday", ["No, I camped on Monday."], "No, I can't on Friday."),
        ("so a hike", ["So hike it."], "So a hike."),
        ("Hello there.", [""], "Hello there."),
    ],
)
def test_a_transcript_takes_whispers_spelling_and_keeps_its_words(transcript, hypotheses, expected):
    assert respelled(transcript, hypotheses, normaliser("en")) == expected


def losses(model, recogniser, examples):
    learner = Learner(model, recogniser.vocabulary, Differentiable.on("cpu"))
    return learner.losses([clip for clip, _ in examples], [recogniser.vocabulary.encode(t) for _, t in examples])


def test_the_loss_is_minus_the_recognisers_score(stock_model, recogniser, spoken):
    scores = [next(recogniser.encode([clip])).score([[text]])[0][0] for text, clip in spoken.items()]
    found = losses(stock_model, recogniser, [(clip, text) for text, clip in spoken.items()])
    assert (-found).tolist() == pytest.approx(scores, abs=0.4)


def adapted(stock_model, examples, **options):
    model = copy.deepcopy(stock_model)
    run = retrain(model, len(examples), lambda numbers: [examples[n] for n in numbers], Recipe(**options), device="cpu")
    return model, run


def test_blending_weighs_the_retrained_weights_by_c_over_tau_plus_c(stock_model, recogniser, spoken):
    examples = [(spoken["No."], "Snow.")]
    retrained, _ = adapted(stock_model, examples, method="retrain", epochs=3, rate=1e-4, minutes=1e6)
    blended, run = adapted(stock_model, examples, method="blend", tau=3, epochs=3, rate=1e-4, minutes=1e6)
    assert (run.clips, run.steps, run.share) == (1, 3, 0.25)
    assert losses(retrained, recogniser, examples) < losses(stock_model, recogniser, examples) - 1
    old, new = stock_model.state_dict(), retrained.state_dict()
    for name, weight in blended.state_dict().items():
        assert torch.allclose(weight, 0.25 * new[name] + 0.75 * old[name], atol=2e-6)
    changed = {name for name in old if not torch.equal(old[name], new[name])}
    assert {"encoder.conv1.weight", "encoder.blocks.1.mlp_ln.bias"} <= changed
    assert not any(name.startswith(("decoder", "encoder.blocks.2")) for name in changed)


@pytest.mark.parametrize("clips", [1, 300, 1_000_000])
@pytest.mark.parametrize("drift", [0.0, 1e-4, 1e-2])
def test_however_long_the_run_the_default_blend_stays_near_the_old_weights(clips, drift):
    share = clips / (Recipe().trust(clips, drift) + clips)
    assert share * drift == pytest.approx(min(SAFE_DRIFT, drift * clips / (LEAST_TAU + clips)))


def test_complete_retraining_reaches_every_weight_and_stops_when_time_is_up(stock_model, spoken):
    model, run = adapted(stock_model, [(spoken["No."], "Snow.")], layers="all", tau=1, epochs=1e6, minutes=1e-9)
    assert run.steps == 1
    assert not any(map(torch.equal, model.parameters(), stock_model.parameters(), strict=True))
