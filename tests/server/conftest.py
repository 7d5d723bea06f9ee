import pytest
from serving import SAVED, serving


@pytest.fixture(scope="session")
def running(tmp_path_factory):
    with serving(tmp_path_factory.mktemp("server")) as server:
        yield server


@pytest.fixture
def server(running):
    """One process for many tests, each of which may put in a model of its own."""
    yield running.use_and_wait(SAVED / "linear-svc.joblib")
    assert "Traceback" not in running.log
    assert "bug" not in running.log
