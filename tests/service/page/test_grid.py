"""Columns, decisions that meet trouble, and the keyboard."""

from playwright.sync_api import expect

from tests.service.calls import bearer
from tests.service.page.steps import (
    COVER,
    LAW,
    cell,
    check_accessibility,
    confirm,
    fail_once,
    open_cell,
    press,
    reviewed,
    sign_in,
)

RULING = {"playbook": "short", "document": "a.pdf", "item": "Law", "verdict": "accept"}


def test_a_typed_question_becomes_a_column_that_filters_and_sorts(visit, api):
    insurers = {"a.txt": "Zurich", "b.txt": "Lloyds", "c.txt": "Zurich"}
    texts = {name: f"{LAW}\n\n{COVER.replace('Lloyds', each)}\n\n7.1 See {name}" for name, each in insurers.items()}
    page, question = visit(reviewed(api, texts)), "With whom does the Supplier keep a policy?"
    page.get_by_label("Question for a new column").fill(question)
    page.keyboard.press("Enter")
    column = page.locator(f"td[data-item='{question}']")
    expect(column).to_have_text(["Zurich", "Lloyds", "Zurich"])
    expect(cell(page, "Law")).to_have_text("Nevada")
    press(page.locator("thead"), question)
    page.reload()
    expect(column).to_have_text(["Lloyds", "Zurich", "Zurich"])
    page.get_by_label("Its value").select_option(label="Zurich (2)")
    expect(column).to_have_text(["Zurich", "Zurich"])
    check_accessibility(page)

    (shown := page.get_by_label("Show")).focus()
    page.keyboard.press("n")
    expect(page.locator("#cell h2")).to_have_text("Insurance")
    expect(shown).to_have_value("all")
    (correct := page.locator("#cell").get_by_role("button", name="Correct", exact=True)).focus()
    for key, focused in (
        ("Enter", page.locator("dialog :focus")),
        ("Escape", correct),
        ("Escape", page.get_by_role("grid")),
    ):
        page.keyboard.press(key)
        expect(focused).to_be_focused()


def test_accept_meets_a_changed_passage_and_a_lost_reply_counts_as_saved(visit, api, service):
    page, held = visit(reviewed(api)), []
    law = open_cell(page, "Law")
    page.route("**/decisions", lambda route: route.fallback() if held else held.append(route))
    with page.expect_request("**/decisions"):
        page.keyboard.press("a")
    moved = RULING | {"verdict": "correct", "value": "Nevada", "passages": ["keeps a policy"]}
    api.post("/decisions", json=moved, headers=bearer(service.keys["Bo"])).raise_for_status()
    expect(law).to_have_text("✓ Nevada")
    held[0].fallback()
    expect(page.locator("dialog .sides > div")).to_contain_text(["keeps a policy", "laws of Nevada"])
    confirm(page, "Keep theirs")

    fail_once(page, "**/decisions", after_sending=True)
    page.keyboard.press("c")
    page.keyboard.type("Utah\n")
    expect(page.get_by_role("dialog")).to_contain_text("cannot be reached")
    confirm(page, "Save")
    expect(page.get_by_role("dialog")).to_have_count(0)
    expect(law).to_have_text("✓ Utah")
    assert api.get("/decisions").json()["total"] == 2

    insurance = open_cell(page, "Insurance")
    fail_once(page, "**/decisions", after_sending=True)
    page.keyboard.press("a")
    expect(insurance).to_have_text("⚑ ✓ Not found")
    expect(page.locator("#notices")).to_be_empty()
    page.keyboard.type("aa")
    page.keyboard.press("u")
    expect(insurance).to_have_text("⚑ Not found by the scan")


def test_the_review_after_teaching_runs_without_the_page(visit, api):
    page = visit(reviewed(api))
    api.post("/decisions", json=RULING).raise_for_status()
    with page.expect_response(lambda reply: reply.request.method == "POST"):
        press(page, "Teach")
    page.reload()
    press(page, "Taught on 1 document.")
    confirm(page, "Close")
    expect(page.locator("#job")).to_contain_text("Choose a cell")
    assert [each["kind"] for each in api.get("/jobs").json()["items"]] == ["review", "teach", "review"]

    press(page, "Redo")
    with page.expect_request(lambda request: '"redo":true' in (request.post_data or "")):
        confirm(page, "Redo it")
    expect(page.get_by_role("dialog")).to_have_count(0)

    untried = {"item": "Audit", "taught": True, "documents": 2, "precision": None, "recall": None}
    report = "(items) => import('/page/review/jobs.js').then((jobs) => jobs.teachingReport({documents: 2, items}))"
    page.evaluate(report, [untried])
    expect(page.get_by_role("dialog")).to_contain_text("no clause yet to measure them on: Audit")
    expect(page.get_by_role("dialog")).not_to_contain_text("better")
    confirm(page, "Close")


def test_messages_fit_the_form_and_the_role_and_signing_out_warns_of_an_edit(browse, api, service):
    page = browse(f"{api.root}/#{api.matter}/playbooks?new=yes")
    sign_in(page, service.keys["Bo"])
    page.get_by_label("Name", exact=True).fill("Leases")
    press(page, "Add an item")
    expect(page.get_by_label("Title")).to_be_focused()
    press(page, "Remove this item")
    press(page, "New item")
    page.get_by_label("Type of answer").select_option("duration")
    for label, value in {"Title": "Notice", "Question": "How long?", "At least": "9 days", "At most": "2 days"}.items():
        page.get_by_label(label, exact=True).fill(value)
    press(page, "Save")
    expect(page.locator("#notices")).to_contain_text("“At least” is more than “At most”")
    press(page, "Sign out")
    expect(page.get_by_role("dialog")).to_contain_text("Your changes to Leases have not been saved.")
    confirm(page, "Sign out")

    expect(page).to_have_url(f"{api.root}/")
    page.goto(f"{api.root}/#{api.matter}/review")
    sign_in(page, api.backend.keys.add("Rae", "reader", [api.matter]))
    expect(page.locator("#grid")).to_contain_text("A reviewer can add some.")
    reviewed(api)
    open_cell(page, "Parties")
    expect(page.locator("#job")).to_contain_text("a reviewer can run the review")
    expect(page.get_by_role("main")).not_to_contain_text("Run review")
