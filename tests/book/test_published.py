"""The built site and the PDF, as a reader meets them in Chromium."""

import re
from html import unescape
from pathlib import Path
from urllib.parse import unquote, urlparse
from urllib.request import url2pathname

import chromium
import nbformat
import pytest
import yaml
from pdf import make_pdf
from playwright.sync_api import expect
from pypdf import PdfReader

ROOT = Path(__file__).parents[2]
TOC = yaml.safe_load((ROOT / "_toc.yml").read_text())
PAGES = [TOC["root"], *(entry["file"] for part in TOC["parts"] for entry in part["chapters"])]
CHAPTERS = [name for name in PAGES if re.match(r"book/\d", name)]
WIDTHS = {"desktop": 1400, "phone": 375}
PATIENCE = 120_000  # Milliseconds. Only a broken page waits this long.

# What is left of the mathematics that MathJax did not, or could not, typeset.
UNRENDERED = r"""() => {
    const article = document.querySelector("article.bd-article").cloneNode(true);
    article.querySelectorAll(".rp-verdict details:not([open])").forEach((n) => n.remove());
    const failed = [...article.querySelectorAll('mjx-merror, mjx-mtext[style*="color: red"]')];
    const faults = failed.map((node) => node.closest("mjx-container").textContent);
    article.querySelectorAll("mjx-container, pre, code, style, script").forEach((n) => n.remove());
    return faults.concat(article.textContent.match(/.{0,20}(\$|\\[a-zA-Z(\[]|:::).{0,20}/g) ?? []);
}"""
OPEN_PROOFS = """async () => {
    await Promise.all([...document.querySelectorAll(".rp-verdict details")].map((proof) =>
        new Promise((done) => { proof.addEventListener("toggle", done); proof.open = true })));
    await MathJax.startup.promise;
}"""
# Formulas that stick out of the column, unless a box around them scrolls and that is allowed.
OVERFLOWING = """(mayScroll) => {
    const article = document.querySelector("article.bd-article");
    const edge = article.getBoundingClientRect().right;
    return [...article.querySelectorAll("mjx-math")].filter((math) => {
        let right = math.getBoundingClientRect().right;
        for (let box = math.parentElement; mayScroll && box !== article; box = box.parentElement)
            if (/auto|scroll/.test(getComputedStyle(box).overflowX))
                right = Math.min(right, box.getBoundingClientRect().right);
        return math.checkVisibility() && right > edge + 1;
    }).map((math) => math.closest("mjx-container").textContent);
}"""


@pytest.fixture
def visit(browser, site):
    """Open pages from disk. A request to any server, a missing file or a script error fails."""
    context, faults = browser.new_context(), []
    context.set_default_timeout(PATIENCE)
    context.route(re.compile("^https?:"), lambda route: route.abort())
    context.on("requestfailed", lambda request: faults.append(request.url))
    context.on("weberror", lambda error: faults.append(str(error.error)))

    def visit(name, width="desktop", theme="light"):
        page = context.new_page()
        page.set_viewport_size({"width": WIDTHS[width], "height": 900})
        page.emulate_media(color_scheme=theme)
        page.goto((site / f"{name}.html").as_uri())
        return page

    yield visit
    context.close()
    assert not faults


@pytest.mark.parametrize("width", WIDTHS)
@pytest.mark.parametrize("name", PAGES)
def test_mathematics_is_typeset_and_fits(visit, name, width):
    page = visit(name, width)
    page.evaluate(chromium.UNFOLD_AND_TYPESET)
    assert page.evaluate(UNRENDERED) == []
    assert page.evaluate(OVERFLOWING, width == "phone") == []
    assert page.evaluate("document.documentElement.scrollWidth") <= WIDTHS[width]


@pytest.mark.parametrize("name", CHAPTERS)
def test_the_checkers_proofs_are_typeset_when_opened(visit, name):
    page = visit(name)
    page.evaluate(chromium.UNFOLD_AND_TYPESET)
    page.evaluate(OPEN_PROOFS)
    assert page.evaluate(UNRENDERED) == []
    assert page.evaluate(OVERFLOWING, True) == []


