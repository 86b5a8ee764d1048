import pytest


@pytest.fixture
def opened(opened):
    """Opens a page, and waits until its script has unpacked its data and drawn it."""

    def open_page(path, **device):
        page = opened(path, **device)
        page.wait_for_selector("body[data-ready]")
        return page

    return open_page
