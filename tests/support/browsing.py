"""Settings of the tests that drive a browser."""

from playwright.sync_api import expect

WIDTHS = {"desktop": 1400, "phone": 360}
PATIENCE = 180_000  # Milliseconds. Only a broken page waits this long.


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