def test_the_page_checks_notice_bad_mathematics(visit):
    page = visit(CHAPTERS[1])
    page.evaluate(chromium.UNFOLD_AND_TYPESET)
    page.locator("article.bd-article").evaluate(
        "(article, html) => { article.innerHTML = html; return MathJax.typesetPromise() }",
        rf'<p>$x$</p><p class="math">\(\nosuchmacro\) \(x^1^2\) \[{"x+" * 99}x\]</p>',
    )
    assert len(page.evaluate(UNRENDERED)) == 3
    assert len(page.evaluate(OVERFLOWING, True)) == 1


@pytest.mark.parametrize("name", PAGES)
def test_links_lead_somewhere(site, name):
    source = site / f"{name}.html"
    for link in set(re.findall(r'<a [^>]*href="([^"]*)"', source.read_text(encoding="utf-8"))):
        address = urlparse(unescape(link))
        if not address.scheme:
            target = source.parent / url2pathname(address.path) if address.path else source
            assert target.is_file(), link
            if address.fragment:
                assert f'id="{unquote(address.fragment)}"' in target.read_text("utf-8"), link


@pytest.mark.parametrize("name", CHAPTERS)
def test_sliders_move_solutions_unfold_and_figures_suit_the_dark(visit, name):
    page = visit(name, theme="dark")
    page.evaluate("window.MathJax.startup.promise")
    assert page.locator("html").get_attribute("data-theme") == "dark"
    for figure in page.locator("article.bd-article img").all():
        assert len(figure.get_attribute("alt")) > 20
        assert figure.evaluate("image => getComputedStyle(image).filter") == "none"

    sliders = page.locator(".rp-slider").all()
    assert sliders
    for slider in sliders:
        seen = set()
        for key in ["Home", "End"]:
            slider.locator("input").press(key)
            seen.add(slider.locator("img:visible").get_attribute("src"))
        assert len(seen) == 2

    solutions = page.locator("details.sd-dropdown:has(div.cell)").all()
    assert len(solutions) >= 4
    for solution in solutions:
        code = solution.locator("div.cell").first
        assert not code.is_visible()
        solution.locator("summary").first.click()
        assert code.is_visible()


def test_the_menu_opens_on_a_phone(visit):
    page = visit(TOC["root"], "phone")
    link = page.locator(f'.bd-docs-nav a[href="{Path(CHAPTERS[2]).name}.html"]')
    expect(link).not_to_be_in_viewport()
    page.locator(".primary-toggle:visible").first.click()
    expect(link).to_be_in_viewport(timeout=PATIENCE)
    link.click()
    page.wait_for_url(f"**/{CHAPTERS[2]}.html")
    page.evaluate("window.MathJax.startup.promise")


def test_search_finds_a_chapter(visit):
    page = visit(TOC["root"])
    page.locator(".search-button__button:visible").first.click()
    page.locator("input[name=q]:visible").fill("idempotent")
    page.keyboard.press("Enter")
    expect(page.locator('#search-results a[href*="02-projectors"]').first).to_be_visible(
        timeout=PATIENCE
    )


@pytest.mark.parametrize("name", CHAPTERS)
def test_the_download_is_the_notebook_that_nbval_runs(site, name):
    assert f'href="../_sources/{name}.ipynb"' in (site / f"{name}.html").read_text("utf-8")
    download = nbformat.read(site / "_sources" / f"{name}.ipynb", 4)
    assert download == nbformat.read(ROOT / f"{name}.ipynb", 4)


def test_the_site_holds_no_assignment(site):
    assert not list(site.rglob("assignment*"))
    for path in [*site.rglob("*.html"), *site.rglob("*.ipynb")]:
        # The instructor's guide shows these markers in its example of a new question.
        if path.stem != "instructors":
            assert not re.search("BEGIN (SOLUTION|HIDDEN)", path.read_text("utf-8")), path


def test_the_pdf_has_every_chapter_where_its_contents_say(browser, site, tmp_path):
    make_pdf(browser.new_page(), site, tmp_path / "book.pdf")
    book = PdfReader(tmp_path / "book.pdf")
    contents = "".join(book.pages[0].extract_text().split())
    assert len(book.outline) == 1 + len(PAGES)
    for entry in book.outline[2:]:
        index, title = book.get_destination_page_number(entry), "".join(entry.title.split())
        assert f"{title}{index + 1}" in contents
        assert title in "".join(book.pages[index].extract_text().split())
    assert b"file:" not in (tmp_path / "book.pdf").read_bytes()
