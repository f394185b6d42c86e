"""Cancel cancels, a second click does nothing, and no upload vanishes or lands in the wrong place."""

from playwright.sync_api import expect

from tests.service.calls import until, upload, zipped
from tests.service.page.steps import (
    SUPPLY,
    WHICH_LAW,
    ask,
    check_accessibility,
    choose_files,
    confirm,
    open_cell,
    press,
    reviewed,
    sign_in,
)


def names(api):
    return [each["name"] for each in api.get("/documents").json()["items"]]


def test_cancel_withdraws_a_deletion_that_waits_behind_a_slow_question(visit, api):
    upload(api, "a.pdf", SUPPLY)
    page, reading = visit(), api.backend.reading
    api.backend.models.reader.may_read.clear()
    ask(page, WHICH_LAW)
    expect(page.locator(".reading")).to_be_visible()
    page.get_by_role("link", name="Admin").click()
    press(page, f"Remove {api.matter}")
    confirm(page, "Delete")
    until(lambda: reading.depth == 2)
    confirm(page, "Cancel")
    until(lambda: reading.depth == 1)
    api.backend.models.reader.may_read.set()
    until(lambda: reading.depth == 0)
    assert names(api) == ["a.pdf"]


def test_a_double_click_on_delete_does_not_delete_the_decisions(visit, api):
    reviewed(api)
    api.post("/decisions", json={"playbook": "short", "document": "a.pdf", "item": "Law", "verdict": "accept"})
    page = visit()
    page.get_by_label("Delete a.pdf").click()
    confirm(page, "Delete")
    expect(second := page.get_by_role("button", name="Delete the decisions too")).to_be_disabled()
    expect(second).to_be_enabled()
    second.hover()
    page.mouse.down(click_count=2)
    page.mouse.up(click_count=2)
    confirm(page, "Cancel")
    assert names(api) == ["a.pdf"]


def test_an_archive_says_what_was_refused_and_a_newer_one_asks_to_replace(visit, api):
    page = visit()
    choose_files(page, **{"room.zip": zipped({"a.txt": "One.", "b.pdf": "no PDF", "c.txt": "Two."})})
    expect(uploads := page.locator("#uploads")).to_contain_text("2 added, 1 refused.")
    page.reload()
    expect(uploads).to_contain_text("b.pdfDamaged, or not a PDF.")
    check_accessibility(page)
    press(uploads, "Dismiss")
    choose_files(page, **{"room.zip": zipped({"a.txt": "Ten."})})
    expect(uploads).to_contain_text("A different file of this name is in the matter.")
    press(uploads, "Replace it")
    expect(uploads).to_contain_text("1 replaced, 1 no longer in it.")
    assert api.get("/text/room.zip/a.txt").json()["text"] == "Ten."
    press(uploads, "Dismiss")


def test_a_refused_upload_is_not_sent_again_by_a_reload(visit, api):
    upload(api, "a.txt", "One.")
    choose_files(page := visit(), **{"a.txt": b"Two."})
    expect(page.locator("#uploads")).to_contain_text("Replace it")
    api.delete("/documents/a.txt").raise_for_status()
    page.reload()
    choose_files(page, **{"later.txt": b"Three."})
    expect(page.locator("#documents")).to_contain_text("later.txt")
    assert names(api) == ["later.txt"]
    press(page.locator("#uploads"), "Dismiss")


def test_what_waited_for_a_removed_matter_does_not_enter_its_namesake(visit, api):
    page, held = visit("playbooks?new=yes"), []
    page.get_by_label("Name", exact=True).fill("Secret terms")
    page.get_by_role("link", name="Ask").click()
    page.route("**/documents", lambda route: held.append(route), times=1)
    choose_files(page, **{"a.txt": b"One."})
    expect(page.locator("#uploads")).to_contain_text("Sending")
    api.backend.remove_matter(api.matter, force=True).result()
    api.backend.matter(api.matter, create=True)
    upload(api, "new.txt", "Two.")
    expect(page.locator("#documents")).to_contain_text("new.txt")
    held[0].continue_()
    expect(page.locator("#uploads")).to_contain_text("has been removed")
    press(page.locator("#uploads"), "Dismiss")
    expect(visit("playbooks?new=yes").get_by_label("Name", exact=True)).to_have_value("")
    assert names(api) == ["new.txt"]


def test_an_open_dialog_gives_back_no_withdrawn_matter_and_keeps_none_on_screen(visit, browse, api):
    keys = api.backend.keys
    user = browse(f"{api.root}/#{api.matter}/{reviewed(api)}")
    sign_in(user, keys.add("..", "reviewer", ["default", api.matter]))
    open_cell(user, "Insurance")
    user.keyboard.press("m")
    expect(user.locator(".passages")).to_contain_text("Lloyds")
    press(admin := visit("admin"), "Change ..")

    keys.change("..", "reviewer", ["default"])
    expect(user.get_by_role("main")).to_contain_text("You have no matter named")
    assert "Lloyds" not in user.content()
    confirm(admin, "Save")
    expect(admin.get_by_role("dialog")).to_contain_text("another admin has changed this key")
    expect(admin.get_by_label(api.matter, exact=True)).not_to_be_checked()
    confirm(admin, "Save")
    expect(admin.get_by_role("dialog")).to_have_count(0)
    assert keys.grants()[0].matters == ("default",)

    keys.change("..", "reviewer", [api.matter])
    user.goto(f"{api.root}/#{api.matter}/ask")
    api.backend.models.reader.may_read.clear()
    ask(user, WHICH_LAW)
    expect(user.locator(".reading")).to_be_visible()
    press(admin, "Revoke ..")
    confirm(admin, "Revoke")
    expect(user.get_by_role("alert")).to_contain_text("may have been revoked")
    api.backend.models.reader.may_read.set()
    until(lambda: api.backend.reading.depth == 0)
    assert WHICH_LAW not in user.content()
