import io
import re
import threading

import docx
import pytest
from openpyxl import load_workbook
from PIL import Image
from playwright.sync_api import expect

from pincite.pipeline.answering import prompts
from tests.capable import answered
from tests.contracts import AMENDMENT, SERVICES, lease
from tests.samples import lines, pdf
from tests.service.calls import finished, upload
from tests.service.page.steps import (
    BOOK,
    LAW,
    SUPPLY,
    WHICH_LAW,
    ask,
    check_accessibility,
    choose_files,
    confirm,
    downloaded,
    fail_once,
    press,
)

LEASE = "Lease\n\n1. The rent is due in March."


def test_answers_are_kept_shared_copied_and_go_only_with_what_they_quote(visit, api):
    upload(api, "a.pdf", SUPPLY)
    upload(api, "lease.txt", LEASE)
    page = visit()
    headline, listed = page.locator("#answer .headline"), page.locator("#answers a")
    page.get_by_label("Select a.pdf").check()
    ask(page, WHICH_LAW)
    expect(headline).to_have_text("Nevada")
    page.get_by_label("Select a.pdf").uncheck()
    page.get_by_label("Select lease.txt").check()
    ask(page, "When is the rent due?")
    expect(headline).to_have_text("March")
    page.reload()
    expect(headline).to_have_text("March")
    page.go_back()
    expect(headline).to_have_text("Nevada")
    expect(listed).to_have_text(["When is the rent due?", WHICH_LAW])
    check_accessibility(page)

    press(page, "Copy with pincites")
    expect(page.locator("#notices")).to_contain_text("Copied")
    copied = page.evaluate("navigator.clipboard.readText()")
    exported = "\n".join(each.text for each in docx.Document(io.BytesIO(downloaded(page, "Export to Word"))).paragraphs)
    for text in (copied, exported):
        assert "Asked of only 1 of the matter's 2 documents (a.pdf), as of " in text
        assert "laws of Nevada.” (a.pdf, §6.2, p. 2)" in text

    press(page, "Copy link")
    link = page.evaluate("navigator.clipboard.readText()")
    (colleague := visit(name="Bo")).goto(link)
    expect(colleague.locator("#answer .headline")).to_have_text("Nevada")
    page.get_by_label("Delete lease.txt").click()
    confirm(page, "Delete")
    expect(colleague.locator("#answers a")).to_have_text([WHICH_LAW])
    expect(colleague.locator("#documents li")).to_have_count(1)
    expect(listed).to_have_text([WHICH_LAW])
    expect(headline).to_have_text("Nevada")


def test_a_question_outlasts_a_reload_and_shows_its_turns_its_working_and_its_date(visit, api, reader):
    upload(api, "services.txt", SERVICES)
    checked, may_answer = iter([False, True]), threading.Event()
    working = [{"expression": "$8,000 * 12", "result": "$96,000"}]
    reader.replies(answered("$96,000", "monthly fee", said="A year costs $96,000.", calculations=working))
    reader.scripts[prompts.CHECKING] = lambda _: (
        {"supported": may_answer.wait(60)} if next(checked) else {"supported": False, "objection": "Which year?"}
    )
    page = visit()
    page.get_by_label("As of").fill("2024-03-01")
    try:
        ask(page, "What does a year cost?")
        expect(page.locator(".pending .objection")).to_contain_text("Which year?")
        page.reload()
        page.locator(".pending .ledger").get_by_role("button").first.click()
        expect(page.locator("mark").first).to_contain_text("monthly fee")
        check_accessibility(page)
    finally:
        may_answer.set()
    expect(page.locator("#answer .headline")).to_have_text("$96,000")
    expect(page.locator("#scope")).to_contain_text("as of 1 March 2024")
    page.get_by_text("How this was reached").click()
    expect(page.locator(".calculation").first).to_contain_text("$8,000 * 12 = $96,000")

    upload(api, "amendment.txt", AMENDMENT)
    expect(page.locator("#answer .warning")).to_contain_text("a later paper to services.txt, has been added since")


