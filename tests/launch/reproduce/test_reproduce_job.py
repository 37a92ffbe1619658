import json
import signal
from pathlib import Path

import pytest

SPEC = """
name: {name}
table: {name}.csv
entity: name
search: [name, area]
request: [phone]
"""
PRESET = """
    imitation: {updates: 40}
    ppo: {iterations: 2, dialogues: 16, epochs: 1, validation_dialogues: 100}
    evaluation: {dialogues: 100}
"""


@pytest.fixture
def two_domains(tmp_path):
    folder = tmp_path / "data"
    folder.mkdir()
    for name, more in (("cafe", ""), ("shop", "slots: {area: {shares: [cafe.area]}}")):
        (folder / f"{name}.yaml").write_text(SPEC.format(name=name) + more)
        rows = (f"{name} {n},{['north', 'south', 'east'][n % 3]},0100{n}" for n in range(12))
        (folder / f"{name}.csv").write_text("\n".join(["name,area,phone", *rows]))
    return folder


def test_an_interrupted_reproduction_resumes_with_one_more_seed(shell, two_domains, page):
    # The installed code and the user's own home, whose kernels are compiled already.
    shell.env |= {"PYTHONPATH": "", "HOME": str(Path.home())}
    config = f"seeds: 1\nnoise: {{iteration_factor: 1}}\ndefault:{PRESET}paper:{PRESET}"
    (shell.folder / "tiny.yaml").write_text(config)
    job = shell.start(f"reproduce --data {two_domains} --config tiny.yaml --out run --cpus 1")
    assert "[paper-0]\n" in job.stderr
    job.send_signal(signal.SIGTERM)
    job.communicate()
    before = shell.status("run")
    assert before["state"] == "interrupted"
    assert before["stages"]["transfer"]["state"] == "waiting"

    printed = shell.dcda("resume run --set seeds=2 --cpus 1").stdout
    after = shell.status("run")
    assert after["state"] == "finished"
    assert after["stages"]["default-0"]["tasks"] == before["stages"]["default-0"]["tasks"]

    run = shell.folder / "run"
    report = json.loads((run / "report.json").read_text())
    first, second = report["scores"]["default"]
    assert report["seeds"] == [0, 1]
    assert first != second
    assert set(first) == {"random", "shared"}
    assert set(report["transfer"][1]["shop"]) == {"nothing", "agents", "rule"}

    page.goto((run / "report.html").as_uri())
    mean = 50 * sum(seed["random"]["imitation"]["full"]["success"] for seed in (first, second))
    cell = page.locator("tr", has_text="imitation").first.locator("td").nth(1).text_content()
    assert cell.startswith(f"{mean:.2f} ±")
    assert f"| imitation | {cell} |" in (run / "tables.md").read_text()
    assert cell in printed
    assert "no embeddings" in page.inner_text("#learnt")
