"""A second hearing against the stock model, and what a listener brings to it."""

import datetime

import numpy as np
import pytest
import torch
import whisper

from dialogue_manager.acts import Act
from dialogue_manager.language.normalising import normalise
from dialogue_manager.language.pack import load_pack
from recognition.audio import SAMPLE_RATE
from recognition.listening import Request, listen
from recognition.priming import Primer, Recall
from recognition.whisper_recogniser import PAUSE, WhisperRecogniser
from simulator.models import Listeners, load_model

QUESTION = "Are you free on Friday?"
SENTENCES = [QUESTION, "Are you three on Friday?", "No.", ""]


def seconds(length):
    return np.zeros(int(length * SAMPLE_RATE), np.float32)


def stock_scores(model, clip, primer):
    """By a plain forward pass, with the tokens laid out as `whisper.decode` lays out a prompt and a prefix."""
    options = whisper.DecodingOptions(
        prompt=primer.prompt, prefix=" ".join(words for _, words in primer.examples), without_timestamps=True
    )
    task = whisper.decoding.DecodingTask(model, options)
    audio = np.concatenate([*[part for example, _ in primer.examples for part in (example, PAUSE)], clip])
    features = model.encoder(whisper.log_mel_spectrogram(whisper.pad_or_trim(audio))[None])
    for text in SENTENCES:
        tokens = [*task.initial_tokens, *(task.tokenizer.encode(" " + text) if text else []), task.tokenizer.eot]
        logs = model.decoder(torch.tensor([tokens[:-1]]), features)[0].log_softmax(-1)
        yield sum(logs[i - 1, tokens[i]].item() for i in range(len(task.initial_tokens), len(tokens)))


def test_primed_scores_are_the_stock_models_whatever_else_is_in_the_batch(spoken, stock_model):
    clip = spoken[QUESTION]
    primers = [Primer("Shall we play tennis? Yes, let's.", [(spoken["No."], "No.")]), Primer("Hello."), Primer()]
    (batch,) = WhisperRecogniser("tiny.en", exact=True).encode([clip] * 3, primers)
    for index, scores in zip(batch.indices, batch.score([SENTENCES] * 3), strict=True):
        assert scores == pytest.approx(list(stock_scores(stock_model, clip, primers[index])), abs=0.005)


def test_a_primed_search_gives_only_the_new_clips_words(recogniser, spoken):
    examples = [(clip, text) for text, clip in spoken.items() if text != QUESTION]
    (batch,) = recogniser.encode([spoken[QUESTION]], [Primer("Hello there!", examples)])
    assert normalise(batch.search()[0][0].text) == normalise(QUESTION)


def test_a_primer_too_long_for_the_window_is_cut(recogniser, spoken):
    primer = Primer("so " * 1_000, [(seconds(29), "la " * 1_000)])
    (batch,) = recogniser.encode([spoken[QUESTION]], [primer])
    assert batch.score([[QUESTION]])[0][0] > -15


def test_examples_are_the_speakers_own_latest_clips_with_the_words_settled_on():
    recall, transcript = Recall(), ["Hi.", "Hello there.", "Tennis?", "Who, me?", "Yes.", "On Thursday.", "When?"]
    recall.keep(1, "user", seconds(6), "Hello there.")
    recall.keep(3, "other", seconds(1), "Who, me?")
    recall.keep(5, "user", seconds(5), "On thirsty.")
    primer = recall.primer(transcript, "user")
    assert [(len(clip), words) for clip, words in primer.examples] == [(5 * SAMPLE_RATE, "On Thursday.")]
    assert primer.prompt == "Who, me? Yes. When?"


def test_a_clip_is_no_example_if_its_turn_was_never_settled_or_became_another():
    recall = Recall()
    recall.keep(0, "user", seconds(1), "Give me a hint.")
    recall.keep(1, "user", seconds(1), "Yes.")
    assert recall.primer(["Tomorrow works."], "user") == Primer("Tomorrow works.", [])


def test_only_the_listener_with_context_is_primed_by_the_dialogue(recogniser, spoken):
    pack, clip = load_pack("en"), spoken[max(spoken, key=len)][::-1].copy()  # backwards, so that it is doubted
    makers = Listeners(load_model(None, pack), pack, ["1-best", "lm", "context"])

    def found_after(text):
        listeners = makers.start(datetime.date(2027, 3, 1))
        for listener in listeners:
            listener.know("system", text, [Act("opening")])
        return listen(recogniser, [Request(clip, "user", listeners)])[0]

    (nbest, (plain, lm, context)), (again, (_, other_lm, other_context)) = map(found_after, ["Hi!", "Good evening."])
    assert plain is None
    assert nbest == again
    assert lm == other_lm
    assert {entry.text for entry in nbest} <= lm.primed.keys()
    assert context.primed != other_context.primed
