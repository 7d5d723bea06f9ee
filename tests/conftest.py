import os

import pytest
from hypothesis import HealthCheck, settings

os.environ["CLASSIFY_DEBUG"] = "1"  # a bug must fail its test, not pass as a refusal
os.environ["OMP_WAIT_POLICY"] = "passive"  # tests run side by side, and idle threads would spin on their cores
for name in ("COLUMNS", "FORCE_COLOR"):
    os.environ.pop(name, None)

settings.register_profile(
    "quick", derandomize=True, deadline=None, max_examples=60, database=None, suppress_health_check=list(HealthCheck)
)
settings.register_profile("long", settings.get_profile("quick"), derandomize=False, max_examples=3000)
settings.load_profile(os.environ.get("HYPOTHESIS_PROFILE", "quick"))


@pytest.fixture(autouse=True)
def in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
