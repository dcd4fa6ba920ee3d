"""Every page in headless Chromium, at desktop and at phone width."""

import os
import shutil
from functools import cache, partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from threading import Thread
from urllib.parse import unquote, urlsplit

import pytest
from bs4 import BeautifulSoup
from playwright.sync_api import expect, sync_playwright

from nbsupport.publishing.chapters import all_chapters
from nbsupport.resources import ROOT

pytestmark = pytest.mark.built

SITE = Path(os.environ.get("NBSUPPORT_SITE", ROOT / "_build" / "html"))
SCREENSHOTS = SITE.parent / "screenshots"
WIDTHS = {"desktop": 1366, "phone": 390}
CHAPTERS = [f"nbs/{chapter.name}" for chapter in all_chapters()]
PROSE = [f"book/{p.stem}" for p in sorted(ROOT.glob("book/*")) if p.suffix in (".md", ".ipynb")]


class QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


@pytest.fixture(scope="module")
def address():
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(QuietHandler, directory=SITE)) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/"
        server.shutdown()


@pytest.fixture(scope="module")
def browser():
    program = next(filter(None, map(shutil.which, ("google-chrome", "chromium"))), None)
    assert program, "These tests need chromium or google-chrome on PATH."
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture(params=WIDTHS)
def width(request):
    return request.param


@pytest.fixture
def visit(browser, address, width):
    """Opens a page. The test fails on an outside request, a missing file or a script error."""
    page = browser.new_page(viewport={"width": WIDTHS[width], "height": 800})
    faults = []

    def refuse(route):
        faults.append(f"outside request: {route.request.url}")
        route.abort()

    page.route(lambda url: not url.startswith(address), refuse)
    page.on("pageerror", lambda error: faults.append(str(error)))
    page.on("response", lambda reply: reply.status < 400 or faults.append(reply.url))

    def open_page(name):
        page.goto(f"{address}{name}.html")
        page.evaluate("window.MathJax?.startup?.promise")
        for figure in page.locator(".plotly-figure").all():
            figure.locator(".main-svg").first.wait_for(state="attached")
        return page

    yield open_page
    page.close()
    assert faults == []


@cache
def parsed(path):
    return BeautifulSoup(path.read_bytes(), "html.parser")


def test_no_link_or_image_is_broken():
    broken = []
    for path in SITE.rglob("*.html"):
        if "_static" in path.parts:
            continue
        for tag in parsed(path).select("a[href], img[src], script[src], link[href]"):
            url = urlsplit(tag.get("href") or tag.get("src"))
            target = (path.parent / unquote(url.path)).resolve() if url.path else path
            if url.scheme:
                found = tag.name == "a"
            elif url.fragment and target.is_file() and "_modules" not in path.parts:
                found = parsed(target).find(id=unquote(url.fragment))
            else:
                found = target.is_file()
            if not found:
                broken.append(f"{path.name}: {url.geturl()}")
    assert broken == []


@pytest.mark.parametrize("name", [*PROSE, *CHAPTERS, "api/nbsupport.features"])
def test_a_page_is_whole_and_fits_the_screen(visit, width, name):
    page = visit(name)
    picture = SCREENSHOTS / f"{Path(name).name}.{width}.png"
    page.screenshot(path=picture, full_page=True, animations="disabled")
    article = page.locator("article")
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    assert article.locator(".math:not(:has(mjx-container))").all_inner_texts() == []
    assert article.locator("mjx-merror, mjx-mtext[style*=red]").count() == 0
    for image in article.locator("img").all():
        assert image.evaluate("image => image.naturalWidth > 0 && image.alt.length > 20")
        assert image.evaluate("image => image.closest('figure').querySelector('figcaption')")
    prose = article.evaluate(
        """article => {
            const copy = article.cloneNode(true);
            copy.querySelectorAll("pre, code, script, style, .math").forEach(e => e.remove());
            return copy.textContent;
        }"""
    )
    assert [mark for mark in ("$", ":::", "](", "**", "&#") if mark in prose] == []


def test_the_front_door_leads_to_the_welcome_page_and_its_figure(visit, width):
    page = visit("book/index")
    assert "book/index.html" in (SITE / "index.html").read_text()
    expect(page.locator("article figure img").first).to_be_in_viewport()


def test_search_finds_a_term(visit):
    page = visit("search")
    box = page.locator("main input[name=q]").first
    box.fill("contrastive divergence")
    box.press("Enter")
    expect(page.locator("#search-results a[href*='09_drbm']").first).to_be_visible(timeout=20_000)


def test_the_menu_leads_to_a_chapter(visit, width):
    page = visit("book/index")
    link = page.locator(".bd-sidebar-primary a[href*='01_annotations']")
    if width == "phone":
        expect(link).not_to_be_in_viewport()
        page.locator("button.primary-toggle:visible").click()
    link.click()
    page.wait_for_url("**/01_annotations.html")


def test_a_solution_unfolds(visit):
    solution = visit(CHAPTERS[0]).locator("details.solution", has_text="Correct.").first
    verdict = solution.locator(".printed", has_text="Correct.")
    expect(verdict).to_be_hidden()
    solution.locator("summary").first.click()
    expect(verdict).to_be_visible()


def test_the_walk_follows_its_slider(visit):
    figure = visit("nbs/04_rwr_ppmi").locator(".plotly-figure:has(.slider-container)").first
    figure.scroll_into_view_if_needed()
    drawing = figure.locator(".scatterlayer").first
    before = drawing.inner_html()
    rail = figure.locator(".slider-rail-touch-rect").first
    rail.click(position={"x": rail.bounding_box()["width"] * 0.9, "y": 8}, force=True)
    drawing.page.wait_for_function(
        "([drawing, before]) => drawing.innerHTML !== before",
        arg=[drawing.element_handle(), before],
    )


def test_the_feature_map_names_a_gene_on_hover(visit):
    figure = visit("nbs/05_mda_fusion").locator(".plotly-figure").first
    figure.locator(".scatterlayer .point").last.hover(force=True)
    expect(figure.locator(".hovertext").first).not_to_be_empty()


def test_the_search_box_finds_a_gene(visit):
    box = visit("nbs/13_your_own_data").locator(".search-box").first
    box.locator("input").fill("no such gene")
    expect(box.locator("tbody tr")).to_have_count(0)
    gene = box.evaluate(
        "box => { const t = JSON.parse(box.dataset.table); return t.rows.at(-1)[t.keys[0]] }"
    )
    box.locator("input").fill(gene.lower())
    expect(box.locator("tbody tr").first).to_contain_text(gene)
