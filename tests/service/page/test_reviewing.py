import io

from playwright.sync_api import expect
from pypdf import PdfReader

from tests.service.calls import upload
from tests.service.page.steps import (
    COVER,
    LAW,
    SUPPLY,
    as_first_admin,
    cell,
    check_accessibility,
    confirm,
    downloaded,
    fail_once,
    open_cell,
    press,
    reviewed,
)
from tests.service.stand_ins import stand_in_models


def test_a_slip_is_undone_by_key_or_button_and_the_address_keeps_the_cell(visit, api):
    page = visit(reviewed(api))
    law = open_cell(page, "Law")
    for undo in (lambda: page.keyboard.press("u"), lambda: press(page, "Undo")):
        page.keyboard.press("r")
        expect(law).to_have_text("✓ Not found")
        undo()
        expect(law).to_have_text("Nevada")
        expect(page.locator("#cell .quote")).to_contain_text("laws of Nevada")
    page.keyboard.type("aru")  # Faster than the service answers.
    page.get_by_text("History: 7 steps").click()
    expect(page.locator("#history li").nth(1)).to_contain_text("Rejected by Ann")
    expect(law).to_have_text("✓ Nevada")
    check_accessibility(page)

    open_cell(page, "Insurance")
    page.get_by_role("link", name="Ask").click()
    page.go_back()
    expect(page.locator("#cell h2")).to_have_text("Insurance")
    page.go_back()
    page.reload()
    expect(law).to_have_attribute("aria-selected", "true")
    expect(page.locator(".highlight")).to_be_in_viewport()

    fail_once(page, "**/decisions")
    page.keyboard.press("r")
    expect(page.locator("#notices")).to_contain_text("That was not recorded")
    page.keyboard.press("ArrowRight")
    page.keyboard.press("a")
    expect(page.locator("#notices")).to_be_empty()
    expect(law).to_contain_text("Decision not saved")


def test_a_missed_passage_is_chosen_by_keyboard_from_the_nearest_or_by_selection(visit, api):
    hostile = "😀 <img src=x onerror=alert(1)> & <b>bold</b>."
    page = visit(reviewed(api, {"<i>a.txt": f"{hostile}\n\n7. Cover. 😀 The Seller keeps a policy.\n\n{LAW}"}))
    insurance, quote = open_cell(page, "Insurance"), page.locator("#cell .quote q").first
    expect(page.locator(".text p").first).to_have_text(hostile)
    assert page.locator("main img, main i, #sheet b").count() == 0

    def undo():
        expect(insurance).to_contain_text("✓")
        page.keyboard.press("u")
        expect(insurance).to_have_text("⚑ Not found by the scan")

    page.keyboard.press("m")
    expect(page.get_by_role("radio").first).to_be_visible()
    check_accessibility(page)
    page.keyboard.press("Escape")
    assert page.locator("dialog").count() == 0  # At once, or the next keys would decide the cell.
    page.keyboard.press("m")
    page.keyboard.type("seller policy\n")
    expect(page.locator(".passages label").first).to_contain_text("keeps a policy")
    for key in ("Tab", "Tab", "Space", "Enter"):
        page.keyboard.press(key)
    expect(page.locator("#cell .tag.decided")).to_contain_text("Passage added by Ann")
    expect(quote).to_contain_text("The Seller keeps a policy.")
    undo()

    nearest = quote.inner_text()
    page.get_by_role("button", name="Use this passage").first.click()
    expect(page.locator("mark")).to_have_text(nearest)
    undo()

    page.locator("p[data-clause='7']").evaluate(
        "p => getSelection().setBaseAndExtent(p.firstChild, p.textContent.indexOf('The'), p.firstChild, p.textContent.length)"  # noqa: E501
    )
    press(page, "Missed passage")
    expect(insurance).to_contain_text("✓")
    expect(quote).to_have_text("The Seller keeps a policy.")


