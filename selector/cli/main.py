"""The `classify` command."""

import gc
import io
import os
import sys
import warnings
from typing import Annotated

import typer

from selector.cli import evaluate, explain, export, fit, inspect, predict, serve, threshold, update
from selector.cli.failures import Stopped, guarded, stand_in_for_closed_streams, stop_on_signals
from selector.version import __version__

_GC_THRESHOLD = 200_000  # the collector otherwise takes a sixth of the time that the imports do

app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
)
for command in (
    fit.fit,
    predict.predict,
    explain.explain,
    threshold.threshold,
    evaluate.evaluate,
    inspect.inspect,
    update.update,
    serve.serve,
    export.export,
):
    app.command()(guarded(command))


def _show_version(asked: bool) -> None:
    if asked:
        print(f"classify {__version__}")
        raise typer.Exit


@app.callback()
def classify(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """From a table to a classifier you can trust.

    \b
    Start with:
      classify fit data.csv
      classify predict model.joblib new.csv
      classify explain
    """


def run() -> None:
    stand_in_for_closed_streams()
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    if not os.environ.get("CLASSIFY_DEBUG"):
        warnings.simplefilter("ignore")
    gc.set_threshold(_GC_THRESHOLD)
    stop_on_signals()
    try:
        app(prog_name="classify", windows_expand_args=False)  # a glob is one DATA, which we expand
    except Stopped as stop:
        sys.exit(128 + stop.args[0])
    finally:
        gc.freeze()  # and as much again on the way out
