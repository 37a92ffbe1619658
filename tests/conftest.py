import os
import subprocess
import sys
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def shared_data():
    folder = os.environ.get("DCDA_TEST_DATA")
    if not folder:
        pytest.skip("set DCDA_TEST_DATA to the folder of real data sets")
    return Path(folder).resolve()


@pytest.fixture(scope="session")
def town_run(tmp_path_factory):
    """A short but working run on the built-in town. Copy it before writing into it."""
    run = tmp_path_factory.mktemp("town") / "run"
    settings = ["ppo.iterations=10", "evaluation.dialogues=300", "ppo.validation_dialogues=500"]
    command = [sys.executable, "-m", "dcda.launch.cli", "train", "--out", str(run)]
    subprocess.run([*command, *(f"--set={setting}" for setting in settings)], check=True)
    return run
