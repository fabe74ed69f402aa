import pytest

from tests.support.standins.models import StandIn


@pytest.fixture(scope="module")
def vendor():
    with StandIn() as vendor:
        yield vendor
