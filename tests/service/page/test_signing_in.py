from playwright.sync_api import expect

from tests.service.page.steps import cell, check_accessibility, confirm, press, reviewed, sign_in


def test_an_admin_manages_matters_and_keys_and_a_revoked_key_clears_the_screen(visit, browse, api):
    place, admin = reviewed(api), visit("admin")
    press(admin, "New matter")
    admin.keyboard.type(f"{api.matter}\n")
    expect(admin.get_by_role("dialog")).to_contain_text("already a matter named")
    admin.get_by_label("Its name").fill("acme")
    confirm(admin, "Create")
    press(admin, "New key")
    admin.keyboard.type("Di")
    admin.get_by_label(api.matter, exact=True).check()
    check_accessibility(admin)
    confirm(admin, "Make the key")
    key = admin.get_by_label("Hand it over").input_value()
    admin.keyboard.press("Escape")
    check_accessibility(admin)

    di = browse(f"{api.root}/#{api.matter}/{place}")
    sign_in(di, "wrong")
    expect(di.get_by_role("alert")).to_contain_text("not valid")
    check_accessibility(di)
    sign_in(di, key)
    expect(di.get_by_role("button", name="Run review")).to_be_visible()
    press(admin, "Change Di")
    admin.get_by_label("Role").select_option("reader")
    admin.get_by_label("acme", exact=True).check()
    confirm(admin, "Save")
    expect(di.get_by_label("Matter").locator("option")).to_have_text(["acme", api.matter])
    expect(di.get_by_role("button", name="Run review")).to_have_count(0)

    press(admin, "Remove acme")
    confirm(admin, "Delete")
    expect(admin.locator("#matters")).not_to_contain_text("acme")
    press(admin, "Revoke Di")
    confirm(admin, "Revoke")
    expect(di.get_by_role("alert")).to_contain_text("may have been revoked")
    assert "Nevada" not in di.content()
    sign_in(di, api.backend.keys.add("Di", "reader", [api.matter]))
    expect(cell(di, "Law")).to_have_text("Nevada")


def test_a_new_tab_is_signed_in_and_signing_out_clears_every_tab_and_address(browse, api, service):
    first = browse(f"{api.root}/#{api.matter}/{reviewed(api)}")
    sign_in(first, service.keys["Bo"])
    expect(cell(first, "Law")).to_have_text("Nevada")
    (second := first.context.new_page()).goto(first.url)
    expect(cell(second, "Law")).to_have_text("Nevada")
    press(first, "Sign out")
    for tab in (first, second):
        expect(tab).to_have_url(f"{api.root}/")
        expect(tab.get_by_role("heading", name="Sign in")).to_be_visible()
    second.goto(f"{api.root}/#nowhere")
    sign_in(second, api.backend.keys.add("Ed", "reader", [api.matter]))
    expect(second.get_by_role("main")).to_contain_text("You have no matter named nowhere")
