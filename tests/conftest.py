import os
import shutil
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


@pytest.fixture(scope="session")
def browser():
    """The system's Chromium, or else the one from `playwright install chromium`."""
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"))


@pytest.fixture
def page(browser):
    """Fails the test if a page raises, logs an error, or loads anything but itself."""
    page, faults = browser.new_page(viewport={"width": 1200, "height": 900}, offline=True), []
    page.on("pageerror", lambda error: faults.append(error))
    page.on("console", lambda message: message.type == "error" and faults.append(message.text))
    page.on("request", lambda request: request.is_navigation_request() or faults.append(request))
    yield page
    page.close()
    assert not faults
