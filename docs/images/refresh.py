"""Photograph the pages that the manual shows: python docs/images/refresh.py RUN DEMO PREDICTION"""

import argparse
import shutil
from pathlib import Path

from playwright.sync_api import sync_playwright

HERE = Path(__file__).parent
WIDTH = 1180

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("run", type=Path, help="a finished run of `dcda train`")
    parser.add_argument("demo", type=Path, help="a run of `dcda terminal train` with no files")
    parser.add_argument("prediction", type=Path, help="what `dcda terminal predict` wrote for it")
    folders = parser.parse_args()
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": WIDTH, "height": 100}, device_scale_factor=1.5)

        def visit(path: Path, style: str) -> None:
            page.goto(path.resolve().as_uri())
            page.add_style_tag(content=style)

        visit(folders.prediction / "index.html", "main { padding: 8px } .wide { display: none }")
        page.locator("main").screenshot(path=HERE / "terminal-page.png")
        for run, name in ((folders.demo, "terminal-curves.png"), (folders.run, "curves.png")):
            visit(run / "report.html", "#curves { padding: 0 16px 8px }")
            page.locator("#curves").screenshot(path=HERE / name)
        # The curves have their own picture. This one shows the scores and the slots.
        visit(
            folders.run / "report.html",
            "#learning, #sharing > :not(h2, .columns), #sharing ~ section { display: none }"
            "body { padding-bottom: 24px }",
        )
        page.screenshot(path=HERE / "report.png", full_page=True)
