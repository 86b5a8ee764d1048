import shutil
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


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium")
    if chromium is None:
        pytest.skip("needs chromium on PATH")
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def opened(browser):
    """Opens a file. The test fails if the page raises, logs an error, opens a dialog or asks for more."""
    troubles, pages = [], []

    def open_page(path, **device):
        page = browser.new_page(offline=True, **device)
        page.on("pageerror", lambda error: troubles.append(error))
        page.on("console", lambda message: troubles.append(message.text))
        page.on("dialog", lambda dialog: (troubles.append(dialog.message), dialog.dismiss()))
        page.on("request", lambda request: request.url == path.as_uri() or troubles.append(request.url))
        page.goto(path.as_uri())
        pages.append(page)
        return page

    yield open_page
    for page in pages:
        page.close()
    assert troubles == []
