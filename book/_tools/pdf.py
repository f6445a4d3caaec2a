"""Print the built site as one PDF: `python book/_tools/pdf.py SITE OUTPUT.pdf`."""

import io
import sys
from dataclasses import dataclass
from html import escape
from pathlib import Path
from urllib.parse import unquote, urldefrag

import chromium
from playwright.sync_api import Page, sync_playwright
from pypdf import PdfReader, PdfWriter
from pypdf.generic import ArrayObject, NameObject

PRINTED_WIDTH = 773  # Pixels: A4 within the margins of `_print`, at its scale.
PATIENCE = 180_000  # Milliseconds.
MENU = """links => links.map(link => [
    link.closest("ul").previousElementSibling?.matches(".caption")
        ? link.closest("ul").previousElementSibling.textContent.trim() : "",
    link.textContent.trim(), link.href])"""
STYLE = """<style>
    body { font: 12pt sans-serif } h1 { font-size: 26pt; margin: 1cm 0 }
    h3 { margin: 0.7cm 0 0.2cm } a { display: flex; color: inherit; text-decoration: none }
    a { line-height: 1.6 } i { flex: 1; margin: 0.4em; border-bottom: 1px dotted }
    footer { height: 290mm; display: grid; place-items: end center; break-after: page }
    footer { font-size: 9pt }
</style>"""


@dataclass
class Chapter:
    part: str
    title: str
    url: str
    pdf: PdfReader
    start: int = 0  # Index of its first page in the whole book.


def _print(page: Page, margin: str = "18mm", scale: float = 0.85) -> PdfReader:
    margins = dict.fromkeys(["top", "bottom", "left", "right"], margin)
    pdf = page.pdf(format="A4", margin=margins, scale=scale, print_background=margin != "0")  # type: ignore[arg-type]
    return PdfReader(io.BytesIO(pdf))


def _contents(title: str, chapters: list[Chapter]) -> str:
    lines, part = [f"{STYLE}<h1>{escape(title)}</h1><h2>Contents</h2>"], ""
    for chapter in chapters:
        if chapter.part != part:
            part = chapter.part
            lines.append(f"<h3>{escape(part)}</h3>")
        lines.append(
            f'<a href="{chapter.url}#page-{chapter.start}">'
            f"{escape(chapter.title)}<i></i>{chapter.start + 1}</a>"
        )
    return "".join(lines)


def _keep_links_inside(book: PdfWriter, chapters: list[Chapter]) -> None:
    """Turn links to the site's files into links to the same places on the book's own pages."""
    places: dict[str, ArrayObject] = {}
    for chapter in chapters:
        top = [book.pages[chapter.start].indirect_reference, NameObject("/Fit")]
        places.setdefault(chapter.url, ArrayObject(top))
        places[f"{chapter.url}#page-{chapter.start}"] = ArrayObject(top)
        for anchor, place in chapter.pdf.named_destinations.items():
            sheet = book.pages[
                chapter.start + (chapter.pdf.get_destination_page_number(place) or 0)
            ]
            there = [sheet.indirect_reference, *place.dest_array[1:]]
            places[f"{chapter.url}#{unquote(anchor.lstrip('/'))}"] = ArrayObject(there)
    for page in book.pages:
        for reference in page.annotations or []:
            link = reference.get_object()
            address = link.get("/A", {}).get("/URI", "")
            if address.startswith(("book:", "file:")):
                del link["/A"]
                url, anchor = urldefrag(address.replace("book:", "file:", 1))
                if target := places.get(f"{url}#{unquote(anchor)}", places.get(url)):
                    link[NameObject("/Dest")] = target


def _print_chapters(page: Page, site: Path) -> list[Chapter]:
    """Print each page of the site, and after them all the solutions of each."""
    page.goto((site.resolve() / "book" / "index.html").as_uri())
    menu = page.eval_on_selector_all(".bd-docs-nav a.reference", MENU)
    # Formulas are broken for the width that they find, so that must be the paper's.
    page.set_viewport_size({"width": PRINTED_WIDTH, "height": 1000})
    page.emulate_media(media="print")
    chapters, solutions = [], []
    for part, title, link in menu:
        url = urldefrag(link).url
        page.goto(url)
        page.evaluate(chromium.UNFOLD_AND_TYPESET)
        show_solutions = page.evaluate_handle(
            Path(__file__).with_name("print.js").read_text("utf-8")
        )
        chapters.append(Chapter(part, title, url, _print(page)))
        if show_solutions.evaluate("show => show()"):
            solutions.append(Chapter("Solutions", f"Solutions: {title}", url, _print(page)))
    return chapters + solutions


def make_pdf(page: Page, site: Path, output: Path) -> None:
    page.set_default_timeout(PATIENCE)
    chapters = _print_chapters(page, site)
    book_title, chapters[0].title = chapters[0].title, "Preface"

    page.goto("about:blank")
    page.set_content(_contents(book_title, chapters))
    count = len(_print(page).pages)
    for chapter in chapters:
        chapter.start, count = count, count + len(chapter.pdf.pages)
    page.set_content(_contents(book_title, chapters))

    book = PdfWriter()
    book.append(_print(page), outline_item="Contents")
    for chapter in chapters:
        book.append(chapter.pdf, outline_item=chapter.title)
    numbers = "".join(f"<footer>{n + 1}</footer>" for n in range(count))
    page.set_content(f'{STYLE}<body style="margin: 0">{numbers}')
    for sheet, number in zip(book.pages, _print(page, "0", 1).pages, strict=True):
        sheet.merge_page(number)
        sheet.compress_content_streams()
    _keep_links_inside(book, chapters)
    book.add_metadata({"/Title": book_title})
    book.compress_identical_objects()
    book.write(output)


if __name__ == "__main__":
    with sync_playwright() as playwright:
        make_pdf(chromium.launch(playwright).new_page(), Path(sys.argv[1]), Path(sys.argv[2]))
    print(f"The PDF is {sys.argv[2]}")
