"""The report in a real browser."""

import shutil

import pytest
from playwright.sync_api import sync_playwright

from contingo.report.page import cell_text


@pytest.fixture(scope="module")
def opened(demo):
    found = (shutil.which(name) for name in ("chromium", "chromium-browser", "google-chrome"))
    if not (browser := next(filter(None, found), None)):
        pytest.skip("needs Chromium or Chrome on PATH")
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=browser).new_page(
            viewport={"width": 1280, "height": 720}
        )
        happened = []
        page.on("request", lambda request: happened.append(request.url))
        page.on("console", lambda message: happened.append(message.text))
        page.goto((demo / "report.html").as_uri())
        yield page, happened


def test_the_page_loads_nothing_and_raises_nothing(opened, demo):
    assert [each for each in opened[1] if not each.startswith("data:")] == [(demo / "report.html").as_uri()]


def test_the_answer_comes_first_and_the_notes_last(opened):
    page, _ = opened
    assert page.locator("#answers").bounding_box()["y"] < 250
    assert page.locator("#answers").inner_text().startswith("4 of 10 animals learned")
    assert "Simulated" in page.locator(".simulated").inner_text()
    page.locator("nav a").last.click()
    assert page.locator("h2").last.inner_text().startswith("What was dropped")
    assert page.locator("h2").last.bounding_box()["y"] < 720


def test_every_figure_is_drawn_and_refers_only_to_its_own_parts(opened):
    page, _ = opened
    assert page.locator("figure svg image").count() >= 10
    assert all(svg.bounding_box()["height"] > 100 for svg in page.locator("figure > svg").all())
    strays = """() => [...document.querySelectorAll('use, [clip-path]')].filter(part => {
        const name = (part.getAttribute('xlink:href') || part.getAttribute('clip-path')).match(/#([^)]+)/)[1];
        return document.getElementById(name)?.closest('figure') !== part.closest('figure');
    }).length"""
    assert page.evaluate(strays) == 0


def test_the_page_fits_a_phone(opened):
    page, _ = opened
    page.set_viewport_size({"width": 400, "height": 720})
    assert page.evaluate("document.documentElement.scrollWidth") <= 400
    page.set_viewport_size({"width": 1280, "height": 720})


def test_cells_are_written_for_readers():
    values = [None, float("nan"), True, 0.12345, 213.5, 12345.6, 2.5e20, 1234]
    assert [cell_text(value) for value in values] == [
        "",
        "",
        "yes",
        "0.123",
        "213.5",
        "12,346",
        "2.5e+20",
        "1234",
    ]
