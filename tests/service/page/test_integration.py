"""The page with real things around it: a TLS proxy, a reader, and a spreadsheet program."""

import copy
import csv
import re
import shutil
import socket
import subprocess
import time
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.contracts import lease
from tests.samples import CONTRACT
from tests.service.calls import upload
from tests.service.page.steps import (
    SUPPLY,
    as_first_admin,
    ask,
    cell,
    choose_files,
    confirm,
    downloaded,
    open_cell,
    press,
    reviewed,
    sign_in,
)
from tests.service.stand_ins import AgreeableJudge, PlainChecker

DEPLOYMENT = Path(__file__).parents[3] / "docs" / "deployment.md"
NGINX = """daemon off; master_process off; pid nginx.pid; events {{}}
http {{
    access_log off;
    client_body_temp_path .; proxy_temp_path .; fastcgi_temp_path .; uwsgi_temp_path .; scgi_temp_path .;
    server {{ listen 127.0.0.1:{port} ssl; ssl_certificate cert.pem; ssl_certificate_key key.pem; {location} }}
}}"""


def program(name):
    return shutil.which(name) or shutil.which(name, path="/usr/sbin") or pytest.skip(f"{name} is not on the PATH")


@pytest.fixture
def proxy(service, tmp_path):
    """nginx on loopback, with the settings that the manual gives."""
    nginx, openssl = program("nginx"), program("openssl")
    certificate = "req -x509 -newkey rsa:2048 -nodes -subj /CN=localhost -keyout key.pem -out cert.pem"
    subprocess.run([openssl, *certificate.split()], check=True, capture_output=True)
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    location = re.search(r"(?s)```nginx\n(.*?)```", DEPLOYMENT.read_text())[1]
    location = location.replace("http://127.0.0.1:8400", service.root)
    Path("nginx.conf").write_text(NGINX.format(port=port, location=location))
    with subprocess.Popen([nginx, "-p", tmp_path, "-c", "nginx.conf", "-e", "stderr"]) as running:
        while not Path("nginx.pid").exists():
            assert running.poll() is None
            time.sleep(0.02)
        yield f"https://127.0.0.1:{port}"
        running.terminate()


def test_behind_a_tls_proxy_uploads_pass_and_events_come_as_they_happen(browse, proxy, api, service):
    page = browse(f"{proxy}/#{api.matter}", ignore_https_errors=True)
    sign_in(page, service.keys["Bo"])
    choose_files(page, **{"a.pdf": SUPPLY.replace(b"%%EOF", b"%" + b" " * 2**21 + b"\n%%EOF")})  # Past nginx's 1 MB.
    expect(page.locator("#documents")).to_contain_text("a.pdf")
    api.backend.models.reader.may_read.clear()
    ask(page, "By which laws is this agreement governed?")
    expect(page.locator(".reading")).to_contain_text("laws of Nevada")
    api.backend.models.reader.may_read.set()
    expect(page.locator("#answer .headline")).to_have_text("Nevada")
    expect(page.get_by_alt_text("Page 2")).to_have_js_property("naturalWidth", 1200)


def test_libreoffice_opens_the_exported_workbook_with_a_correction_as_text(visit, api):
    soffice, page = program("soffice"), visit(reviewed(api))
    open_cell(page, "Law")
    page.keyboard.press("c")
    page.keyboard.type("=1+1\n")
    expect(cell(page, "Law")).to_have_text("✓ =1+1")
    Path("review.xlsx").write_bytes(downloaded(page, "Export"))
    every_sheet = "csv:Text - txt - csv (StarCalc):44,34,76,1,,0,false,true,false,false,false,-1"
    profile = f"-env:UserInstallation={Path('profile').resolve().as_uri()}"
    subprocess.run([soffice, profile, "--headless", "--convert-to", every_sheet, "review.xlsx"], check=True)
    with Path("review-Review.csv").open(encoding="utf-8") as file:
        (row,) = csv.DictReader(file)
    assert (row["Law"], row["Insurance"]) == ("=1+1", "Not found by the scan")
    assert any("laws of Nevada" in sheet.read_text("utf-8") for sheet in Path().glob("review-*.csv"))


def test_a_follow_up_through_a_real_small_reader_finds_the_named_contracts_clause(browse, serve):
    api = serve()
    for name, rent in (("Osprey", 900), ("Kestrel", 700)):
        upload(api, f"{name}.txt", lease(name, f"The rent is ${rent} per month.", "The tenant keeps no pets."))
    page = browse(as_first_admin(api), "default/ask?in=Osprey.txt")
    ask(page, "How much is the rent?")
    expect(page.locator("#answer")).to_contain_text("$900", timeout=180_000)
    ask(page, "What about the Kestrel lease?")
    expect(page.locator("#answer")).to_contain_text("Follows How much is the rent?", timeout=180_000)
    expect(page.locator("#answer .headline")).to_have_text("Needs review")
    expect(page.locator("#answer .quote").first).to_contain_text("The rent is $700 per month.")


def test_a_real_reader_answers_a_pasted_question_that_has_no_examples(browse, serve, models):
    _ = models.embedder, models.reranker, models.reader
    vars(real := copy.copy(models))["checker"] = PlainChecker(AgreeableJudge())
    upload(api := serve(real), "supply.md", CONTRACT.read_bytes())
    page = browse(as_first_admin(api), "default/playbooks?new=yes")
    page.get_by_label("Name", exact=True).fill("Own")
    press(page, "Paste a list of questions")
    page.get_by_label("One question on each line").fill("Which law governs this agreement?")
    confirm(page, "Add them")
    expect(page.get_by_role("dialog")).to_have_count(0)
    press(page, "Save")
    page.get_by_role("link", name="Open its review").click()
    press(page, "Run review")
    expect(page.locator("#job")).to_contain_text("Choose a cell", timeout=180_000)
    page.locator("td").click()
    # So small a reader may leave it to the reviewer, but never without the clause.
    expect(page.locator("td")).to_have_text(re.compile("Nevada|Needs review"))
    expect(page.locator("#cell")).to_contain_text("laws of the State of Nevada")
