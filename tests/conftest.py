import os
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def shared_data():
    folder = os.environ.get("DCDA_TEST_DATA")
    if not folder:
        pytest.skip("set DCDA_TEST_DATA to the folder of real data sets")
    return Path(folder).resolve()
