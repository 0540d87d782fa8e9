"""Time and memory of a fresh process, for `commands.py`. It imports little, as a child's peak starts from ours."""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from typing import Any

RSS_UNIT = 1 if sys.platform == "darwin" else 1024  # bytes
MOST_TURNS = 40  # after which a learner gives up

Visit = Callable[[str], object]  # is given a server's address


def measure(command: list[str], visit: Visit | None = None) -> list[str]:
    """The seconds and megabytes of a process that starts in an empty folder. A server is timed until `visit` ends."""
    with tempfile.TemporaryDirectory() as folder:
        start = time.perf_counter()
        with subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True) as run:
            messages = run.stderr.readline()
            if served := visit and "http://" in messages:
                try:
                    visit(messages.split()[-1])
                finally:
                    os.kill(run.pid, 9)  # `run.kill` might reap it, and with that lose its usage
            messages += run.stderr.read()
            _, status, usage = os.wait4(run.pid, 0)
        wall = time.perf_counter() - start
    if status and not served:
        sys.exit(f"{subprocess.list2cmdline(command)} failed:\n{messages}")
    return [f"{wall:.2f}", f"{usage.ru_maxrss * RSS_UNIT / 1e6:,.0f}"]


def learner(games: int) -> Visit:
    """Opens the tutor's page, and then plays so many games to their end by typing each hint."""

    def visit(address: str) -> None:
        from urllib.request import ProxyHandler, Request, build_opener

        opener = build_opener(ProxyHandler({}))

        def post(path: str, **body: object) -> Any:
            request = Request(f"{address}api/{path}", json.dumps(body).encode(), {"Content-Type": "application/json"})
            return json.load(opener.open(request))

        opener.open(address).read()
        for seed in range(games):
            profile = post("profiles", name="learner", language="en")["id"]
            game = post(f"profiles/{profile}/games", seed=seed, level=1)
            for _ in range(MOST_TURNS):
                while not (sentence := game["hint"]["sentence"]):
                    game = post(f"games/{game['id']}/hint")["game"]
                if (game := post(f"games/{game['id']}/text", text=sentence)["game"])["review"]:
                    break
            post(f"games/{game['id']}/finish")

    return visit
