"""The tutor on the served site: hints, the Practice page, and an exercise in a link."""

import json
from urllib.parse import urlencode

from playwright.sync_api import expect
from support.browsing import answer, box_of, expect_status

import rp_teach as rp

PRACTICE = "book/practice"


def hint(box):
    box.get_by_role("button", name="Hint").click()
    return expect_status(box, "hint")


def drawn_exercise(page):
    box = page.locator(".rp-slot .rp-answer")
    about = json.loads(box.get_attribute("data-request"))["set"]
    return box, rp.practice(about["topic"], about["seed"], about["level"], about["rule"])


def test_a_hint_follows_the_readers_line_and_comes_in_three_stages(visit_served):
    exercise = rp.exercise("2.3")
    box = box_of(visit_served("book/02-projectors"), exercise)
    first = exercise.hint()
    expect(hint(box)).to_contain_text(first.rule)
    box.locator("textarea").fill(text := f"{exercise.start}\n= {first.latex}")
    result, second = hint(box), exercise.hint(text)
    assert second.rule != first.rule
    expect(result.locator(".rp-rule")).to_have_text(second.rule)
    expect(result.get_by_text("Show the line")).to_be_hidden()
    hint(box)  # A second press opens the next fold.
    expect(result.get_by_text("Show the line")).to_be_visible()
    result.locator(".rp-rule").click()
    expect(box.page.locator(":target")).to_be_visible()


def test_practice_keeps_the_record_and_brings_back_a_rule_that_was_wrong(visit_served):
    page = visit_served(PRACTICE, "#transposes")
    box, exercise = drawn_exercise(page)
    answer(box, f"{exercise.start}\n= {exercise.start} + I", "wrong")
    rule, record = exercise.hint().rule, page.locator(".rp-record")
    expect(record).to_have_text(f"To practise again: {rule}.")
    answer(box, exercise.answer, "right")
    page.reload()
    expect(box.locator("textarea")).to_have_value(exercise.answer)
    expect(record).to_have_text(f"You have solved: transposes 1. To practise again: {rule}.")

    page.get_by_role("button", name="New exercise").click()
    box, exercise = drawn_exercise(page)
    assert json.loads(box.get_attribute("data-request"))["set"]["rule"] == rule
    answer(box, exercise.answer, "right")
    expect(record).to_have_text("You have solved: transposes 2.")


def test_the_playground_makes_a_link_that_opens_as_an_exercise(visit_served):
    page = visit_served("book/playground")
    form = page.locator(".rp-setter")
    form.get_by_label("The goal").fill("2 I")
    form.get_by_role("button", name="Make the link").click()
    expect(form.locator(".rp-question")).to_contain_text("not proved")
    expect(form.locator(".rp-address")).to_be_hidden()
    other = page.context.new_page()
    other.goto(page.url)
    other.get_by_label("The goal").fill("I")
    expect(form.get_by_label("The goal")).to_have_value("I")
    form.get_by_role("button", name="Make the link").click()
    expect(form.locator(".rp-address")).to_be_visible()

    page.goto(form.locator(".rp-address").input_value())
    box = page.locator(".rp-slot .rp-answer")
    expect(hint(box)).to_contain_text("transpose")
    answer(box, "(I - 2P)^T (I - 2P) = I", "wrong")
    answer(box, "(I - 2P)^T (I - 2P) = I - 4P + 4PP = I", "right")


def test_text_from_a_link_stays_text(visit_served):
    markup = "<img src=x onerror=alert(1)>"
    fields = {"given": f"A : n x n % {markup}\n{markup}", "start": "A", "goal": "A"}
    page = visit_served(PRACTICE, "#" + urlencode(fields))
    expect(page.locator(".rp-question")).to_contain_text("<img")
    assert not page.locator("[data-kind=practice] img").count()