def test_a_laptop_keeps_its_rows_a_phone_its_viewer_and_a_double_click_decides_nothing(visit, api):
    page = visit(reviewed(api, {"a.pdf": SUPPLY} | {f"b{number}.txt": f"{LAW} {number}" for number in range(9)}))
    cell(page, "Law", 9).dblclick()
    expect(page.locator("#cell")).to_contain_text("b8.txt")
    for row in (0, 9):
        expect(cell(page, "Law", row)).to_be_in_viewport(ratio=0.9)
    reject = page.get_by_role("button", name="Not in the contract")

    page.set_viewport_size({"width": 375, "height": 667})
    expect(reject).to_be_in_viewport()
    target = reject.bounding_box()
    page.mouse.move(target["x"] + 5, target["y"] + 5)
    page.mouse.down(click_count=2)  # The second half of a double tap that opened the cell.
    page.mouse.up(click_count=2)
    press(page, "Close")
    open_cell(page, "Law")
    expect(page.locator(".highlight")).to_be_in_viewport()
    assert api.get("/decisions").json()["total"] == 0
    for screen in page.get_by_role("navigation").get_by_role("link").all():
        screen.click()
        expect(screen).to_have_attribute("aria-current", "page")
        assert page.evaluate("document.documentElement.scrollWidth") == 375


def test_colleagues_see_each_others_work_and_choose_when_decisions_meet(visit, api):
    ann, bo = visit(place := reviewed(api)), visit(place, "Bo")
    open_cell(ann, "Law")
    ann.keyboard.press("c")
    ann.keyboard.type("Utah")
    ann.get_by_label("Note").fill("See the side letter")
    open_cell(bo, "Law")
    bo.keyboard.press("c")
    bo.keyboard.type("Ohio\n")
    expect(cell(ann, "Law")).to_have_text("⚑ ✓ Ohio")

    confirm(ann, "Save")
    expect(ann.get_by_role("dialog")).to_contain_text("Bo has decided this cell meanwhile")
    expect(ann.locator("dialog .sides > div")).to_contain_text(["TheirsOhio", "YoursUtahSee the side letter"])
    confirm(ann, "Save mine")
    upload(api, "new.txt", COVER)
    expect(bo.locator("#cell .tag.decided")).to_contain_text("See the side letter")
    expect(bo.locator("td[data-item='Law']")).to_have_text(["✓ Utah", "Not run"])

    bo.get_by_label("Export format").select_option("pdf")
    pages = PdfReader(io.BytesIO(downloaded(bo, "Export"))).pages
    notes = "\n".join(note.get_object()["/Contents"] for page in pages for note in page.get("/Annots", ()))
    assert ("Corrected by Ann" in notes, "(Insurance was not found by the scan)" in notes) == (True, True)

    bo.keyboard.press("u")
    confirm(bo, "Undo it")
    press(bo, "Run review")
    expect(ann.locator("td[data-item='Law']")).to_have_text(["⚑ ✓ Ohio", "Not found by the scan"])

    ann.get_by_role("link", name="Ask").click()
    ann.get_by_label("Delete a.pdf").click()
    confirm(ann, "Delete")
    expect(ann.get_by_role("dialog")).to_contain_text("a.pdf has 2 decisions")
    confirm(ann, "Delete the decisions too")
    expect(bo.locator("tbody tr")).to_have_count(1)


def test_the_printed_link_signs_in_and_its_first_decision_asks_for_a_name(browse, serve):
    api = serve(stand_in_models())
    page = browse(as_first_admin(api), f"default/{reviewed(api)}")
    open_cell(page, "Law")
    page.keyboard.press("a")
    expect(page.get_by_role("dialog")).to_contain_text("Who is reviewing?")
    page.keyboard.type("Cy Young\n")
    expect(page.locator("#cell .tag")).to_contain_text("Accepted by Cy Young")
    page.go_back()
    page.go_back()
    assert "key=" not in page.url
