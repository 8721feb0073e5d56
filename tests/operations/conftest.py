from contextlib import ExitStack

import pytest

from tests.installation import Installation


@pytest.fixture
def machine(tmp_path):
    """Make empty installations, which share nothing but the environment that they are given."""

    def make(name, **environment):
        (tmp_path / name).mkdir()
        return stack.enter_context(Installation(tmp_path / name, empty=True, **environment))

    with ExitStack() as stack:
        yield make
