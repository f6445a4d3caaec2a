"""The steps that an answer leaves to its words, as in "the left side is" and "this gives"."""

from collections.abc import Iterator
from contextlib import suppress

from rp_teach.checker import IllFormed, read_expression
from rp_teach.course.kit.derivation.links import Line, Link, as_claim, facts_of, judged
from rp_teach.course.kit.derivation.readings import Reading
from rp_teach.course.kit.derivation.route import Route

MOST_TRIED = 12  # chains and lone formulas
_NEARLY_AS_LONG = 0.7


def bridged(reading: Reading, route: Route) -> list[Link]:
    """Add the links that lead from the start through each chain that is equal to it, in turn.

    They are judged and marked as written steps are. The goal counts if it is written, or if a
    side calculation gives it.
    """
    links, givens = list(reading.links), route.tutor.givens
    if (progress := route.progress(links)).finished:
        return links
    last = progress.last
    pieces = [x for x in _pieces(reading) if _fits(x[0], route.start)][-MOST_TRIED:]
    equal = [x for x in pieces if route.reaches(links, x[0]) or judged(route.start, x[0], givens)]
    if any(_may_be_a_slip(x[0], route) for x in pieces if not x[1:] and x not in equal):
        return links
    for ends in equal:
        if route.reaches(links, ends[0]) or route.progress(links).finished:
            continue
        entry = _entry(ends, last, route)
        if link := judged(last, entry, givens):
            links.insert(len(links) if route.is_begun(links) else 0, link)
            last = ends[-1] if entry == ends[0] else ends[0]
    progress = route.progress(links)
    if progress.finished or not (route.goal and len(route.goal) == 1 and progress.links):
        return links
    is_given = route.tutor.only_cites(last[0], route.goal[0], facts_of(progress.lemmas))
    return [*links, *filter(None, [judged(last, route.goal, givens) if is_given else None])]


def _may_be_a_slip(formula: Line, route: Route) -> bool:
    """A lone formula that is not equal to the start is too long to be just one of its terms."""
    ends = route.start, route.goal or route.start
    own, *others = (len(route.tutor.parts(x[0])) for x in (formula, *ends))
    return own >= _NEARLY_AS_LONG * min(others)


def _entry(ends: tuple[Line, ...], last: Line, route: Route) -> Line:
    """Return the end at which a chain goes on from the last line. It may be written backwards."""
    open_ends = [x for x in ends if route.key(x) != route.key(route.goal or ())] or [*ends]
    if last == route.start:
        return open_ends[0]
    return min(open_ends, key=lambda end: route.tutor.distance(as_claim(last), as_claim(end)))


def _fits(line: Line, start: Line) -> bool:
    return len(line) == len(start) and (len(line) == 2 or line[0].shape == start[0].shape)


def _pieces(reading: Reading) -> Iterator[tuple[Line, ...]]:
    """Yield the two ends of each chain, and each formula that stands alone, as they are written."""
    found: list[tuple[float, tuple[Line, ...]]] = []
    for link in reading.links:
        if found and found[-1][1][-1] == link.before:
            found[-1] = found[-1][0], (found[-1][1][0], link.after)
        else:
            found.append((reading.steps[link.number - 1].line, (link.before, link.after)))
    for line, formula in reading.mentions:
        with suppress(IllFormed):
            found.append((line - 0.5, ((read_expression(formula, reading.steps[-1].givens),),)))
    return (ends for _, ends in sorted(found, key=lambda x: x[0]))
