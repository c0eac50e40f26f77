import pytest

from tests.training.runs import small_run


@pytest.fixture(scope="session")
def finished(tmp_path_factory):
    """A run's folder, to be copied."""
    folder = tmp_path_factory.mktemp("finished")
    small_run(folder, steps=100)
    return folder
