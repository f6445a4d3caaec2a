"""The served site in Chromium: answers, edits, the playground, and what goes wrong with them."""

import json
import re
from pathlib import Path
from urllib.parse import urlencode

import chromium
import pytest
from playwright.sync_api import expect
from rp_page import derivations
from rp_page.playground import EXAMPLES
from support.browsing import answer, box_of, expect_status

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

CHAPTER, LEMMA_A3 = "book/02-projectors", "book/03-column-spaces"
PLAYGROUND = "book/playground"
# The playground's own box. Its page also has the form that sets an exercise.
BOX, FIELD = ".rp-answer:not(.rp-setter)", "textarea.rp-field"
IN_PAGE = [exercise for exercise in every_exercise(code=False) if isinstance(exercise, Checked)]
FIRST = {
    kind: next(e for e in IN_PAGE if isinstance(e, kind) and e.number.startswith("2."))
    for kind in (Number, Formula, Derivation, Counterexample, Choice)
}


@pytest.fixture
def visit(visit_served):
    return visit_served


def test_each_kind_is_answered_wrongly_then_rightly_and_the_work_is_kept(visit):
    page = visit(CHAPTER)
    for exercise in FIRST.values():
        box, mistake = box_of(page, exercise), next(iter(exercise.mistakes))
        expect(answer(box, mistake, "wrong")).to_contain_text("Hint.")
        expect(box).not_to_have_class(re.compile("rp-solved"))
        answer(box, exercise.answer, "right")
    assert not page.locator(".rp-solution[open]").count()
    level = box_of(page, FIRST[Formula]).locator("..").locator(".rp-level")
    mark = "level => getComputedStyle(level, '::after').content"
    assert "\N{CHECK MARK}" in level.evaluate(mark)
    box_of(page, FIRST[Formula]).locator("textarea").fill("P_1 + unfinished")
    assert "solved earlier" in level.evaluate(mark)

    page.reload()
    expect(page.locator(".rp-answer.rp-solved")).to_have_count(len(FIRST))
    expect(box_of(page, FIRST[Formula]).locator("textarea")).to_have_value("P_1 + unfinished")
    expect(box_of(page, FIRST[Choice]).locator("input:checked")).to_have_value(FIRST[Choice].answer)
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
    below = "box => box.querySelector('.rp-check').offsetTop - box.offsetTop"
    before = box.evaluate(below)
    expect(box.locator(".rp-preview mjx-container").first).to_be_visible()
    assert box.evaluate(below) == before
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
    expect(editor.locator(".rp-effect")).to_have_text(re.compile(r"step \S+ is refuted"))
    editor.locator("[value$=definite]").check()
    expect_status(editor, "proved")
    editor.locator("textarea").fill("A = A")
    editor.locator("[value$=definite]").uncheck()
    expect(editor.locator(".rp-effect")).to_contain_text("Still proved")


def test_a_shared_link_holds_text_and_only_text(visit):
    markup = (
        '</textarea><img src=x onerror="window.ran=1"> & \\href{javascript:window.ran=1}{é} = #+%'
    )
    page = visit(PLAYGROUND)
    field = page.locator(FIELD)
    field.fill(markup)
    page.get_by_role("button", name="Share").click()
    link = page.locator(f"{BOX} .rp-address").input_value()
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
    expect(page.locator(f"{BOX} .rp-message")).to_contain_text("could not be loaded")
    expect(page.locator(FIELD)).to_have_value(text)
    page.get_by_role("button", name="Check").click()
    expect(page.locator(".rp-progress")).to_be_visible()
    expect_status(page, "proved")


def test_a_long_check_is_stopped(visit):
    page = visit(PLAYGROUND)
    answer(page.locator(BOX), EXAMPLES[1][2], "proved")
    rows = [f"(A + B + C)^{{{k}}} = (A + B + C)(A + B + C)^{{{k - 1}}}" for k in range(9, 99)]
    long = "% given A, B, C : n x n\n" + " \\\\\n".join(rows)
    page.locator(FIELD).fill(long)
    page.get_by_role("button", name="Check").click()
    page.evaluate("void (window.waiting = rpChecker.ask({ text: '(A^T)^T = A' }))")
    page.get_by_role("button", name="Stop").click()
    assert page.evaluate("window.waiting")["status"] == "proved"
    expect(page.locator(f"{BOX} .rp-message")).to_contain_text("Stopped")
    expect(page.locator(FIELD)).to_have_value(long)
    answer(page.locator(BOX), EXAMPLES[0][2], "refuted")


