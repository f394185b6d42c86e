"""The list of documents: folders, the filter, the selection, and folders on their way in."""

from pathlib import Path

from playwright.sync_api import expect

from pincite.pipeline.storage.store import Store
from tests.contracts import AMENDMENT, SERVICES, lease
from tests.service.calls import upload, zipped
from tests.service.page.steps import BOOK, check_accessibility, choose_files, confirm, press


def test_folders_and_matches_are_selected_in_the_address_to_ask_review_and_delete(visit, api):
    upload(api, "services.txt", SERVICES, folder="Supply")
    upload(api, "change.txt", AMENDMENT, folder="Letters")
    for name in ("Ash", "Box", "Elm"):
        upload(api, f"{name}.txt", lease(name, "Rent is $9."), folder="Leases")
    api.put("/playbooks/short", json={"yaml": BOOK}).raise_for_status()
    page = visit()
    names = page.locator("#documents .name")
    expect(names).to_have_text(["Leases", "Ash.txt", "Box.txt", "Elm.txt", "Supply", "services.txt", "change.txt"])
    expect(page.locator(".later")).to_contain_text("change.txt")
    press(page, "Leases")
    page.get_by_label("Select Supply/services.txt").check()
    expect(names).to_have_count(4)
    page.reload()
    expect(page.locator("#asking")).to_contain_text("In 2 selected documents.")
    check_accessibility(page)

    press(page, "Clear the selection")
    page.get_by_label("Select the folder Leases").check()
    assert page.url.endswith("ask?in=Leases%2F")
    press(page, "Review the selected")
    page.get_by_label("Playbook").select_option("short")
    press(page, "Run review")
    expect(page.locator("td[data-item='Law']")).to_have_text(["Not found by the scan"] * 3)
    press(page, "Show all")
    expect(page.locator("td[data-item='Law']").last).to_have_text("Not run")

    page.get_by_role("link", name="Ask").click()
    page.get_by_label("Order of the documents").select_option("title")
    page.get_by_label("Filter the documents").fill("alder")
    page.get_by_label("Select all that match").check()
    press(page, "Delete the selected")
    confirm(page, "Delete")
    expect(page.locator("#room")).to_contain_text("No document matches.")
    assert api.get("/documents").json()["total"] == 3


def test_a_documents_status_and_its_contract_are_corrected(visit, api):
    upload(api, "a.txt", SERVICES)
    upload(api, "0.txt", "The fee goes up.")
    press(page := visit(), "Correct the details of 0.txt")
    page.get_by_label("It is a later paper to").select_option("a.txt")
    check_accessibility(page)
    confirm(page, "Save")
    expect(page.locator(".later")).to_contain_text("0.txt")
    press(page, "Correct the details of a.txt")
    page.get_by_label("Status").select_option("draft")
    confirm(page, "Save")
    expect(page.locator("#documents .tag")).to_have_text("Draft")
    expect(visit("review").locator("tbody th .tag")).to_have_text("Draft")
    assert api.get("/documents/a.txt").json()["title"].lower() == "services agreement"


def test_a_dropped_folder_is_read_with_its_subfolders(visit, api):
    for name, text in {
        "Deal/a.txt": "One.",
        "Deal/Sub/a.txt": "Two.",
        "Deal/b.pdf": "no",
        "Deal/.DS_Store": "",
    }.items():
        Path(name).parent.mkdir(exist_ok=True, parents=True)
        Path(name).write_text(text)
    page = visit()
    expect(page.locator("#drop")).to_be_visible()
    browser, data = page.context.new_cdp_session(page), {"items": [], "files": [str(Path("Deal").resolve())]}
    for step in ("dragEnter", "dragOver", "drop"):
        browser.send(
            "Input.dispatchDragEvent", {"type": step, "x": 400, "y": 400, "data": data | {"dragOperationsMask": 1}}
        )
    expect(page.locator("#uploads")).to_contain_text("2 added, 1 refused.")
    expect(page.locator("#documents .name")).to_have_text(["Deal", "Sub", "a.txt", "a.txt"])
    press(page.locator("#uploads"), "Dismiss")


def test_an_archive_shows_its_count_and_can_be_cancelled(visit, api, monkeypatch):
    put, may_go_on = Store.put, api.backend.models.reader.may_read
    monkeypatch.setattr(Store, "put", lambda *given: ("3" in given[1].name and may_go_on.wait(60), put(*given)))
    may_go_on.clear()
    choose_files(page := visit(), **{"room.zip": zipped({f"{n}.txt": f"Paper {n}." for n in range(1, 6)})})
    expect(uploads := page.locator("#uploads")).to_contain_text("2 files read")
    with page.expect_response("**/cancel"):
        press(uploads, "Cancel")
    may_go_on.set()
    expect(uploads).to_contain_text("Cancelled. 3 added.")
    press(uploads, "Dismiss")


def test_of_2000_documents_only_a_screenful_is_drawn(visit, api):
    upload(api, "a.txt", "Words.")
    (one,) = api.get("/documents").json()["items"]
    many = [one | {"name": f"Box {number // 500}/{number}.txt"} for number in range(2000)]
    page = visit("admin")
    page.route("**/documents?*offset=*", lambda route: route.fulfill(json={"items": many, "total": 500}))
    upload(api, "b.txt", "More words.")
    visit()
    expect(lines := page.locator("#documents li")).to_have_count(4)
    page.get_by_label("Filter the documents").fill("txt")
    expect(lines).to_have_count(150)
    page.get_by_label("Select all that match").check()
    expect(page.locator("#selection")).to_contain_text("2,000 selected")
    assert len(page.url) < 150
