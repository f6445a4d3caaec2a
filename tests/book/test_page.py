"""The served site in Chromium: answers, edits, the playground, and what goes wrong with them."""

import json
import re
from urllib.parse import urlencode

import chromium
import pytest
from playwright.sync_api import expect
from rp_page.playground import EXAMPLES

import rp_teach as rp
from rp_teach.exercises import (
    Checked,
    Choice,
    Counterexample,
    Derivation,
    Formula,
    Number,
    every_exercise,
)
from rp_teach.page import respond, ticked

PATIENCE = 180_000  # Milliseconds. Only a broken page waits this long.
CHAPTER, LEMMA_A3 = "book/02-projectors", "book/03-column-spaces"
PLAYGROUND = "book/playground"
IN_PAGE = [exercise for exercise in every_exercise(code=False) if isinstance(exercise, Checked)]
FIRST = {
    kind: next(e for e in IN_PAGE if isinstance(e, kind) and e.number.startswith("2."))
    for kind in (Number, Formula, Derivation, Counterexample, Choice)
}


@pytest.fixture
def visit(browser, served):
    """Open served pages. A request to another host, or a script error, fails the test."""
    context, faults = browser.new_context(), []
    context.set_default_timeout(PATIENCE)
    expect.set_options(timeout=PATIENCE)
    context.route(re.compile(f"^https?://(?!{served[7:]})"), lambda route: faults.append(route))
    context.on("weberror", lambda error: faults.append(str(error.error)))
    page = context.new_page()

    def visit(name, fragment=""):
        page.goto(f"{served}{name}.html{fragment}")
        return page

    visit.page = page
    yield visit
    context.close()
    expect.set_options(timeout=None)
    assert not faults


def box_of(page, exercise):
    return page.locator(f"#exercise-{exercise.number.replace('.', '-')} .rp-answer")


def expect_status(box, status):
    result = box.locator(".rp-result:not(.rp-stale)")
    expect(result).to_have_attribute("data-status", status)
    return result


def answer(box, text, status):
    if box.locator("textarea").count():
        box.locator("textarea").fill(text)
    else:
        box.locator(f"input[value={text}]").check()
    box.get_by_role("button", name="Check").click()
    return expect_status(box, status)


def test_each_kind_is_answered_wrongly_then_rightly_and_the_work_is_kept(visit):
    page = visit(CHAPTER)
    for exercise in FIRST.values():
        box, mistake = box_of(page, exercise), next(iter(exercise.mistakes))
        expect(answer(box, mistake, "wrong")).to_contain_text("Hint.")
        expect(box).not_to_have_class(re.compile("rp-solved"))
        answer(box, exercise.answer, "right")
    assert not page.locator(".rp-solution[open]").count()
    box_of(page, FIRST[Formula]).locator("textarea").fill("P_1 + unfinished")

    page.reload()
    expect(page.locator(".rp-answer.rp-solved")).to_have_count(len(FIRST))
    expect(box_of(page, FIRST[Formula]).locator("textarea")).to_have_value("P_1 + unfinished")
    expect(box_of(page, FIRST[Choice]).locator(":checked")).to_have_value(FIRST[Choice].answer)
    visit("book/exercises")
    expect(page.locator(".rp-total")).to_contain_text(f"solved {len(FIRST)} of the ")
    expect(page.locator(".bd-docs-nav [data-solved]")).to_have_count(1)


def test_every_exercise_gets_the_same_status_in_the_page_as_in_python(visit):
    page = visit(PLAYGROUND)
    assert len(IN_PAGE) >= 50
    for exercise in IN_PAGE:
        for text, status in [(exercise.answer, "right"), (next(iter(exercise.mistakes)), "wrong")]:
            request = {"exercise": exercise.number, "text": text}
            assert page.evaluate("r => rpChecker.ask(r)", request)["status"] == status, request
    for _, status, text in EXAMPLES:
        assert page.evaluate("r => rpChecker.ask(r)", {"text": text})["status"] == status, text


def test_the_keyboard_alone_answers_and_opens_hints_in_stages(visit):
    exercise = next(e for e in IN_PAGE if e.number.startswith("2.") and len(e.hints) > 1)
    page = visit(CHAPTER, f"#exercise-{exercise.number.replace('.', '-')}")
    box = box_of(page, exercise)
    hints = box.locator("..").locator(".rp-hint")

    def tab_to(target):
        for _ in range(12):
            page.keyboard.press("Tab")
            if target.evaluate("element => element === document.activeElement"):
                return
        pytest.fail(f"Tab does not reach {target}")

    tab_to(box.locator("textarea"))
    page.keyboard.press("ControlOrMeta+a")
    page.keyboard.insert_text(exercise.answer)
    expect(box.locator(".rp-preview mjx-container").first).to_be_visible()
    page.keyboard.press("Control+Enter")
    expect_status(box, "right")
    expect(hints.nth(1)).to_be_hidden()
    tab_to(hints.first.locator("summary"))
    page.keyboard.press("Enter")
    expect(hints.nth(1)).to_be_visible()


def test_a_derivation_is_broken_and_mended_on_a_phone(visit):
    visit.page.set_viewport_size({"width": 375, "height": 700})
    page = visit(CHAPTER)
    editor = page.locator(".rp-edit").nth(1)
    editor.locator("summary").first.click()
    expect_status(editor, "proved")
    text = editor.locator("textarea").input_value()
    result = answer(editor, text.replace(" - ", " + ", 1), "refuted")
    expect(result.get_by_label("Step 1: refuted")).to_be_visible()
    answer(box_of(page, FIRST[Counterexample]), FIRST[Counterexample].answer, "right")
    assert page.evaluate("document.documentElement.scrollWidth") <= 375

    page.reload()
    editor.locator("summary").first.click()
    expect_status(editor, "refuted")
    editor.get_by_role("button", name="Start again").click()
    expect_status(editor, "proved")
    expect(editor.locator("textarea")).to_have_value(text)


