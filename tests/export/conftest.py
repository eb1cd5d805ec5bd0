import pytest

from studies import new_study


@pytest.fixture
def study(tmp_path):
    with new_study(tmp_path, 100) as study:
        yield study
