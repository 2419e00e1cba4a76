import pytest


@pytest.fixture(scope="session")
def case(make_case):
    """Long enough to disturb through a queue."""
    return make_case(100)