def test_a_follow_up_belongs_to_its_answer_outlasts_a_deletion_and_moves_to_a_named_contract(visit, api, reader):
    for name, rent in (("Osprey", 900), ("Kestrel", 700), ("Wren", 500)):
        upload(api, f"{name}.txt", lease(name, f"Rent is ${rent} per month."))
    rent = answered("$900", "$900")
    reader.replies(lambda request: answered("$700", "$700") if "Question: What about" in request else rent)
    other = api.post("/ask", json={"question": "Another question?"}).json()["id"]
    page = visit("ask?in=Osprey.txt%0AWren.txt")
    ask(page, "What is the rent?")
    expect(page.locator("#scope")).to_contain_text("only 2 of the matter's 3 documents (Osprey.txt, Wren.txt)")

    page.get_by_label("Question", exact=True).fill("What about the Kestrel lease?")
    page.locator(f"#answers a[href*='{other}']").click()
    expect(page.get_by_label("Follows “What is the rent?”")).to_be_checked()
    api.delete("/documents/Wren.txt").raise_for_status()
    expect(page.locator("#documents li")).to_have_count(2)
    press(page, "Ask")
    expect(page.locator("#answer .headline")).to_have_text("$700")
    expect(page.locator("#answer")).to_contain_text("Follows What is the rent?")
    assert "Earlier question: What is the rent? Its answer: $900" in reader.requests()[-1]


def test_an_answer_across_contracts_has_a_table_that_sorts_opens_exports_and_becomes_a_column(visit, api, reader):
    for name, notice in (("Ash", "90 days"), ("Box", "1 year"), ("Elm", "2 months"), ("Fir", "30 days")):
        upload(api, f"{name}.txt", lease(name, f"Notice is {notice}.", "The roof is sound. " * 200))
    api.put("/playbooks/short", json={"yaml": BOOK}).raise_for_status()
    column = {"name": "Notice", "question": "How much notice is due?", "type": "period"}
    reader.plans(columns=[column], conditions=[{"column": "Notice", "test": ">", "value": "40 days"}])
    reader.replies(lambda request: answered(*re.search(r"Notice is (.*)\.", request).group(1, 0)))
    ask(page := visit(), "Which need more than 40 days' notice?")
    press(table := page.locator("#across"), "Notice")
    expect(table.locator("tbody th")).to_have_text(["Fir.txt", "Elm.txt", "Ash.txt", "Box.txt"])
    table.get_by_role("button", name="2 months").click()
    expect(page.locator("mark")).to_contain_text("Notice is 2 months.")
    check_accessibility(page)
    book = load_workbook(io.BytesIO(downloaded(page, "Excel")))
    assert [each.value for each in book["Contracts"][5]][:3] == ["Fir.txt", "No", "30 days"]
    assert "all 4 documents" in book["Question"]["A3"].value

    press(table, "Keep as a column")
    page.get_by_label("In the review of").select_option("short")
    confirm(page, "Keep")
    expect(page.locator("th.chosen")).to_have_text("Notice")
    item = api.get("/playbooks/short").json()["items"][-1]
    assert (item["question"], item["type"]) == (column["question"], "duration")
    assert finished(api, api.get("/jobs").json()["items"][0])["playbook"] == "short"


def test_a_question_that_names_one_contract_has_no_warning_for_each_of_the_others(visit, api):
    for name in ("Ash", "Box", "Elm", "Fir"):
        upload(api, f"{name}.txt", lease(name, "The rent is due in March."))
    ask(page := visit(), "When is the rent due under Elm.txt?")
    expect(page.locator("#answer .headline")).to_have_text("March")
    assert page.locator("#answer .warning").count() <= 1


