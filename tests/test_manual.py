"""Every example in the manual runs as written."""

import doctest
import json
import pkgutil
import re
import runpy
import shutil
import sys
import tomllib
from importlib import import_module
from pathlib import Path

import matplotlib.pyplot as plt
import pytest

import contingo

ROOT = Path(__file__).resolve().parents[1]
PAGES = [*sorted(ROOT.glob("*.md")), *sorted(ROOT.glob("docs/*.md"))]


def blocks(page, language):
    return re.findall(
        rf"^```{language}\n(.*?)^```", page.read_text(encoding="utf-8"), re.DOTALL | re.MULTILINE
    )


@pytest.fixture
def checkout(tmp_path, monkeypatch):
    """A folder like a fresh clone's, with no other lab's data beside it."""
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    plt.switch_backend("agg")
    yield tmp_path
    plt.close("all")


@pytest.mark.parametrize(
    "page", [page for page in PAGES if blocks(page, "python")], ids=lambda page: page.name
)
def test_the_python_on_each_page_runs(page, checkout):
    names = {"__name__": "manual"}
    for block in blocks(page, "python"):
        exec(compile(block, page.name, "exec"), names)
    assert names["cg"] is contingo


def test_the_toml_on_each_page_parses():
    assert all(tomllib.loads(block) for page in PAGES for block in blocks(page, "toml"))


def test_links_lead_somewhere():
    for page in PAGES:
        for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
            target = page.parent / path if path else page
            assert target.exists(), f"{page.name}: {path}"
            if anchor:
                headings = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.MULTILINE)
                anchors = [re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings]
                assert anchor in anchors, f"{page.name}: {path}#{anchor}"


def test_the_api_page_lists_every_public_name():
    listed = set(re.findall(r"`(\w+)", (ROOT / "docs" / "api.md").read_text(encoding="utf-8")))
    assert all(getattr(contingo, name) is not None for name in contingo.__all__)
    assert set(contingo.__all__) <= listed


def test_the_tutorial_runs_and_shows_what_it_says(checkout):
    names = {}
    for cell in json.loads((ROOT / "examples" / "tutorial.ipynb").read_text(encoding="utf-8"))["cells"]:
        if cell["cell_type"] == "code":
            exec("".join(cell["source"]), names)
    assert (names["wealth"].max(axis=1) >= 20).mean() <= 0.05 < (names["costs"].max(axis=1) > 1.92).mean()


@pytest.mark.parametrize(
    "script", sorted(ROOT.glob("examples/figures/figure_*.py")), ids=lambda path: path.stem
)
def test_each_figure_script_draws(script, checkout, monkeypatch):
    monkeypatch.syspath_prepend(script.parent)
    monkeypatch.setattr(sys, "argv", [str(script), "figures", "--simulated"])
    with plt.rc_context():
        runpy.run_path(str(script), run_name="__main__")
    assert plt.imread(f"figures/{script.stem}.png").std() > 0.05


def test_the_examples_in_docstrings_hold(checkout):
    modules = [import_module(each.name) for each in pkgutil.walk_packages(contingo.__path__, "contingo.")]
    results = [doctest.testmod(module) for module in modules]
    assert sum(result.attempted for result in results) > 10
    assert sum(result.failed for result in results) == 0
