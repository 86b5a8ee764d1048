import pytest
from exported import TOOLS, has_tool


@pytest.fixture(params=TOOLS)
def suffix(request):
    """The extension of each language whose tool is installed."""
    if not has_tool(request.param):
        pytest.skip(f"{TOOLS[request.param]} is not installed")
    return request.param
