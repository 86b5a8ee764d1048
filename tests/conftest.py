from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

# Seeded, and without deadlines, since a first call compiles.
settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")

SHARED = Path(__file__).resolve().parents[2] / "shared" / "data"


@pytest.fixture(scope="session")
def shared():
    """Others' data, which lies beside the project and is not part of it."""
    if not SHARED.is_dir():
        pytest.skip("needs the data sets in ../shared/data, which are not part of the project")
    return SHARED
