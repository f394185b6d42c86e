from playwright.sync_api import expect

from tests.samples import agreement
from tests.service.page.steps import cell, check_accessibility, confirm, open_cell, press, reviewed


def edit(page, title, **values):
    page.locator(".items .name", has=page.get_by_text(title, exact=True)).click()
    for label, value in values.items():
        page.get_by_label(label, exact=True).fill(value)


def test_a_playbook_is_made_in_a_form_copied_and_deleted(visit, api):
    page, name = visit("playbooks"), "Müller & Söhne: leases (2027)"
    press(page, "New playbook")
    page.get_by_label("Name", exact=True).fill(name)
    page.get_by_label("Title").fill("Notice")
    page.get_by_label("Question", exact=True).fill("How much notice ends the lease?")
    page.get_by_label("Type of answer").select_option("duration")
    page.get_by_label("At least").fill("a while")
    page.get_by_label("Example clauses").fill("Either party may end it on 90 days' notice.\n\nNo: it is 3 months.\n")
    page.get_by_label("Terms that its cell gives").fill("who: Who may give notice?")
    press(page, "Save")
    expect(page.locator("#notices")).to_contain_text('"a while" is not a duration')
    check_accessibility(page)

    page.reload()
    page.get_by_label("At least").fill("30 days")
    press(page, "Paste a list of questions")
    page.keyboard.type("1. Is subletting allowed?\n2. Who pays the rates?")
    confirm(page, "Add them")
    expect(page.locator(".items > li")).to_have_count(3)
    press(page, "Save")
    expect(page.get_by_role("link", name=name)).to_have_attribute("aria-current", "true")
    notice, subletting, _ = api.get("/playbooks/muller-sohne-leases-2027").json()["items"]
    assert (notice["rule"]["at_least"], notice["fields"]) == ("30 days", {"who": "Who may give notice?"})
    assert (notice["examples"]["yes"][1:], subletting["type"]) == (["No: it is 3 months."], "yes/no")

    press(page, "Copy")
    page.get_by_label("The copy's name").fill(name)
    confirm(page, "Make the copy")
    expect(page.get_by_role("dialog")).to_contain_text("already a playbook named")
    page.get_by_label("The copy's name").fill("Second")
    confirm(page, "Make the copy")
    expect(page.get_by_label("Name", exact=True)).to_have_value("Second")
    press(page, "Edit as YAML")
    assert "at_least: 30 days" in page.get_by_label("YAML").input_value()
    press(page, "Delete")
    confirm(page, "Delete")
    expect(page.get_by_role("link", name="Second")).to_have_count(0)
    expect(page.get_by_role("link", name=name)).to_be_visible()


def test_edits_that_meet_are_both_shown_and_saving_names_the_decisions_that_it_affects(visit, api):
    reviewed(api)
    api.post("/decisions", json={"playbook": "short", "document": "a.pdf", "item": "Law", "verdict": "accept"})
    ann, bo = visit("playbooks?playbook=short"), visit("playbooks?playbook=short", "Bo")
    edit(ann, "Law", Question="Whose laws govern?")
    edit(bo, "Insurance", Question="Must the Supplier be insured?")
    press(bo, "Save")
    expect(bo.locator("#notices")).to_contain_text("Saved")
    bo.get_by_role("link", name="Open its review").click()

    expect(ann.locator("#editor .warning")).to_contain_text("saved since you began")
    press(ann, "Save")
    expect(ann.locator("dialog label:has(:checked)")).to_have_text(
        ["YoursQuestion: Whose laws govern?", "TheirsQuestion: Must the Supplier be insured?"]
    )
    confirm(ann, "Keep editing")
    expect(ann.get_by_label("Question", exact=True)).to_have_value("Whose laws govern?")
    press(ann, "Save")
    confirm(ann, "Save these")
    expect(ann.get_by_role("dialog")).to_contain_text("Law: the decisions in 1 document will have to be confirmed")
    confirm(ann, "Save")
    open_cell(bo, "Law")
    expect(bo.locator("#cell")).to_contain_text("To be confirmed")
    questions = [item["question"] for item in api.get("/playbooks/short").json()["items"]]
    assert questions == ["Whose laws govern?", "Must the Supplier be insured?"]

    edit(ann, "Insurance", Title="Cover")
    api.delete("/playbooks/short").raise_for_status()
    expect(ann.locator("#editor .warning")).to_contain_text("deleted since you began")
    press(ann, "Save")
    expect(ann.get_by_role("link", name="Short list")).to_have_attribute("aria-current", "true")
    expect(ann.locator(".items b")).to_have_text(["Law", "Cover"])


def test_teaching_on_one_decision_spoils_no_answer_and_can_be_undone(visit, api):
    laws = ["Nevada", "Utah"]
    page = visit(reviewed(api, {f"{law}.txt": agreement("Agreement", f"{law} Ltd", "Tern Inc.", law) for law in laws}))
    open_cell(page, "Law")
    page.keyboard.press("a")
    expect(cell(page, "Law")).to_have_text("✓ Nevada")
    press(page, "Teach")
    expect(page.get_by_role("dialog")).to_contain_text("No item measured better")
    page.keyboard.press("Escape")
    expect(page.locator("#job")).to_contain_text("Taught on 1 document")
    expect(cell(page, "Law", 1)).to_have_text("Utah")
    press(page, "Undo teaching")
    confirm(page, "Undo it")
    expect(page.locator("#job")).to_have_text("Choose a cell to see its evidence.")
    assert "taught:" not in api.get("/playbooks/short").json()["yaml"]
