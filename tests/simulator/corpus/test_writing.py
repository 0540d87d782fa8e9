"""Runs that are stopped, killed, extended or shared out, each compared byte for byte with one undisturbed run."""

import errno
import json
import os
import shutil
import signal
import socket
import subprocess
import sys
import threading
import time
from contextlib import contextmanager, suppress
from functools import cache, partial
from itertools import count
from pathlib import Path

import psutil
import pytest

import simulator
from simulator import InputError, selfplay, simulate
from simulator.cli import waiting
from simulator.corpus import cluster, shards

N = 32  # a whole speech shard, and the shard of seven at which the gated recogniser waits


def contents(folder):
    return {str(path.relative_to(folder)): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def until(condition):
    deadline = time.monotonic() + 120
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return found


def is_gone(process):
    with suppress(psutil.NoSuchProcess):
        return not process.is_running() or process.status() == psutil.STATUS_ZOMBIE
    return True


@pytest.fixture(scope="module")
def plugins(tmp_path_factory):
    return Path(shutil.copy(Path(__file__).with_name("standins.py"), tmp_path_factory.mktemp("plugins")))


@pytest.fixture(scope="module")
def speech(plugins):
    classes = {"voice": "Hiss", "recogniser": "Gated", "user_agent": "Brief"}
    return {"channel": "speech"} | {setting: f"{plugins}:{name}" for setting, name in classes.items()}


@pytest.fixture(scope="module")
def whole(tmp_path_factory, speech):
    return contents(simulate(N, tmp_path_factory.mktemp("whole"), **speech).folder)


@pytest.fixture
def gate(plugins, whole):
    (path := plugins.with_name("gate")).touch()
    yield path
    for each in [path, *path.parent.glob("*.pid")]:
        each.unlink(missing_ok=True)


@pytest.fixture
def small_shards(monkeypatch):
    monkeypatch.setitem(shards.SHARD_DIALOGUES, "text", 4)
    monkeypatch.setitem(shards.SHARD_DIALOGUES, "speech", 2)


def held_up(gate):
    return psutil.Process(int(until(lambda: list(gate.parent.glob("*.pid")))[0].stem))


@contextmanager
def running(folder, speech):
    options = [f"--{name.replace('_', '-')}={value}" for name, value in speech.items()]
    command = [sys.executable, "-m", "simulator", "simulate", f"-n{N}", "-o", folder, "--workers=2", *options]
    heed = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)  # a shell's background jobs inherit a deaf ear to it
    with subprocess.Popen(
        command, stderr=subprocess.PIPE, text=True, start_new_session=True, preexec_fn=heed
    ) as process:
        try:
            until(lambda: process.poll() is not None or (folder / "dialogues-00000.jsonl").exists())
            assert process.poll() is None, process.stderr.read()
            yield process
        finally:
            process.kill()


@pytest.mark.parametrize("stop", ["kill", "interrupt", "kill a worker"])
def test_a_stopped_run_leaves_no_workers_and_resumes_to_the_same_bytes(tmp_path, speech, whole, gate, stop):
    with running(tmp_path, speech) as process:
        worker = held_up(gate)
        children = psutil.Process(process.pid).children(recursive=True)
        with pytest.raises(InputError, match="another run"):
            simulate(N, tmp_path, **speech)
        if stop == "interrupt":
            os.killpg(process.pid, signal.SIGINT)
        else:
            (process if stop == "kill" else worker).kill()
        until(lambda: all(map(is_gone, children)))
        message = process.stderr.read()
        assert process.wait() != 0 and "Traceback" not in message and (stop == "kill" or "resume" in message)
    assert json.loads((tmp_path / "corpus.json").read_text())["unfinished"]
    gate.unlink()
    assert simulate(N, tmp_path, **speech).kept == 25
    assert contents(tmp_path) == whole


def test_a_cluster_gives_the_same_bytes_though_a_worker_is_killed(tmp_path, speech, whole, gate):
    distributed = pytest.importorskip("distributed")

    def kill_one():
        held_up(gate).kill()
        gate.unlink()

    private = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with distributed.LocalCluster(n_workers=2, threads_per_worker=1, **private) as local:
        (killer := threading.Thread(target=kill_one, daemon=True)).start()
        simulate(N, tmp_path, scheduler=local.scheduler_address, **speech)
        killer.join()
    assert contents(tmp_path) == whole


def test_a_scheduler_that_does_not_answer_is_named(tmp_path, monkeypatch):
    pytest.importorskip("distributed")
    monkeypatch.setattr(cluster, "CONNECTING", 0.2)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        with pytest.raises(InputError, match="no Dask scheduler answers"):
            simulate(1, tmp_path, scheduler=f"tcp://127.0.0.1:{deaf.getsockname()[1]}")


@pytest.mark.parametrize("before", ["nothing", "a shorter corpus", "another corpus"])
def test_a_disk_that_fills_at_any_step_loses_nothing(tmp_path, speech, small_shards, monkeypatch, before):
    monkeypatch.setattr(selfplay, "SelfPlay", cache(selfplay.SelfPlay))  # loaded once, for speed
    expected = contents(simulate(4, tmp_path / "whole", **speech).folder)
    for step in count():
        folder, left = tmp_path / str(step), [step]
        if before != "nothing":
            simulate(3, folder, seed=int(before == "another corpus"), **speech)

        def failing(path, target, left=left, replace=Path.replace):
            left[0] -= 1
            if left[0] < 0:
                raise OSError(errno.ENOSPC, "No space left on device")
            return replace(path, target)

        with monkeypatch.context() as patch:
            patch.setattr(Path, "replace", failing)
            try:
                simulate(4, folder, overwrite=before == "another corpus", **speech)
                break
            except InputError as error:
                assert "No space left on device; make room" in str(error)
        old = (folder / "corpus.json").exists() and json.loads((folder / "corpus.json").read_text())["seed"] == 1
        simulate(4, folder, overwrite=old, **speech)
        assert contents(folder) == expected, step
    assert step > 5 and contents(folder) == expected


