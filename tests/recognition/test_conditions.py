import random

import numpy as np
import pytest
from scipy.signal import welch

from personas.files import InputError
from recognition.audio import MAX_SECONDS, SAMPLE_RATE
from recognition.conditions import PAUSE, load_preset
from recognition.noise import coloured_noise

TONE = (0.1 * np.sin(np.arange(1, 2 * SAMPLE_RATE) / 5)).astype(np.float32)


@pytest.mark.parametrize("name", ["clean", "learner"])
@pytest.mark.parametrize("language", ["en", "es", "it"])
def test_the_splits_share_no_variant(name, language):
    preset, rng = load_preset(name), random.Random(0)
    train, test = ({preset.voice(rng, language, split).variant for _ in range(200)} for split in ("train", "test"))
    assert min(len(train), len(test)) >= 14
    assert not train & test


@pytest.mark.parametrize("seed", range(5))
def test_noise_comes_at_the_reported_snr(seed):
    clip, snr = load_preset("learner").degrade(TONE, random.Random(seed))
    noise = clip - np.pad(TONE, int(PAUSE * SAMPLE_RATE))
    assert 10 * np.log10(np.mean(TONE**2) / np.mean(noise**2)) == pytest.approx(snr, abs=0.1)
    assert np.array_equal(clip, load_preset("learner").degrade(TONE, random.Random(seed))[0])


@pytest.mark.parametrize("extra", [1, 90_000])
def test_an_overlong_turn_is_hurried_and_keeps_its_end(extra):
    speech = np.concatenate([np.zeros(MAX_SECONDS * SAMPLE_RATE + extra - len(TONE), np.float32), TONE])
    clip, _ = load_preset("clean").degrade(speech, random.Random(0))
    assert len(clip) <= MAX_SECONDS * SAMPLE_RATE
    assert clip[-SAMPLE_RATE:].std() == pytest.approx(TONE.std(), rel=0.01)


def test_clean_adds_only_pauses():
    clip, snr = load_preset("clean").degrade(TONE, random.Random(0))
    assert snr is None
    assert np.trim_zeros(clip) == pytest.approx(TONE, abs=1e-4)


@pytest.mark.parametrize(("colour", "decibels_an_octave"), [("white", 0), ("pink", -3), ("brown", -6)])
def test_colours_have_their_slopes(colour, decibels_an_octave):
    frequencies, power = welch(coloured_noise(5 * SAMPLE_RATE, colour, random.Random(0)), SAMPLE_RATE)
    slope = np.polyfit(np.log2(frequencies[8:-1]), 10 * np.log10(power[8:-1]), 1)[0]
    assert slope == pytest.approx(decibels_an_octave, abs=0.2)


def test_a_users_preset_overrides_only_what_it_names(tmp_path):
    (tmp_path / "slow.toml").write_bytes(b"\xef\xbb\xbf[voices]\r\nrate = [90, 90]\r\n[noise]\r\nsnr = [-10, -10]\r\n")
    preset = load_preset(tmp_path / "slow.toml")
    clip, snr = preset.degrade(8 * TONE, random.Random(0))
    assert (preset.name, preset.voice(random.Random(0), "it", "test").rate, snr) == ("slow", 90, -10)
    assert np.sum(np.abs(clip) > 0.999) <= 2  # turned down, not clipped


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[noise]\nsrn = [1, 2]", "srn"),
        ("[noise]\nsnr = [nan, 2]", "snr"),
        ("[noise]\nsnr = [1, 2]\ncolours = ['mauve']", "mauve"),
        ("[voices]\nrate = [10, 20]", "rate"),
        ("voices = 3", "voices"),
        ("[voices.variants]\ntrain = ['m1']\ntest = ['m1']", "share the variant 'm1'"),
    ],
)
def test_bad_presets_are_refused(tmp_path, text, message):
    (tmp_path / "mine.toml").write_text(text)
    with pytest.raises(InputError, match=f"mine.toml: .*{message}"):
        load_preset(tmp_path / "mine.toml")


def test_unknown_names_list_the_choices():
    with pytest.raises(InputError, match="clean, learner"):
        load_preset("lerner")
    with pytest.raises(InputError, match="only en, es, it"):
        load_preset("clean").voice(random.Random(0), "fr")
