import io
import os
import shutil

import pytest
from openpyxl import load_workbook
from PIL import Image
from playwright.sync_api import expect, sync_playwright

from tests.samples import lines, pdf
from tests.service.calls import upload
from tests.standins import light_models

QUIET = "background-networking", "component-update", "sync", "quic"
LAW = "6.2 This Agreement is governed by the laws of Nevada."
CONTRACT = pdf(lines("Supply Agreement", "1.1 The Buyer shall pay each invoice."), [(72, 400, LAW)])


@pytest.fixture
def page(api):
    if not (chromium := os.environ.get("PINCITE_TEST_CHROMIUM") or shutil.which("chromium")):
        pytest.skip("chromium is not on the PATH")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=[f"--disable-{each}" for each in QUIET])
        page, faults, asked = browser.new_page(viewport={"width": 1400, "height": 900}), [], []
        page.on("pageerror", faults.append)
        page.on("request", lambda request: asked.append(request.url.removeprefix("blob:")))
        page.set_default_timeout(60_000)
        expect.set_options(timeout=60_000)
        yield page
        browser.close()
    assert not faults
    assert all(url.startswith(api.root) for url in asked)


def ask(page, question):
    page.get_by_label("Question").fill(question)
    page.keyboard.press("Enter")


def test_upload_ask_review_correct_and_export(page, api):
    page.goto(api.root)
    expect(page.locator("#answer")).to_contain_text("no documents in this matter yet")
    page.locator("#files").set_input_files({"name": "a.pdf", "mimeType": "application/pdf", "buffer": CONTRACT})
    expect(page.locator("#documents")).to_contain_text("2 pages")
    ask(page, "Which law governs this agreement?")
    expect(page.locator("#answer .headline")).to_contain_text("Nevada")

    highlight, picture = page.locator(".highlight"), page.get_by_alt_text("Page 2")
    expect(highlight).to_be_in_viewport()
    expect(picture).to_have_js_property("complete", True)
    box, frame = highlight.bounding_box(), picture.bounding_box()
    ink = Image.open(io.BytesIO(picture.screenshot())).convert("L").point(lambda grey: 255 * (grey < 150)).getbbox()
    left, top = box["x"] - frame["x"], box["y"] - frame["y"]
    assert ink == pytest.approx((left, top, left + box["width"], top + box["height"]), abs=4)

    page.locator("#show-review").click()
    page.get_by_role("button", name="Run review").click()
    expect(page.locator("#job")).to_contain_text("Choose a cell", timeout=300_000)
    (cell := page.locator("td[data-item='Governing Law']")).click()
    expect(page.locator("#cell q").first).to_contain_text("laws of Nevada")
    page.keyboard.press("c")
    page.get_by_label("The right answer").fill("Utah")
    page.keyboard.press("Enter")
    expect(cell).to_contain_text("✓ Utah")
    with page.expect_download() as download:
        page.get_by_role("button", name="Export").click()
    header, row = load_workbook(io.BytesIO(download.value.path().read_bytes()))["Review"].values
    assert row[header.index("Governing Law")] == "Utah"
    page.locator("#filter").select_option("answered")
    expect(page.locator("td[data-item='Insurance']")).to_have_count(0)


