import io

import docx
import pytest
from PIL import Image
from playwright.sync_api import expect

from tests.samples import lines, pdf
from tests.service.calls import upload
from tests.service.page.steps import (
    LAW,
    SUPPLY,
    WHICH_LAW,
    ask,
    check_accessibility,
    choose_files,
    confirm,
    downloaded,
    press,
)

LEASE = "Lease\n\n1. The rent is due in March."


def test_answers_are_kept_shared_copied_and_go_only_with_what_they_quote(visit, api):
    upload(api, "a.pdf", SUPPLY)
    upload(api, "lease.txt", LEASE)
    page = visit()
    headline, listed = page.locator("#answer .headline"), page.locator("#answers a")
    page.get_by_label("Ask only of a.pdf").check()
    ask(page, WHICH_LAW)
    expect(headline).to_have_text("Nevada")
    page.get_by_label("Ask only of a.pdf").uncheck()
    page.get_by_label("Ask only of lease.txt").check()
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
        assert "The contract names Nevada for this." in text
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


def test_the_text_shows_while_it_is_read_and_a_follow_up_keeps_scope_and_question(visit, api):
    upload(api, "a.pdf", SUPPLY)
    upload(api, "other.txt", "Notices to the Supplier go to Perth.")
    page, reader = visit(), api.backend.models.reader
    page.get_by_label("Ask only of a.pdf").check()
    reader.may_read.clear()
    ask(page, "Where do notices to the Buyer go?")
    expect(page.locator(".reading")).to_contain_text("Notices to the Buyer go to Leeds.")
    reader.may_read.set()
    expect(page.locator("#answer .headline")).to_have_text("Leeds")

    page.get_by_label("Ask only of a.pdf").uncheck()
    ask(page, "and for the Supplier?")
    expect(page.locator("#answer h2")).to_have_text("Where do notices to the Supplier go?")
    expect(page.locator("#answer")).to_contain_text("Limited to a.pdf")
    statement = page.get_by_label("Statements").get_by_role("listitem").first
    expect(statement.locator("p")).to_have_text("The contract names Reno for this.")
    press(page, "other.txt")
    statement.get_by_role("button").click()
    press(page, "Text")
    expect(page.locator("mark").first).to_contain_text("Notices to the Supplier go to Reno.")


def test_the_viewer_highlights_goes_to_a_page_finds_downloads_and_follows_a_replacement(visit, api):
    page = visit()
    expect(page.locator("#asking")).to_contain_text("no documents in this matter yet")
    page.route("**/documents", lambda route: route.abort(), times=1)
    choose_files(page, **{"a.pdf": SUPPLY})
    press(page.locator("#uploads"), "Try again")
    expect(page.locator("#documents")).to_contain_text("3 pages")

    page.route("**/pages/2/*", lambda route: route.abort(), times=1)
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
