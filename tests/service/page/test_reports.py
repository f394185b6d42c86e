import io

import docx
from playwright.sync_api import expect

from tests.service.calls import run_job, upload
from tests.service.page.steps import LAW, OPENING, check_accessibility, confirm, downloaded, open_cell, press
from tests.service.stand_ins import PlainChecker

TERM = "2.1 This Agreement shall expire on December 31, 2021, unless sooner terminated or extended."
RENEWAL = (
    "2.2 This Agreement shall automatically renew for successive one (1) year terms, unless either party gives"
    " written notice of non-renewal at least sixty (60) days before the end of the then-current term."
)
EXIT = "9.1 This Agreement may be terminated at any time without cause, upon 30 days written notice, by the Supplier."
CONTRACT = "\n\n".join(("Supply Agreement", OPENING, TERM, RENEWAL, LAW))


def test_the_calendar_works_out_its_dates_shows_their_clauses_and_exports(visit, api, monkeypatch):
    values = {"When does": "December 31, 2021", "For how long": "one (1) year", "How much notice": "sixty (60) days"}
    monkeypatch.setattr(
        PlainChecker,
        "extract",
        lambda _, passages, asked: [next((v for k, v in values.items() if k in asked), None)] * len(passages),
    )
    upload(api, "a.txt", CONTRACT)
    page = visit("calendar")
    expect(deadline := page.locator("#deadlines > li")).to_contain_text("No dates")
    deadline.get_by_role("link", name="Open its cell", exact=True).click()
    expect(page.locator("#cell h2")).to_have_text("Expiration Date")
    page.go_back()
    page.get_by_label("As of").fill("2027-10-01")
    press(page, "Work out the dates")
    expect(deadline).to_contain_text("Last day for notice: 1 November 2027 (in 31 days)")
    expect(deadline).to_contain_text("Renews itself after 31 December 2027")
    page.get_by_text("The working and its clauses").click()
    deadline.locator(".quote", has_text="automatically renew").first.click()
    expect(page.locator("mark")).to_contain_text("automatically renew")
    check_accessibility(page)
    assert b"20271101" in downloaded(page, "Export to a calendar")


def test_cells_give_their_terms_and_a_flag_follows_our_side(visit, api):
    upload(api, "a.txt", f"Supply Agreement\n\n{OPENING}\n\n{EXIT}")
    order = {"kind": "review", "playbook": "due-diligence", "items": [item := "Termination for convenience"]}
    run_job(api, **order, first_pass=True)
    page = visit("review?playbook=due-diligence")
    expect(ending := open_cell(page, item)).to_contain_text("Unconfirmed")
    run_job(api, **order)
    expect(page.locator(".term").first).to_contain_text("Supplier")
    for side, flags in (("Tern", ["Termination without cause is open to the other side"]), ("Ibis", [])):
        page.get_by_label("Our side").fill(side)
        page.keyboard.press("Enter")
        expect(page.locator("#cell .tag")).to_have_text(flags)
        expect(ending).to_contain_text("Supplier")
    page.get_by_role("button", name="Correct").click()
    page.get_by_label("Who", exact=True).fill("Tern")
    page.get_by_label("Notice", exact=True).fill("45 days")
    check_accessibility(page)
    confirm(page, "Save")
    expect(ending).to_have_text("⚑ ✓ Who: Tern; Notice: 45 days")


def test_a_summary_links_each_line_to_its_passage_and_exports(visit, api):
    upload(api, "a.txt", CONTRACT)
    page = visit("summary?playbook=due-diligence")
    expect(page.locator("#summary")).to_contain_text("Not read yet: Governing law")
    press(page, "Summarise it")
    expect(page.locator("#job")).to_have_count(0)
    page.locator("#summary li", has_text="Governing law").first.get_by_role("button").first.click()
    expect(page.locator("mark")).to_contain_text("laws of Nevada")
    expect(page.locator("#summary")).to_contain_text("Not found: ")
    check_accessibility(page)
    document = docx.Document(io.BytesIO(downloaded(page, "Export to Word")))
    assert any("Nevada" in each.text for each in document.paragraphs)
    unsettled = page.locator("#summary li", has=page.get_by_role("link", name="Open its cell")).first
    item = unsettled.locator("b").inner_text().rstrip(": ")
    unsettled.get_by_role("link").click()
    expect(page.locator("#cell h2")).to_have_text(item)
