"""The `classify` command."""

import gc
import importlib
import io
import os
import sys
import warnings
from collections.abc import Callable, Container
from typing import Annotated

import typer

from selector.cli.failures import Stopped, guarded, stand_in_for_closed_streams, stop_on_signals
from selector.cli.help_page import Program, SectionedCommand, description
from selector.cli.language import choose_language, language_option
from selector.messages import help as help_text
from selector.messages import labelling_help
from selector.messages.base import Message
from selector.messages.language import VARIABLE
from selector.messages.wording import word
from selector.version import __version__

_GC_THRESHOLD = 500_000  # more objects than the imports make, since the collector would add a sixth to their time
_CHINESE_ENCODINGS = ("gbk", "gb2312", "gb18030", "cp936")
# Each is the function of that name, in the module of that name beside this one.
_COMMANDS: dict[str, tuple[Message, Message]] = {
    "fit": (help_text.Fit(), help_text.FitExamples()),
    "predict": (help_text.Predict(), help_text.PredictExamples()),
    "explain": (help_text.Explain(), help_text.ExplainExamples()),
    "label": (labelling_help.Label(), labelling_help.LabelExamples()),
    "threshold": (help_text.Threshold(), help_text.ThresholdExamples()),
    "evaluate": (help_text.Evaluate(), help_text.EvaluateExamples()),
    "inspect": (help_text.Inspect(), help_text.InspectExamples()),
    "update": (help_text.Update(), help_text.UpdateExamples()),
    "serve": (help_text.Serve(), help_text.ServeExamples()),
    "export": (help_text.Export(), help_text.ExportExamples()),
}


def _show_version(asked: bool) -> None:
    if asked:
        print(f"classify {__version__}")
        raise typer.Exit


def _program_options() -> Callable[..., None]:
    """Made late, as their help is worded in the language that was chosen."""
    version_option = typer.Option("--version", callback=_show_version, is_eager=True, help=word(help_text.Version()))

    def classify(version: Annotated[bool, version_option] = False, lang: str | None = None) -> None:
        """Takes the options that come before a command's name."""

    classify.__annotations__["lang"] = language_option()
    return classify


def _only_listed() -> None:
    """Takes the place of a command that this run does not call, so that `--help` can list it."""


def _load(name: str) -> Callable[..., None]:
    from selector.cli.option_groups import with_options

    module = importlib.import_module(f"selector.cli.{name}")
    return guarded(with_options(getattr(module, name)))


def make_app(needed: Container[str] = _COMMANDS) -> typer.Typer:
    """Only the `needed` commands can be called. Loading all, with their options, would slow every start."""
    app = typer.Typer(
        cls=Program,
        callback=_program_options(),
        help=description(help_text.Classify(), help_text.ClassifyExamples()),
        add_completion=False,
        no_args_is_help=True,
        rich_markup_mode=None,  # importing rich would slow --help
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
    )
    for name, (summary, examples) in _COMMANDS.items():
        register = app.command(
            name, cls=SectionedCommand, help=description(summary, examples), short_help=word(summary)
        )
        register(_load(name) if name in needed else _only_listed)
    return app


def _set_encodings() -> None:
    """UTF-8, but for a terminal that shows Chinese in an encoding of its own, such as GBK."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            is_kept = stream.isatty() and stream.encoding.lower() in _CHINESE_ENCODINGS
            stream.reconfigure(encoding=stream.encoding if is_kept else "utf-8", errors="backslashreplace")


def run() -> None:
    """The entry point: prepare the process, and run the command that its arguments name."""
    stand_in_for_closed_streams()
    os.environ[VARIABLE] = choose_language(sys.argv[1:])
    _set_encodings()
    if not os.environ.get("CLASSIFY_DEBUG"):
        warnings.simplefilter("ignore")
    gc.set_threshold(_GC_THRESHOLD)
    stop_on_signals()
    app = make_app(needed=sys.argv[1:])
    try:
        app(prog_name="classify", windows_expand_args=False)  # a glob is one DATA, which we expand
    except Stopped as stop:
        sys.exit(stop.exit_code)
    finally:
        gc.freeze()  # or the collector would take as long again on the way out