def test_with_a_key_text_stays_text_and_a_selection_becomes_a_decision(page, api):
    hostile = "😀 <img src=x onerror=alert(1)> & <b>bold</b>."
    upload(api, "<i>a.txt", f"{hostile}\n\n7. Cover. 😀 The Seller keeps a policy.\n\n{LAW}")
    key = api.office.keys.add("Ann", "reviewer", ["default"])
    page.goto(api.root)
    page.get_by_label("Key").fill(key)
    page.keyboard.press("Enter")
    expect(page.locator("#who")).to_contain_text("Ann")
    ask(page, "Which law governs this agreement?")
    expect(page.locator("mark")).to_have_text(LAW)
    expect(page.locator(".text p").first).to_have_text(hostile)
    assert page.locator("main img, main i, #sheet b").count() == 0

    page.locator("#show-review").click()
    # The selection is made while the cell's document is still being fetched, as on a busy service.
    held = []
    page.route("**/documents/*", lambda route: held.append(route), times=1)
    (cell := page.locator("td[data-item='Insurance']")).click()
    expect(page.locator("#sheet")).to_have_attribute("aria-busy", "true")
    expect(page.locator("mark")).to_have_count(0)
    page.locator("p[data-clause='7']").evaluate(
        "p => getSelection().setBaseAndExtent(p.firstChild, p.textContent.indexOf('The'), p.firstChild, p.textContent.length)"  # noqa: E501
    )
    while not held:
        page.wait_for_timeout(10)
    held[0].continue_()
    expect(page.locator("#sheet")).to_have_attribute("aria-busy", "false")
    page.keyboard.press("m")
    expect(cell).to_contain_text("✓ Yes")
    expect(page.locator("#cell q")).to_have_text("The Seller keeps a policy.")
    expect(page.locator("#cell")).to_contain_text("by Ann")


def test_the_table_follows_a_colleagues_edit_and_a_copy_replaces_nothing(page, api):
    upload(api, "a.txt", LAW)
    books = [
        "items:\n" + "".join(f"- {{title: {t}, question: Is {t} there}}\n" for t in each) for each in ("AB", "CBA")
    ]
    api.put("/playbooks/a", json={"yaml": books[0]}).raise_for_status()
    page.goto(f"{api.root}/#nowhere")
    expect(page.locator("#trouble")).to_contain_text("no matter named nowhere")
    page.locator("#show-review").click()
    expect(page.locator("#edit")).to_be_enabled()
    page.locator("td[data-item='A']").click()
    api.put("/playbooks/a", json={"yaml": books[1]}).raise_for_status()
    ruling = {"playbook": "a", "document": "a.txt", "item": "A", "verdict": "missed", "passages": ["Nevada"]}
    api.post("/decisions", json=ruling).raise_for_status()
    page.keyboard.press("r")
    expect(page.locator("td")).to_have_text(["Not run", "Not run", "✓ Yes"])
    page.locator("#edit").click()
    page.get_by_label("Name.").fill("nda")
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_role("dialog")).to_contain_text("That name is taken")


class TestWithoutModels:
    @pytest.fixture
    def api(self, serve):
        return serve(light_models())

    def test_a_colleagues_decision_is_seen_before_it_is_overruled_and_can_be_brought_back(self, page, api):
        upload(api, "a.txt", LAW)
        ruling = {"playbook": "commercial", "document": "a.txt", "item": "Insurance", "by": "Ann"}
        api.post("/decisions", json=ruling | {"verdict": "missed", "passages": ["Nevada"], "note": "Odd"})
        page.goto(api.root)
        page.locator("#show-review").click()
        expect(page.locator("#edit")).to_be_enabled()
        (cell := page.locator("td[data-item='Insurance']")).click()
        api.post("/decisions", json=ruling | {"verdict": "accept", "by": "Bo"}).raise_for_status()
        page.keyboard.press("r")
        expect(page.locator("#trouble")).to_contain_text("Bo has decided this cell meanwhile")
        expect(page.locator("#cell .tag")).to_contain_text(["Odd", "Accepted by Bo"])
        for key, shown in (("r", "✓ Not found"), ("u", "✓ Yes")):
            page.keyboard.press(key)
            expect(cell).to_contain_text(shown)
        page.keyboard.press("u")
        expect(page.locator("#cell")).not_to_contain_text("Bo")
        page.keyboard.press("u")
        expect(cell).to_have_text("Not run")

        page.locator("#show-ask").click()
        page.get_by_label("Delete a.txt").click()
        page.get_by_role("button", name="Delete", exact=True).click()
        expect(page.get_by_role("dialog")).to_contain_text("a.txt has 3 decisions")
        page.get_by_role("button", name="Delete the decisions too").click()
        expect(page.locator("#documents li")).to_have_count(0)