def hold_download(page):
    """Keep every check waiting, with a worker that never gets its Python."""
    silent = {"body": "", "content_type": "text/javascript"}
    page.context.route("**/worker.mjs", lambda route: route.fulfill(**silent))


def open_editor(page):
    """Open the first editor that has a hypothesis."""
    editors = page.locator(".rp-edit")
    place = editors.evaluate_all("all => all.findIndex((x) => x.innerHTML.includes('checkbox'))")
    editor = editors.nth(place)
    editor.locator("summary").first.click()
    expect(editor.locator("textarea")).to_be_visible()
    return editor


def test_a_late_or_double_click_on_stop_leaves_the_text(visit):
    hold_download(visit.page)
    editor = open_editor(page := visit(CHAPTER))
    editor.locator("textarea").fill("my own")
    stop = editor.get_by_role("button", name="Stop")
    stop.scroll_into_view_if_needed()
    place = stop.bounding_box()
    page.mouse.dblclick(place["x"] + 10, place["y"] + 10)
    expect(editor.locator(".rp-message")).to_contain_text("Stopped")
    page.mouse.click(place["x"] + 10, place["y"] + 10)
    assert editor.locator("textarea").input_value() == "my own"


def test_stop_leaves_the_check_of_another_box(visit):
    page = visit(CHAPTER)
    one, other = (box_of(page, FIRST[kind]) for kind in (Number, Formula))
    other.locator(FIELD).fill(FIRST[Formula].answer)
    # In one turn of the page, so that no check can end in between.
    page.evaluate(
        """([one, other]) => [[other, "check"], [one, "check"], [one, "stop"]]
            .forEach(([box, name]) => box.querySelector(`.rp-${name}`).click())""",
        [one.element_handle(), other.element_handle()],
    )
    expect(one.locator(".rp-message")).to_contain_text("Stopped")
    expect_status(other, "right")


@pytest.mark.parametrize("storage", ["works", "is full"])
def test_start_again_can_be_undone_in_every_kind_of_box(visit, storage):
    hold_download(visit.page)
    if storage == "is full":
        visit.page.add_init_script(
            "Storage.prototype.setItem = (key) => { if (/^rp_teach/.test(key)) throw new Error() }"
        )

    def held(box):
        return box.locator("textarea, fieldset input").evaluate_all(
            "all => all.map((x) => (x.matches('input') ? x.checked : x.value))"
        )

    def start_again_and_undo(box):
        opening = held(box)
        for tick in box.locator("fieldset input").all()[:1]:
            tick.click()
        for field in box.locator("textarea").all():
            field.fill("my own")
        own = held(box)
        box.get_by_role("button", name="Start again").dblclick()
        box.get_by_role("button", name="Start again").click()
        assert held(box) == opening != own
        box.get_by_role("button", name="Undo").click()
        assert held(box) == own
        box.get_by_role("button", name="Start again").click()
        return own

    start_again_and_undo(visit(PLAYGROUND).locator(BOX))
    page = visit(CHAPTER)
    boxes = [open_editor(page), box_of(page, FIRST[Derivation]), box_of(page, FIRST[Choice])]
    drafts = [start_again_and_undo(box) for box in boxes]
    if storage == "works":
        page.reload()
        open_editor(page)
    for box, own in zip(boxes, drafts, strict=True):
        box.locator("select").select_option(index=1)
        assert held(box) == own


def second_tab(page, address=None):
    other = page.context.new_page()
    other.goto(address or page.url)
    return other


def test_a_second_tab_is_followed(visit):
    hold_download(visit.page)
    page = visit(CHAPTER)
    tabs = [page, second_tab(page)]
    stale, fresh = (box_of(tab, FIRST[Formula]).locator("textarea") for tab in tabs)
    fresh.fill("newer work")
    expect(stale).to_have_value("newer work")
    stale.press("End")
    stale.press("!")
    expect(fresh).to_have_value("newer work!")


def test_a_tab_that_has_missed_newer_work_does_not_erase_it(visit):
    hold_download(visit.page)
    visit.page.add_init_script("addEventListener('storage', (x) => x.stopImmediatePropagation())")
    page = visit(PLAYGROUND)
    second_tab(page).locator(FIELD).fill("newer work")
    page.wait_for_function("rpWork.read('playground').text === 'newer work'")
    page.locator(FIELD).fill("stale")
    page.reload()
    assert page.locator(FIELD).input_value() == "stale"
    assert "newer work" in page.locator("option").all_text_contents()