def test_unticking_a_hypothesis_refutes_lemma_a3(visit):
    page = visit(LEMMA_A3)
    place = page.locator(".rp-edit").evaluate_all(
        """folds => folds.findIndex((fold) => {
            const part = (name) => fold.querySelector("template").content.querySelector(name);
            return part("[value$=invertible]") && part("[value$=definite]")
                && part("textarea").value.includes("colsp");
        })"""
    )
    assert place >= 0
    editor = page.locator(".rp-edit").nth(place)
    editor.locator("summary").first.click()
    expect_status(editor, "proved")
    editor.locator("[value$=definite]").uncheck()
    expect_status(editor, "refuted")
    editor.locator("[value$=definite]").check()
    expect_status(editor, "proved")


def test_a_shared_link_holds_text_and_only_text(visit):
    markup = (
        '</textarea><img src=x onerror="window.ran=1"> & \\href{javascript:window.ran=1}{é} = #+%'
    )
    page = visit(PLAYGROUND)
    field = page.locator("textarea")
    field.fill(markup)
    page.get_by_role("button", name="Share").click()
    link = page.locator(".rp-address").input_value()
    field.fill("my own draft")

    page.goto("about:blank")
    page.goto(link)
    expect(field).to_have_value(markup)
    expect_status(page, "ill-formed")
    assert not page.locator(".rp-answer :is(img, a, script)").count()
    assert page.evaluate("window.ran") is None
    page.locator(".rp-answer select").select_option(label="my own draft")
    expect(field).to_have_value("my own draft")


def test_a_failed_load_says_so_and_can_be_tried_again(visit):
    visit.page.context.route("**/pyodide.asm.wasm*", lambda route: route.abort(), times=1)
    text = EXAMPLES[1][2]
    page = visit(PLAYGROUND, "#" + urlencode({"text": text}))
    expect(page.locator(".rp-message")).to_contain_text("could not be loaded")
    expect(page.locator("textarea")).to_have_value(text)
    page.get_by_role("button", name="Check").click()
    expect(page.locator(".rp-progress")).to_be_visible()
    expect_status(page, "proved")


def test_a_long_check_is_stopped(visit):
    page = visit(PLAYGROUND)
    answer(page, EXAMPLES[1][2], "proved")
    rows = [f"(A + B + C)^{{{k}}} = (A + B + C)(A + B + C)^{{{k - 1}}}" for k in range(9, 99)]
    long = "% given A, B, C : n x n\n" + " \\\\\n".join(rows)
    page.locator("textarea").fill(long)
    page.get_by_role("button", name="Check").click()
    page.get_by_role("button", name="Stop").click()
    expect(page.locator(".rp-message")).to_contain_text("Stopped")
    expect(page.locator("textarea")).to_have_value(long)
    answer(page, EXAMPLES[0][2], "refuted")


def test_a_page_that_is_only_read_downloads_no_python(visit, site):
    asked = []
    visit.page.context.on("request", lambda request: asked.append(request.url))
    for name in (PLAYGROUND, CHAPTER):
        page = visit(name)
        page.evaluate(chromium.UNFOLD_AND_TYPESET)
        page.locator("textarea").last.focus()
        page.wait_for_load_state("networkidle")
    assert asked and not [url for url in asked if re.search("runtime|worker", url)]
    assert sum(path.stat().st_size for path in site.glob("_static/page/runtime/*")) < 20e6


def test_from_disk_a_box_says_how_to_bring_it_to_life(visit, site):
    visit.page.goto((site / f"{CHAPTER}.html").as_uri())
    box = box_of(visit.page, FIRST[Number])
    box.locator("textarea").fill("1")
    expect(box.get_by_text("make read")).to_be_visible()
    expect(box.get_by_role("button", name="Check")).to_be_hidden()


@pytest.mark.parametrize(
    ("status", "text"), [e[1:] for e in EXAMPLES], ids=[e[0] for e in EXAMPLES]
)
def test_the_playgrounds_examples_have_their_verdicts(status, text):
    assert rp.check(text).status == status


def test_only_the_unticked_hypothesis_is_dropped():
    given = ["A, V : n x n, symmetric, invertible", "c : scalar", "c > 0", "M := A V"]
    kept = ["A, V : n x n", "A, V : invertible", "c : scalar", "M := A V"]
    assert ticked(given, ["A, V : symmetric", "c > 0"]) == kept
    request = {"text": "M^T = V A", "given": given}
    assert json.loads(respond(json.dumps(request)))["status"] == "proved"
    request["unticked"] = ["A, V : symmetric"]
    assert json.loads(respond(json.dumps(request)))["status"] == "refuted"


@pytest.mark.parametrize(
    ("family", "slip", "repair"),
    [
        ("Blocks", "D + C", "D - C"),
        ("Sums", "tr(A B)", "tr(A^T B)"),
        ("Moments", "random", "random\n% given \\operatorname{Cov}(x, y) = 0"),
        ("Inequalities", "symmetric", "positive semidefinite"),
    ],
)
def test_the_playgrounds_slips_can_be_mended(family, slip, repair):
    (text,) = [text for title, _, text in EXAMPLES if title.startswith(family)]
    assert rp.check(text.replace(slip, repair))
