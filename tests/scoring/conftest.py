import pytest

from tests.releases import frozen


@pytest.fixture
def release(cast, project, make_annotation):
    """Sealed, with the sample design under each of `tests.releases.KEYS`."""
    return frozen(cast, project, make_annotation)