def test_a_link_in_a_second_tab_and_many_examples_erase_no_text(visit):
    hold_download(visit.page)
    page, drafts = visit(PLAYGROUND), [f"draft {k}" for k in range(12)]
    for text in drafts:
        page.locator("select").select_option(index=2)
        page.locator(FIELD).fill(text)
    other = second_tab(page, f"{page.url}#text=shared")
    other.locator(FIELD).fill("shared, and edited")
    page.wait_for_function("rpWork.read('playground').text === 'shared, and edited'")
    assert page.locator(FIELD).input_value() == drafts[-1]
    page.locator(FIELD).fill("last")
    page.reload()
    assert {*drafts, "shared, and edited"} <= {*page.locator("option").all_text_contents()}


def test_what_a_browser_stored_in_format_1_opens_whole(visit, served):
    saved = json.loads(Path(__file__).with_name("format-1.json").read_text("utf-8"))
    ours = [(key, value) for key, value in saved["storage"].items() if key.startswith("rp_teach:")]
    records = {key.split(":")[2]: json.loads(value) for key, value in ours}
    hold_download(visit.page)
    page = visit("book/exercises")
    page.evaluate("stored => Object.assign(localStorage, stored)", saved["storage"])
    page.reload()
    expect(page.locator(".rp-total")).to_contain_text("solved 1 of the ")

    visit(CHAPTER)
    for key, record in records.items():
        if key.startswith("exercise"):
            box = box_of(page, rp.exercise(key.split()[1]))
            assert box.locator("textarea, input:checked").input_value() == record["text"]
    ((key, edit),) = [item for item in records.items() if item[0].startswith("derivation")]
    page.locator(".rp-edit").evaluate_all(
        "(all, key) => all.forEach((fold) => (fold.open = fold.innerHTML.includes(key)))", key
    )
    editor = page.locator(f'[data-key="{key}"]')
    expect(editor.locator("textarea")).to_have_value(edit["text"])
    assert [editor.locator("input:not(:checked)").input_value()] == edit["unticked"]

    own, field = records["playground"], page.locator(FIELD)
    visit(PLAYGROUND)
    assert field.input_value() == own["text"]
    page.goto(served + saved["link"])
    expect(field).to_have_value("% given A : n x n\n(A^T)^T = A & η + #")
    for text in [own["text"], *own["earlier"], edit["text"]]:
        page.locator("select").select_option(value=text)
        assert field.input_value() == text


def test_each_released_derivation_is_in_the_book_or_has_left_its_givens():
    saved = json.loads(Path(__file__).with_name("format-1.json").read_text("utf-8"))
    root = Path(__file__).parents[2]
    paths = [*root.glob("book/*.ipynb"), *root.glob("notebooks/lab-*.ipynb")]
    cells = [cell for path in paths for cell in json.loads(path.read_text("utf-8"))["cells"]]
    outputs = [output.get("metadata", {}) for cell in cells for output in cell.get("outputs", [])]
    claims = [output["rp_teach"] for output in outputs if "rp_teach" in output]
    keys = {derivations.contents(claim["source"], claim["given"])[2] for claim in claims}
    released = {f"derivation {key}" for row in saved["derivations"] for key in row.split()}
    assert released - keys == derivations.retired().keys()


def test_an_edit_of_a_changed_derivation_opens_with_its_ticked_givens(visit):
    key, lines = next(iter(derivations.retired().items()))
    hold_download(visit.page)
    page = visit(PLAYGROUND)
    record = json.dumps({"text": "A = A", "unticked": lines[-1:]})
    page.evaluate("stored => Object.assign(localStorage, stored)", {f"rp_teach:/:{key}": record})
    page.reload()
    whole = "".join(f"% given {line}\n" for line in lines[:-1]) + "A = A"
    page.locator("select").select_option(value=whole)
    assert lines[1:] and page.locator(FIELD).input_value() == whole


def test_a_page_that_is_only_read_downloads_no_python(visit, site):
    asked = []
    visit.page.add_init_script(
        """window.workers = 0;
        Worker = class extends Worker { constructor(...x) { super(...x); window.workers++ } }"""
    )
    visit.page.context.on("request", lambda request: asked.append(request.url))
    for name in (PLAYGROUND, CHAPTER):
        page = visit(name)
        page.evaluate(chromium.UNFOLD_AND_TYPESET)
        page.locator("textarea").last.focus()
        page.evaluate("new Promise(requestIdleCallback).then(() => 0)")
        assert page.evaluate("window.workers") == 0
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
    assert json.loads(respond(json.dumps({"text": text})))["status"] == status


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
