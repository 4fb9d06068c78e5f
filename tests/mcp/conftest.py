import pytest

from tests.support.serving import site

__all__ = ["site"]


@pytest.fixture
def anyio_backend():
    return "asyncio"
