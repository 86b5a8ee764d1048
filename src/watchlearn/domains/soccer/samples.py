"""The logs that come with the package."""

from pathlib import Path


def sample_logs() -> list[Path]:
    """Whole logs of Krislet players, from two games of Krislet against itself."""
    return sorted(Path(__file__).with_name("logs").glob("*.lsf.xz"))
