"""The model file: what is saved comes back, and what is damaged, foreign or newer is refused."""

import io
import zipfile
from typing import ClassVar

import numpy as np
import pytest

from dialogue_manager.context import model as model_module
from dialogue_manager.context.model import Model, Part
from personas.files import InputError


class Weights(Part):
    name: ClassVar[str] = "weights"

    values: np.ndarray


class Words(Part):
    name: ClassVar[str] = "words"

    words: list[str]


@pytest.fixture
def path(tmp_path):
    Model(parts=[Weights(np.arange(3)), Words(["yes"])]).save(tmp_path / "model")
    return tmp_path / "model"


def contents(path):
    model = Model.load(path)
    return model.scheduling, model[Weights].values.tolist(), model[Words].words


def zipped(path, members):
    with zipfile.ZipFile(path, "w") as archive:
        for name, data in members.items():
            archive.writestr(name, data)
    return path


def test_a_damaged_byte_is_called_damage_or_changes_nothing(path):
    whole, refused = path.read_bytes(), 0
    for place in range(len(whole)):
        for byte in 12, 14, whole[place] ^ 1:  # the first two are ZIP's numbers for other kinds of packing
            path.write_bytes(whole[:place] + bytes([byte]) + whole[place + 1 :])
            try:
                assert contents(path) == (False, [0, 1, 2], ["yes"])
            except InputError as error:
                assert "damaged" in str(error) or "limit" in str(error)
                refused += 1
    assert refused > len(whole)


def test_cut_off_and_foreign_files_are_refused(path):
    whole = path.read_bytes()
    foreign = [zipped(path, members).read_bytes() for members in ({"data.pkl": "."}, {"model.json": '{"layers": 2}'})]
    for data in b"", b'{"id": 1}\n', whole[:-1], whole[: len(whole) // 2], *foreign:
        path.write_bytes(data)
        with pytest.raises(InputError, match="not a model written by"):
            Model.load(path)


def test_a_newer_model_says_so_whatever_its_header_holds(path):
    with pytest.raises(InputError, match="newer Duologue"):
        Model.load(zipped(path, {"model.json": '{"format": 2, "language": ["en", "es"]}'}))


def test_a_file_past_the_limit_is_refused(path, monkeypatch):
    monkeypatch.setattr(model_module, "MAX_UNPACKED_BYTES", 100)
    with pytest.raises(InputError, match="limit of 100 bytes"):
        Model.load(path)


def test_an_array_of_python_objects_is_never_unpickled(path):
    np.save(array := io.BytesIO(), np.array([{}], object))
    zipped(path, {"model.json": '{"format": 1}', "weights.json": '{"values": "0.npy"}', "0.npy": array.getvalue()})
    with pytest.raises(InputError, match="weights part is damaged"):
        Model.load(path)[Weights]


def test_saving_a_loaded_model_keeps_unread_parts_and_takes_added_ones(path):
    model = Model.load(path)
    model.add(Words(["no"]))
    model.save(path)
    assert contents(path) == (False, [0, 1, 2], ["no"])
