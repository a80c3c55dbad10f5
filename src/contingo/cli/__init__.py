"""The command line: argument parsing and printing only."""

import atexit
import gc
import os
import pkgutil
import sys
from collections.abc import Sequence
from importlib import import_module

from cyclopts import App

import contingo
from contingo.cli import commands
from contingo.common.errors import InputError


def main(arguments: Sequence[str] | None = None) -> int:
    """Run a command and return its exit status."""
    # The matrices are small, so more BLAS threads only spin. And drawing makes objects so fast that frequent
    # collections cost a tenth of a run.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    gc.set_threshold(100_000)
    # Collecting what the libraries hold would add half a second to the exit.
    atexit.register(gc.freeze)
    app = App(name="contingo", help=contingo.__doc__, help_format="plaintext", result_action="return_value")
    for module in pkgutil.iter_modules(commands.__path__):
        app.command(getattr(import_module(f"{commands.__name__}.{module.name}"), module.name))
    try:
        app(arguments)
    except InputError as error:
        print(f"Error: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:  # The reader, such as `head`, has seen enough.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    return 0
