"""These tests run a real encoder, the smallest that `auto` chooses. `make test-embeddings` installs what they need."""

from importlib.util import find_spec

import pytest

from selector.model.pretrained import hub
from selector.model.pretrained.catalogue import ENGLISH

collect_ignore_glob = [] if find_spec("sentence_transformers") else ["test_*.py"]


@pytest.fixture(scope="session")
def encoder_folder():
    return hub.cached(ENGLISH[-1]) or hub.download(ENGLISH[-1])
