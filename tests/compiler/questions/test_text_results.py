"""A value found in text: the pattern is anchored on what stands around it."""

import pytest

from tests.compiler.recordings import accepted, binds, call, sent

SHA, NEXT = "8d6c3ca92cf106d380e90f673384a6b5aac5883f", "0123456789" * 4

CASES = {
    "a label": (
        "Show the newest commit", f"Commit history:\nCommit: {SHA}\nAuthor: Dev\n", SHA,
        f"Commit history:\nCommit: {NEXT}\nAuthor: Kim\n\nCommit: {SHA}\nAuthor: Dev\n", NEXT,
    ),
    "a sentence": ("File a bug", "Created ticket PLAT-12 in Web.", "PLAT-12", "Created ticket PLAT-130.", "PLAT-130"),
    "a number sign": (
        "Open the top issue", "Found 2 issues:\n#41 Login fails (3 comments)\n#38 Slow", 41,
        "Found 3 issues:\n#107 Disk 41 full\n#41 Login fails", 107,
    ),
    "a Markdown table": (
        "Check the Billing service", "| name | id |\n|---|---|\n| Auth | svc-101 |\n| Billing | svc-202 |", "svc-202",
        "| name | id |\n|---|---|\n| Billing-Old | svc-1 |\n| Billing | svc-909 |\n| Auth | svc-101 |", "svc-909",
    ),
    "the first row under a heading": (
        "Open the latest job", "ID      STATE\njob-77a   done\njob-76b   done", "job-77a",
        "ID      STATE\njob-cab   done\njob-77a   done", "job-cab",
    ),
    "aligned columns": (
        "Get the logs of the crashing pod, in CrashLoopBackOff",
        "NAME           READY   STATUS\napi-7d9f-x2k   1/1     Running\nweb-5c4b-9qz   0/1     CrashLoopBackOff",
        "web-5c4b-9qz",
        "NAME           READY   STATUS\ndb-0   0/1     CrashLoopBackOff\nweb-5c4b-9qz   1/1     Running", "db-0",
    ),
    "CSV": (
        "Look up Globex", "id,name\n4411,Initech\n4412,Globex\n", 4412, "id,name\n5000,Globex\n4411,Initech\n", 5000,
    ),
    "records, the name above": (
        "Open the Roadmap", "Name: Notes\nID: 7f3a9c21\n\nName: Roadmap\nID: 99ab01cd\n", "99ab01cd",
        "Name: Roadmap\nID: 1234abcd\n\nName: Notes\nID: 7f3a9c21\n", "1234abcd",
    ),
    "records, the name below": (
        "Open the Roadmap", "ID: 7f3a9c21\nName: Notes\n\nID: 99ab01cd\nName: Roadmap\n", "99ab01cd",
        "ID: 7f3a9c21\nName: Notes\n\nID: 5555aaaa\nName: Plan\n\nID: 1234abcd\nName: Roadmap\n", "1234abcd",
    ),
    "in brackets after a name": (
        "Post to Releases", "- General (id: 1001)\n- Releases (id: 1002)", "1002",
        "- Releases (id: 2002)\n- General (id: 1001)", "2002",
    ),
    "the last line": (
        "Read the newest export", "[FILE] export-0311.csv\n[FILE] export-0312.csv", "export-0312.csv",
        "[FILE] export-0311.csv\n[FILE] export-0312.csv\n[FILE] export-0313.csv", "export-0313.csv",
    ),
    "a lone path": ("Read the notes", "/d/notes-1.md", "/d/notes-1.md", "/my docs/n.md\n/d/b.md", "/my docs/n.md"),
    "a word of the value itself": (
        "Logs of the billing pod", "NAME  AGE\napi-7d9f-x2k  1d\nbilling-5c4b-9qz  2d", "billing-5c4b-9qz",
        "NAME  AGE\nbilling-88aa-k3p  1h\napi-7d9f-x2k  2d", "billing-88aa-k3p",
    ),
    "one object after another": (
        "Open Roadmap", '{\n "id": "d-11",\n "name": "Notes"\n}\n{\n "id": "d-12",\n "name": "Roadmap"\n}', "d-12",
        '{\n "id": "d-40",\n "name": "Roadmap"\n}', "d-40",
    ),
    "a numbered list": (
        "Open the first hit", "Results:\n1. doc_9f31k Setup\n2. doc_77aa1 Usage", "doc_9f31k",
        "Results:\n1. doc_abcde Intro\n2. doc_9f31k Setup", "doc_abcde",
    ),
    "a link": (
        "Start the build", "Started. See https://ci.test/builds/5512 for progress", 5512,
        "Started. See https://ci.test/builds/5600 for progress", 5600,
    ),
    "a Python repr": (
        "Who is our top customer?", "[{'id': 17, 'name': 'Globex'}, {'id': 4, 'name': 'Initech'}]", 17,
        "[{'id': 4, 'name': 'Initech'}, {'id': 17, 'name': 'Globex'}]", 4,
    ),
    "a Python repr, by name": (
        "Look up Initech", "[{'id': 17, 'name': 'Globex'}, {'id': 4, 'name': 'Initech'}]", 4,
        "[{'id': 8, 'name': 'Initech'}, {'id': 17, 'name': 'Globex'}]", 8,
    ),
}  # fmt: skip


@pytest.mark.parametrize("case", CASES)
def test_the_value_meant_is_taken_tomorrow(case):
    prompt, today, value, tomorrow, wanted = CASES[case]
    skill = accepted(prompt, call("list_things", {}, today), call("get_thing", {"id": value}))
    assert sent(skill, today)[1] == {"id": value}
    assert sent(skill, tomorrow)[1] == {"id": wanted}, binds(skill)
    assert str(value) not in binds(skill)[0].partition("match")[2]


def test_a_click_finds_its_target_by_the_description_beside_the_reference():
    page = '- link "Help" [ref=e{}]\n- button "Sign in" [ref=e{}]\n'
    skill = accepted(
        "Log in to the shop",
        call("browser_snapshot", {}, page.format(11, 12)),
        call("browser_click", {"element": "Sign in button", "ref": "e12"}),
    )
    assert sent(skill, page.format(12, 31))[1]["ref"] == "e31"
