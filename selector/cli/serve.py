"""classify serve"""

import os
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated

import typer

from selector.cli import shared
from selector.cli.failures import Stopped
from selector.errors import ClassifyError

_EXTRA = ("fastapi", "httptools", "prometheus_client", "uvicorn")


def serve(
    model_path: shared.UsualModel = Path("model.joblib"),
    host: Annotated[str, typer.Option(metavar="ADDRESS", help="Where to listen.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65_535, metavar="N", help="0 takes any free port.")] = 8000,
    workers: Annotated[int, typer.Option(min=1, max=256, metavar="N", help="Processes; one for each core.")] = 1,
    no_token: Annotated[
        bool, typer.Option("--no-token", help="Let anyone who can reach --host use the model.")
    ] = False,
) -> None:
    """Answer over HTTP, with a page to try the model. CLASSIFY_TOKEN, if set, is the password.

    \b
    Examples:
      classify serve
      CLASSIFY_TOKEN=... classify serve model.joblib --host 0.0.0.0 --workers 4
    """
    if not all(map(find_spec, _EXTRA)):
        raise ClassifyError(
            'serve needs FastAPI, which is in the extra [serve]. In the project\'s folder, run: pip install ".[serve]"'
        )
    from selector.render.console import Screen, text
    from selector.server import launch
    from selector.server.examples import curl_line
    from selector.server.served import Served
    from selector.server.settings import TOKEN_VARIABLE, Settings, read_token

    address = launch.find_address(host, port)
    if not (address.is_loopback or no_token or read_token()):
        raise ClassifyError(
            f"Other machines could reach --host {host}. Set {TOKEN_VARIABLE} to a long secret that they must send, "
            "or pass --no-token to let anyone use the model."
        )
    curl = curl_line(Served.load(model_path).model, address.url, bool(read_token()))

    def announce() -> None:
        screen = Screen()
        screen.say("Serving ", str(model_path), " at ", text(address.url, "bold"))
        screen.say("Open that in a browser, or try the line below. Ctrl-C stops.")
        print(curl, flush=True)  # unwrapped, so that it can be pasted

    settings = Settings(os.path.abspath(model_path), host if address.is_loopback else None)
    with suppress(Stopped):  # which is how a server ends
        launch.run(settings, address, workers, announce)
