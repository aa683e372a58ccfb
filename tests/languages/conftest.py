import pytest

from tests.support.toolchains import shared_toolchains  # noqa: F401


@pytest.fixture(autouse=True)
def _one_cache(shared_toolchains):  # noqa: F811
    pass
