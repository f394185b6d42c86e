import io

import docx
from playwright.sync_api import expect

from pincite.pipeline.drafts import prompts
from tests.capable import SUPPORTED
from tests.pipeline.drafts.drafts import CONTRACT
from tests.samples import read
from tests.service.calls import run_job, upload
from tests.service.page.steps import check_accessibility, downloaded, open_cell, press


def test_two_drafts_stand_side_by_side_and_are_stepped_through(visit, api):
    upload(api, "v1.txt", CONTRACT)
    upload(api, "v2.txt", CONTRACT.replace("5 May", "7 May").replace("of England", "of <b>Texas</b>"))
    page = visit("compare")
    page.get_by_label("Old draft").select_option("v1.txt")
    page.get_by_label("New draft").select_option("v2.txt")
    expect(page.locator("#values")).to_contain_text("5 May 2024 → 7 May 2024")
    expect(page.locator("#sides")).not_to_contain_text("thirty (30) days")
    page.locator(".fold button").click()
    expect(page.locator("#sides")).to_contain_text("thirty (30) days")
    press(page, "Next")
    expect(page.locator("#sides .current ins")).to_have_text("<b>Texas</b>")
    page.keyboard.press("k")
    expect(page.locator("#step")).to_have_text("1 of 2")
    check_accessibility(page)
    assert "Texas" in read("docx", downloaded(page, "Export")).text


def test_explain_adds_the_readers_sentence(visit, api, reader):
    said = {"sentence": "The Fees rise to $1,800.", "favours": "unknown"}
    reader.scripts |= {prompts.EXPLAINING: [said], prompts.CHECKING_A_SENTENCE: [SUPPORTED]}
    upload(api, "v1.txt", CONTRACT)
    upload(api, "v2.txt", CONTRACT.replace("$1,500", "$1,800"))
    page = visit("compare?old=v1.txt&new=v2.txt")
    expect(page.locator("#step")).to_have_text("1 of 1")
    expect(page.locator("#changes")).not_to_contain_text(said["sentence"])
    press(page, "Explain")
    expect(page.locator("#changes")).to_contain_text(said["sentence"])
    expect(page.locator("#sides ins")).to_have_text("1,800")


def test_a_review_exports_a_mark_up(visit, api):
    upload(api, "v1.txt", CONTRACT)
    run_job(api, kind="review", playbook="nda", first_pass=True)
    page = visit("review?playbook=nda")
    open_cell(page, "No reverse engineering")
    page.get_by_label("Export format").select_option("markup")
    assert docx.Document(io.BytesIO(downloaded(page, "Export"))).paragraphs[0].text.startswith("Proposed changes")
    expect(page.locator("#notices")).to_contain_text("before you send it")
