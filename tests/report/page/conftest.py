"""The made-up report, and its page."""

import pytest

from tests.made_up_mentions import YES_NO
from tests.report.page.made_up import made_up, written


@pytest.fixture(scope="module")
def report():
    return made_up(YES_NO)


@pytest.fixture(scope="module")
def path(report, tmp_path_factory):
    return written(report, tmp_path_factory.mktemp("my runs"))
