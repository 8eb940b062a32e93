"""A person's visit to Gitea in headless Chromium, kept as a HAR file."""

import shutil

from playwright.sync_api import sync_playwright

from tests.chores.programs import BrokenRig, environment

# With these, Chromium reaches nothing but loopback.
_FLAGS = (
    "--disable-gpu",
    "--disable-quic",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
)


def open_an_issue(har, home, site, account, repository, title, text):
    """Logs in with the account's name and password, and opens an issue through the web form."""
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    if program is None:
        raise BrokenRig("This needs chromium, which is not on PATH.")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program, args=_FLAGS, env=environment(home))
        context = browser.new_context(base_url=site, record_har_path=har)
        context.set_default_timeout(120_000)
        page = context.new_page()
        page.goto("/user/login")
        page.fill("#user_name", account[0])
        page.fill("#password", account[1])
        page.press("#password", "Enter")
        page.wait_for_url("/")
        page.goto(f"/{repository}/issues")
        page.get_by_role("link", name="New Issue").click()
        page.wait_for_url("**/issues/new")
        page.fill("#issue_title", title)
        page.fill("textarea[name=content]", text)
        page.get_by_role("button", name="Create Issue").click()
        page.wait_for_url(lambda url: url.rpartition("/")[2].isdigit())
        context.close()
        browser.close()
