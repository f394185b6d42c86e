"""What the tests do on the page, and the documents that they do it to. All are model-written."""

from axe_playwright_python.base import AXE_SCRIPT
from playwright.sync_api import expect

from tests.samples import lines, pdf
from tests.service.calls import run_job, upload

LAW = "6.2 This Agreement is governed by the laws of Nevada."
WHICH_LAW = "By which laws is this agreement governed?"
COVER = "5.3 The Supplier keeps a policy with Lloyds."
OPENING = 'This Supply Agreement is between Tern Ltd (the "Buyer") and Ibis Inc. (the "Supplier").'
NOTICES = "1.1 Notices to the Buyer go to Leeds.", "1.2 Notices to the Supplier go to Reno."
SUPPLY = pdf(lines("Supply Agreement", "", OPENING, "", *NOTICES), [(72, 400, LAW)], [(72, 700, COVER)])
BOOK = """name: Short list
items:
- {title: Law, question: "By which laws is this agreement governed?", type: text, rule: {none_of: [Ohio]}}
- title: Insurance
  question: Is insurance required?
  rule: required
  examples: [Vendor shall maintain liability insurance., Licensee must carry insurance., Tenant shall stay insured.]
"""


def reviewed(api, documents=None):
    """Returns the address of its table."""
    for name, content in (documents or {"a.pdf": SUPPLY}).items():
        upload(api, name, content).raise_for_status()
    api.put("/playbooks/short", json={"yaml": BOOK}).raise_for_status()
    assert run_job(api, kind="review", playbook="short")["state"] == "done"
    return "review?playbook=short"


def press(within, name):
    within.get_by_role("button", name=name, exact=True).click()


def confirm(page, name):
    press(page.get_by_role("dialog"), name)


def sign_in(page, key):
    page.get_by_label("Key", exact=True).fill(key)
    page.keyboard.press("Enter")


def as_first_admin(api):
    """The link that the service prints."""
    return f"{api.root}/#key={api.backend.first_key}"


def ask(page, question):
    page.get_by_label("Question", exact=True).fill(question)
    page.keyboard.press("Enter")


def cell(page, item, row=0):
    return page.locator(f"td[data-item='{item}']").nth(row)


def open_cell(page, item, row=0):
    (found := cell(page, item, row)).click()
    expect(page.locator("#cell h2")).to_have_text(item)
    return found


def choose_files(page, **files):
    given = [{"name": name, "mimeType": "application/octet-stream", "buffer": data} for name, data in files.items()]
    page.locator("#files").set_input_files(given)


def fail_once(page, pattern, after_sending=False):
    """The connection breaks under the next such request."""
    failed = []

    def handle(route):
        if failed:
            return route.fallback()
        failed.append(after_sending and route.fetch())
        return route.abort()

    page.route(pattern, handle)


def downloaded(page, button):
    with page.expect_download() as download:
        press(page, button)
    return download.value.path().read_bytes()


def check_accessibility(page):
    if not page.evaluate("'axe' in window"):
        page.evaluate(AXE_SCRIPT)
    violations = page.evaluate("axe.run({resultTypes: ['violations']}).then((result) => result.violations)")
    serious = [each for each in violations if each["impact"] in ("serious", "critical")]
    assert not [(each["id"], node["html"], node["failureSummary"]) for each in serious for node in each["nodes"]]
