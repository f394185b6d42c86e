import os
import shutil
from itertools import count

import httpx
import pytest
from playwright.sync_api import expect, sync_playwright

from tests.capable import capable_models
from tests.service.calls import bearer
from tests.service.conftest import serving
from tests.service.page.steps import sign_in
from tests.service.stand_ins import stand_in_models

QUIET = "background-networking", "component-update", "sync", "quic", "gpu"
LAPTOP = {"width": 1366, "height": 680}
PATIENCE = 30_000
_matters = count(1)


@pytest.fixture(scope="package")
def browser():
    if not (chromium := os.environ.get("PINCITE_TEST_CHROMIUM") or shutil.which("chromium")):
        pytest.skip("chromium is not on the PATH")
    expect.set_options(timeout=PATIENCE)
    with sync_playwright() as playwright:
        launched = playwright.chromium.launch(executable_path=chromium, args=[f"--disable-{each}" for each in QUIET])
        yield launched
        launched.close()


@pytest.fixture(scope="package")
def service(tmp_path_factory):
    with serving(tmp_path_factory.mktemp("page"), stand_in_models()) as client:
        roles = {"Ann": "admin", "Bo": "reviewer"}
        client.keys = {name: client.backend.keys.add(name, role, ["*"]) for name, role in roles.items()}
        yield client


@pytest.fixture
def api(service):
    """Ann's client, for a matter of this test's own."""
    matter = service.backend.matter(f"matter-{next(_matters)}", create=True).name
    may_read = service.backend.models.reader.may_read
    url, headers = f"{service.root}/api/matters/{matter}", bearer(service.keys["Ann"])
    with httpx.Client(base_url=url, headers=headers, timeout=60, trust_env=False) as client:
        client.matter, client.backend, client.root = matter, service.backend, service.root
        yield client
    may_read.set()


@pytest.fixture
def reader(api, monkeypatch):
    """For this test the service has a scripted capable reader."""
    scripted = capable_models(reader_kind="capable")
    for name in ("settings", "reader", "_window", "has_capable_reader"):
        monkeypatch.setitem(vars(api.backend.models), name, getattr(scripted, name))
    return scripted.reader


def new_page(browser, url, faults, **options):
    """In a browser of its own. No page may break, or fetch from anywhere else."""
    context = browser.new_context(viewport=LAPTOP, permissions=["clipboard-read", "clipboard-write"], **options)
    context.set_default_timeout(PATIENCE)
    root = url.partition("#")[0]
    context.on("weberror", lambda fault: faults.append(fault.error.stack))
    context.on("request", lambda r: r.url.removeprefix("blob:").startswith(root) or faults.append(r.url))
    (page := context.new_page()).goto(url)
    return page


@pytest.fixture
def browse(browser):
    """Opens an address as a stranger would, and `then` a place in it."""
    pages, faults = [], []

    def opened(url, then=None, **options):
        pages.append(new_page(browser, url, faults, **options))
        if then:
            expect(pages[-1].locator("#who")).to_be_visible()
            pages[-1].goto(f"{url.partition('#')[0]}#{then}")
        return pages[-1]

    yield opened
    for page in pages:
        page.context.close()
    assert not faults


@pytest.fixture(scope="package")
def team(browser, service):
    """Ann's and Bo's browsers stay signed in all day, and go from one test's matter to the next."""
    pages, faults = {}, []
    for name, key in service.keys.items():
        pages[name] = new_page(browser, f"{service.root}/#default", faults)
        sign_in(pages[name], key)
        expect(pages[name].locator("#who")).to_contain_text(name)
    return pages, faults


@pytest.fixture
def visit(team, api):
    pages, faults = team

    def at(place="ask", name="Ann"):
        pages[name].goto(f"{api.root}/#{api.matter}/{place}")
        expect(pages[name].get_by_label("Matter", exact=True)).to_have_value(api.matter)
        return pages[name]

    yield at
    for page in pages.values():
        page.unroute_all(behavior="ignoreErrors")
        page.set_viewport_size(LAPTOP)
        page.goto(f"{api.root}/#default")
        page.locator("#notices button").evaluate_all("(buttons) => buttons.forEach((each) => each.click())")
    found, faults[:] = [*faults], []
    assert not found