def test_text_is_the_same_for_any_workers(tmp_path):
    n = shards.SHARD_DIALOGUES["text"] + 20
    one, two = simulate(n, tmp_path / "one", workers=1), simulate(n, tmp_path / "two", workers=2)
    assert contents(one.folder) == contents(two.folder) and (one.turns, one.results) == (two.turns, two.results)


@pytest.mark.parametrize("split", ["train", "all"])
def test_extending_gives_what_one_run_would(tmp_path, small_shards, split):
    once = simulate(21, tmp_path / "once", split=split)
    for n in 3, 8, 19, 20, 21:
        grown = simulate(n, tmp_path / "grown", split=split)
    assert contents(grown.folder) == contents(once.folder) and (grown.turns, grown.results) == (
        once.turns,
        once.results,
    )


def test_the_same_command_changes_nothing_but_mends_a_lost_or_cut_shard(tmp_path, small_shards):
    first, expected = simulate(10, tmp_path), contents(tmp_path)
    stamps = {path: path.stat().st_mtime_ns for path in tmp_path.iterdir()}
    again = simulate(10, tmp_path)
    assert (again.kept, again.turns) == (10, first.turns)
    assert stamps == {path: path.stat().st_mtime_ns for path in tmp_path.iterdir()}
    (tmp_path / "dialogues-00000.jsonl").unlink()
    os.truncate(tmp_path / "dialogues-00001.jsonl", 9_000)
    assert simulate(10, tmp_path).kept == 2 and contents(tmp_path) == expected


def test_other_settings_a_smaller_n_and_a_failed_overwrite_leave_the_corpus_alone(tmp_path):
    expected = contents(simulate(3, tmp_path).folder)
    for n, options, cause in [
        (3, {"seed": 1}, "seed 0, not 1"),
        (2, {}, "-n 3 or more"),
        (3, {"split": "all"}, "single corpus"),
        (3, {"overwrite": True, "user_persona": "nobody"}, "nobody"),
    ]:
        with pytest.raises(InputError, match=cause):
            simulate(n, tmp_path, **options)
        assert contents(tmp_path) == expected
    simulate(2, tmp_path, seed=1, overwrite=True)
    assert len(list(simulator.Log(tmp_path))) == 2


def test_a_folder_that_is_no_corpus_is_never_overwritten(tmp_path):
    (tmp_path / "dialogues-00000.jsonl").write_text("mine")
    with pytest.raises(InputError, match="not a corpus"):
        simulate(1, tmp_path, overwrite=True)
    assert contents(tmp_path) == {"dialogues-00000.jsonl": b"mine"}


@pytest.mark.parametrize(
    ("setting", "file"),
    [("user_persona", "me.toml"), ("user_persona", "me.ics"), ("preset", "preset.toml"), ("language", "pack/pack.toml"),
     ("user_agent", "standins.py")],
)  # fmt: skip
def test_a_changed_file_is_refused(tmp_path, plugins, setting, file):
    (tmp_path / "pack").mkdir()
    (tmp_path / "pack/pack.toml").write_text('extends = "en"')
    (tmp_path / "me.toml").write_text('name = "Me"\nlikes = ["golf"]\ncalendar = "me.ics"')
    (tmp_path / "me.ics").write_text("BEGIN:VCALENDAR\nVERSION:2.0\nEND:VCALENDAR\n")
    (tmp_path / "preset.toml").touch()
    shutil.copy(plugins, tmp_path)
    names = {"user_persona": "me.toml", "preset": "preset.toml", "language": "pack", "user_agent": "standins.py:Brief"}
    simulate(1, tmp_path / "corpus", **{setting: tmp_path / names[setting]})
    with (tmp_path / file).open("a") as changed:
        changed.write("\n")
    with pytest.raises(InputError, match=f"its {setting} changed"):
        simulate(2, tmp_path / "corpus", **{setting: tmp_path / names[setting]})


def test_a_dry_run_writes_nothing_and_knows_the_size(tmp_path):
    guess = simulator.estimate(900, tmp_path / "corpus")
    assert not any(tmp_path.iterdir())
    summary = simulate(900, tmp_path / "corpus")
    assert guess.size == pytest.approx(sum(map(len, contents(summary.folder).values())), rel=0.1)
    assert guess.turns == pytest.approx(summary.turns, rel=0.1)
    assert simulator.estimate(900, summary.folder).dialogues == 0


def test_a_plain_log_gets_the_rate_and_time_left_of_this_run_alone(monkeypatch, capsys):
    times = iter([0, 0, 5, 20])
    with monkeypatch.context() as patch:
        patch.setattr(waiting.time, "monotonic", lambda: next(times))
        with waiting.long_progress("Dialogues") as show:
            for done in 5_000, 5_100, 6_000:
                show(done, 10_000)
    assert capsys.readouterr().err == "Dialogues: 6,000 of 10,000, 50 a second, 1 min 20 s left\n"
