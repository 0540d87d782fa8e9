import shutil

import huggingface_hub
import pytest
import torch

from personas.files import InputError
from recognition.checkpoints import FILES, checkpoint_file, load_whisper


@pytest.fixture
def offline(monkeypatch):
    def refuse(*_):
        raise ConnectionError

    monkeypatch.setattr(huggingface_hub, "hf_hub_download", refuse)


def test_cached_weights_need_no_network_and_load_from_a_folder_too(stock_model, offline, tmp_path):
    for file in FILES:
        (tmp_path / file).symlink_to(checkpoint_file("tiny.en", file))
    assert torch.equal(load_whisper(tmp_path).decoder.ln.weight, stock_model.decoder.ln.weight)


def test_loading_draws_no_random_number(stock_model):
    before = torch.random.get_rng_state()
    load_whisper("tiny.en")
    assert torch.equal(torch.random.get_rng_state(), before)


def test_without_a_network_the_message_says_what_to_fetch(offline):
    with pytest.raises(InputError, match=r"model.safetensors from https://huggingface.co/someone/whisper-x"):
        load_whisper("someone/whisper-x")


def test_bad_names_and_folders_are_refused(stock_model, offline, tmp_path):
    with pytest.raises(InputError, match="not a folder, a Whisper size"):
        load_whisper("tinny")
    with pytest.raises(InputError, match=r"has no config\.json"):
        load_whisper(tmp_path)
    for file in FILES:
        (tmp_path / file).write_text("{}")
    with pytest.raises(InputError, match="not a Whisper configuration"):
        load_whisper(tmp_path)
    shutil.copy(checkpoint_file("tiny.en", "config.json"), tmp_path)
    with pytest.raises(InputError, match=r"model\.safetensors: cannot be read"):
        load_whisper(tmp_path)
