"""The main flow in an ordinary Firefox, which Playwright cannot drive."""

import shutil
import socket

import pytest
from marionette_driver import By, Wait
from marionette_driver.errors import NoSuchElementException, StaleElementException
from marionette_driver.marionette import Marionette

from tests.service.calls import zipped
from tests.service.page.conftest import PATIENCE
from tests.service.page.steps import BOOK, SUPPLY, WHICH_LAW

ENTER = "\ue007"


@pytest.fixture
def firefox(tmp_path):
    if not (program := shutil.which("firefox-esr") or shutil.which("firefox")):
        pytest.skip("firefox is not on the PATH")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    browser = Marionette(bin=program, port=port, headless=True, gecko_log=str(tmp_path / "gecko.log"))
    browser.start_session()
    browser.set_window_rect(width=1366, height=768)
    yield browser
    browser.cleanup()


def test_sign_in_upload_ask_review_decide_and_delete(firefox, api, service, tmp_path):
    wait = Wait(firefox, PATIENCE / 1000, ignored_exceptions=(NoSuchElementException, StaleElementException))

    def find(selector, text=""):
        def matching(_):
            found = firefox.find_elements(By.CSS_SELECTOR, selector)
            return next(
                (each for each in found if each.is_enabled() and text in each.get_property("textContent")), None
            )

        return wait.until(matching, message=f"{selector} with {text!r}")

    api.put("/playbooks/short", json={"yaml": BOOK}).raise_for_status()
    (room := tmp_path / "room.zip").write_bytes(zipped({"a.pdf": SUPPLY, "b.pdf": "no PDF"}))
    firefox.navigate(f"{api.root}/#key={service.keys['Ann']}")
    first = find("#ask")
    find(f"option[value='{api.matter}']").click()
    wait.until(lambda _: find("#ask") != first)
    find("#files").send_keys(str(room))
    find("#uploads", "1 added, 1 refused.")
    find("[aria-label='Select the folder room.zip']").click()
    find("[aria-label=Question]").send_keys(WHICH_LAW + ENTER)
    find("#answer .headline", "Nevada")
    wait.until(lambda _: find("img[alt='Page 2']").get_property("naturalWidth") == 1200)
    assert find("#sheet").get_property("scrollTop") > 0 and find(".highlight").is_displayed()

    find("nav a", "Review").click()
    find("option[value=short]").click()
    find("td[data-item=Law]")
    find("button", "Run review").click()
    find("td[data-item=Law]", "Nevada").click()
    find("#cell").send_keys("c")
    find("dialog [name=value]:focus").send_keys("Utah" + ENTER)
    find("td[data-item=Law]", "✓ Utah")

    find("nav a", "Ask").click()
    find("[aria-label='Delete room.zip/a.pdf']").click()
    find("dialog .primary", "Delete").click()
    find("dialog .primary", "Delete the decisions too").click()
    find("#documents:empty")
    assert find("#notices").get_property("textContent") == ""