def test_an_earlier_answer_opens_in_sight_and_the_viewer_keeps_its_place(visit, api):
    upload(api, "a.pdf", SUPPLY)
    for number in range(12):
        api.post("/ask", json={"question": f"{WHICH_LAW} {'?' * number}"})
    page = visit()
    page.locator("#answers a").last.click()
    expect(page.locator("#answer .headline")).to_be_in_viewport()
    expect(page.locator(".highlight")).to_be_in_viewport()
    press(page, "Larger")
    expect(page.locator(".highlight")).to_be_in_viewport()
    page.locator("[data-page='1']").evaluate("leaf => leaf.scrollIntoView()")
    for step in ("Larger", "Text", "Pages"):
        press(page, step)
        expect(page.locator("[data-page='1']")).to_be_in_viewport(ratio=0.3)
    expect(page.locator(".highlight")).not_to_be_in_viewport()
    with page.expect_download() as download:
        press(page, "Export to Word")
    assert download.value.suggested_filename.startswith("by-which-laws-is-this-agreement-governed-")


def test_the_viewer_highlights_goes_to_a_page_finds_downloads_and_follows_a_replacement(visit, api):
    page = visit()
    expect(page.locator("#asking")).to_contain_text("no documents in this matter yet")
    fail_once(page, "**/documents")
    choose_files(page, **{"a.pdf": SUPPLY})
    press(page.locator("#uploads"), "Try again")
    expect(page.locator("#documents")).to_contain_text("3 pages")

    fail_once(page, "**/pages/2/*")
    ask(page, WHICH_LAW)
    press(page.locator("#sheet"), "Try again")
    page.locator("#answer .quote").first.click()
    highlight, picture = page.locator(".highlight"), page.get_by_alt_text("Page 2")
    expect(highlight).to_be_in_viewport()
    expect(picture).to_have_js_property("naturalWidth", 1200)
    box, frame = highlight.bounding_box(), picture.bounding_box()
    around = {"x": frame["x"] + 5, "y": box["y"] - 30, "width": frame["width"] - 10, "height": 60}
    ink = Image.open(io.BytesIO(page.screenshot(clip=around))).convert("L").point(lambda g: 255 * (g < 210)).getbbox()
    left = box["x"] - around["x"]
    assert ink == pytest.approx((left, 30, left + box["width"], 30 + box["height"]), abs=4)

    expect(number := page.get_by_label("Go to page")).to_have_value("2")
    number.fill("3")
    number.press("Enter")
    page.reload()
    expect(page.get_by_alt_text("Page 3")).to_be_in_viewport(ratio=0.3)
    page.get_by_label("Find in the document").fill("notices  TO")
    for place in ("1 of 2", "2 of 2"):
        page.keyboard.press("Enter")
        expect(page.locator(".find")).to_contain_text(place)
    expect(page.locator("[data-page='1'] .found")).to_be_in_viewport()
    assert downloaded(page, "Download") == SUPPLY

    press(page, "Text")
    expect(page.locator("[data-page='2']")).to_have_text(LAW)
    choose_files(page, **{"a.pdf": pdf(lines("The laws of Utah govern."))})
    press(page, "Replace it")
    expect(page.locator("#sheet")).to_have_text("The laws of Utah govern.")
    expect(page.locator("#answer")).to_contain_text("has been replaced since")


def test_waiting_uploads_outlast_a_change_of_matter_and_a_reload(visit, api):
    page, held = visit(), []
    page.route("**/documents", lambda route: held.append(route), times=1)
    choose_files(page, **{"a.txt": b"One.", "b.txt": b"Two.", "c.txt": b"Three."})
    page.get_by_label("Matter").select_option("default")
    expect(page.locator("#uploads li")).to_contain_text([f"For the matter {api.matter}"] * 3)
    page.on("dialog", lambda warning: warning.accept())
    page.reload()
    page.get_by_label("Matter").select_option(api.matter)
    expect(page.locator("#documents .name")).to_have_text(["a.txt", "b.txt", "c.txt"])
    expect(page.locator("#uploads li")).to_have_count(0)
    assert (len(held), api.backend.matter("default").library().list()) == (1, [])
