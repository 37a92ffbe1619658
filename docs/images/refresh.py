"""Photograph a run's report for the README: python docs/images/refresh.py RUN"""

import argparse
import shutil
from pathlib import Path

from playwright.sync_api import sync_playwright

HERE = Path(__file__).parent
WIDTH = 1180

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("run", type=Path, help="a finished run of `dcda train`")
    report = (parser.parse_args().run / "report.html").resolve()
    if not report.is_file():
        parser.error(f"there is no {report}")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": WIDTH, "height": 100}, device_scale_factor=1.5)
        page.goto(report.as_uri())
        page.add_style_tag(content="#curves { padding: 0 16px 8px }")
        page.locator("#curves").screenshot(path=HERE / "curves.png")
        # The curves have their own picture. This one shows the scores and the slots.
        page.add_style_tag(
            content="#learning, #sharing > :not(h2, .columns), #sharing ~ section { display: none }"
            "body { padding-bottom: 24px }"
        )
        page.screenshot(path=HERE / "report.png", full_page=True)
