"""What `decode`, `evaluate` and `train` do with logs, models and methods that are not as they expect."""

import json

import pytest
from typer.testing import CliRunner

import simulator
from personas.files import InputError
from simulator.cli.main import app


def dialogue(asked="Are you free on Friday?", said="Yes.", **fields):
    answer = {"speaker": "user", "text": said, "nbest": [{"text": said}]}
    return {"id": 1, "turns": [{"speaker": "system", "text": asked}, answer], **fields}


@pytest.fixture
def write(tmp_path):
    def write(*dialogues):
        (tmp_path / "log.jsonl").write_text("".join(json.dumps(each) + "\n" for each in dialogues))
        return tmp_path / "log.jsonl"

    return write


@pytest.mark.parametrize("use", [lambda log: list(simulator.decoded(log)), simulator.evaluate, simulator.train])
def test_mixed_languages_are_refused_at_the_line_that_differs(write, use):
    log = write(dialogue(language="en-GB"), dialogue(), dialogue(language="EN"), dialogue(language="es"))
    with pytest.raises(InputError, match="line 4: is in 'es', and earlier dialogues in 'en'"):
        use(log)


def test_the_language_need_not_be_named_in_the_first_dialogue(write):
    log = write(dialogue("¿Estás libre el viernes?", "No puedo."), dialogue("Hola.", "Hola.", language="es"))
    assert next(simulator.decoded(log))["turns"][1]["heard_acts"][0]["act"] in ("reject", "state-constraint")


def test_decode_destroys_neither_its_log_nor_its_model(write, tmp_path):
    log, model = write(dialogue()), tmp_path / "model"
    simulator.train(log, model, methods=["1-best"])
    for path in log, model:
        before = path.read_bytes()
        with pytest.raises(InputError, match="is also an input"):
            simulator.decode(log, path, model=model)
        assert path.read_bytes() == before


def test_a_folder_as_the_output_is_refused_before_training(write, tmp_path):
    with pytest.raises(InputError, match="is a folder"):
        simulator.train(write(dialogue()), tmp_path, progress=pytest.fail)


def test_a_missing_clip_is_met_before_any_work_and_names_its_line(write):
    log = write(*[dialogue()] * 150, {"id": 2, "turns": [{"speaker": "user", "audio": "lost.wav"}]})
    with pytest.raises(InputError, match=r"line 151: .*lost\.wav"):
        next(simulator.decoded(log))


def test_decode_doubts_the_built_in_model_only_on_another_topic(write, caplog):
    list(simulator.decoded(write(*[dialogue()] * 10)))
    assert not caplog.text
    list(simulator.decoded(write(*[dialogue("Which topping?", "Olives and ham.")] * 10)))
    assert "may not fit" in caplog.text


def test_train_says_which_methods_the_log_cannot_support(write, tmp_path):
    run = CliRunner().invoke(app, ["train", str(write(dialogue(), dialogue())), "-o", str(tmp_path / "model")])
    assert run.exit_code == 0
    assert any(line.startswith("Left out") and "plan-gp" in line for line in run.stderr.splitlines())


def test_the_tutor_names_the_languages_it_teaches(tmp_path):
    run = CliRunner().invoke(app, ["tutor", "--terminal", "--language", "de", "--data", str(tmp_path)])
    assert run.exit_code == 2 and "'en', 'es', 'it'" in run.stderr


def test_an_unfinished_method_is_told_what_it_lacks(write):
    with pytest.raises(InputError, match="must define advance and decide"):
        list(simulator.decoded(write(dialogue()), method="dialogue_manager.context.decoder:Decoder"))


def test_a_folder_of_splits_points_to_one(tmp_path):
    simulator.simulate(10, tmp_path / "corpus", split="all")
    with pytest.raises(InputError, match=r"give one, such as .*train"):
        simulator.train(tmp_path / "corpus")


def test_an_empty_log_is_refused(tmp_path):
    (tmp_path / "log.jsonl").write_text("\n")
    with pytest.raises(simulator.InputError, match="holds no dialogue"):
        simulator.decode(tmp_path / "log.jsonl", tmp_path / "out.jsonl")
    assert not (tmp_path / "out.jsonl").exists()


def test_the_one_best_needs_no_model_in_any_language(tmp_path):
    log = tmp_path / "log.jsonl"
    log.write_text('{"id": "a", "language": "de", "turns": [{"speaker": "user", "nbest": [{"text": "ja gern"}]}]}\n')
    (dialogue,) = simulator.decoded(log, method="1-best")
    assert dialogue["turns"][0]["heard"] == "ja gern"


def test_a_method_that_names_no_candidate_is_told_so(tmp_path):
    (tmp_path / "wild.py").write_text(
        "from dialogue_manager.context.decoder import Decision\n"
        "from dialogue_manager.context.one_best import OneBest\n"
        "class Wild(OneBest):\n"
        "    def decide(self, speaker, candidates):\n"
        "        return Decision(7, ())\n"
    )
    log = tmp_path / "log.jsonl"
    log.write_text('{"id": "a", "turns": [{"speaker": "user", "text": "Hello!"}]}\n')
    with pytest.raises(simulator.InputError, match=r"Wild\.decide gave"):
        list(simulator.decoded(log, method=f"{tmp_path / 'wild.py'}:Wild"))


def test_workers_decode_to_the_same_bytes(tmp_path):
    folder = simulator.simulate(25, tmp_path / "corpus", channel="fast").folder
    for workers in (1, 2):
        assert simulator.decode(folder, tmp_path / f"{workers}.jsonl", workers=workers) == 25
    assert (tmp_path / "1.jsonl").read_bytes() == (tmp_path / "2.jsonl").read_bytes()


def test_workers_keep_unknown_fields_and_need_the_model_as_a_file(write, tmp_path):
    log, output = write(dialogue(mine={"n": [1.5, None]})), tmp_path / "out.jsonl"
    simulator.decode(log, output, workers=2, method="1-best")
    assert json.loads(output.read_text())["mine"] == {"n": [1.5, None]}
    with pytest.raises(InputError, match="model's file"):
        simulator.decode(log, tmp_path / "lost.jsonl", workers=2, model=simulator.train(log))
    assert not (tmp_path / "lost.jsonl").exists()
