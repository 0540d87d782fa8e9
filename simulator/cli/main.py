"""The entry point. Each command imports what it needs only when it runs."""

import atexit
import gc
import io
import os
import signal
import sys

import typer

from personas.files import InputError
from simulator.cli.adapt import adapt
from simulator.cli.decode import decode
from simulator.cli.demo import demo
from simulator.cli.evaluate import evaluate
from simulator.cli.export import export
from simulator.cli.import_ import import_
from simulator.cli.parse import parse
from simulator.cli.persona import persona
from simulator.cli.recognize import recognize
from simulator.cli.show import show
from simulator.cli.simulate import simulate
from simulator.cli.stats import stats
from simulator.cli.train import train
from simulator.cli.translate import translate
from simulator.cli.tutor import tutor

app = typer.Typer(
    help="A self-play user simulator for spoken dialogue.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
app.command()(demo)
app.command()(simulate)
app.command()(recognize)
app.command()(train)
app.command()(decode)
app.command()(evaluate)
app.command()(show)
app.command()(stats)
app.command("import")(import_)
app.command()(export)
app.command()(adapt)
app.command()(parse)
app.command()(translate)
app.command()(tutor)
app.add_typer(persona, name="persona")


def main() -> None:
    atexit.register(gc.freeze)  # or leaving Python would search every model and cache for garbage, several times
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that `kill` clears up as Ctrl-C does
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # a pipe on Windows lacks most of Unicode
    try:
        app(prog_name="duologue")
    except InputError as error:
        _fail(str(error))
    except BrokenPipeError:  # the reader of our output, such as `head`, has had enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except OSError as error:
        _fail(f"{error.filename}: {error.strerror}" if error.filename else str(error))


def _fail(message: str) -> None:
    print(f"duologue: {message}", file=sys.stderr)
    sys.exit(2)
