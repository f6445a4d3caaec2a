"""How long each chapter takes to read. The preface states the rule."""

from rp_site.pages import Page, text

WORDS_A_MINUTE, MINUTES_A_DISPLAY, MINUTES_A_CELL = 150, 0.5, 1
_SHOWN = ":not(details *, .exercise *)"


def minutes(page: Page) -> int:
    """Count words, displayed formulas, and cells that show something. Round to five minutes."""
    words = sum(len(text(p).split()) for p in page.article.select(f"p{_SHOWN}"))
    displays = len(page.article.select(f"div.math{_SHOWN}"))
    cells = len(page.article.select(f"div.cell:has(.cell_output, > .cell_input){_SHOWN}"))
    total = words / WORDS_A_MINUTE + displays * MINUTES_A_DISPLAY + cells * MINUTES_A_CELL
    return 5 * max(1, round(total / 5))


def add_times(book: list[Page]) -> None:
    """Put the time under each chapter's title, and on the preface's short path."""
    preface = book[0]
    for page in book:
        for stale in page.article.select(".rp-time"):
            stale.decompose()
    for page in (page for page in book if page.chapter):
        time, style = minutes(page), {"class": "rp-time"}
        words = f"About {time} minutes to read, without the exercises"
        page.article.select("h1")[0].insert_after(page.tag("p", words, **style))
        for link in preface.article.select(f'li > p > a[href="{preface.address(page)}"]'):
            if link.parent is not None and link.previous_sibling is None:
                link.parent.append(preface.tag("span", f" {time}\N{NO-BREAK SPACE}min", **style))
