import pytest

from reelier_tui.skill.language.parser import Syntax
from reelier_tui.tui.formatting.holes import with_holes
from tests.support.world import step, write
from tests.tui.driving import workbench

EACH = 'each: issue in issues[?@.state == "open" && @.comments > 0 && @.title != "Keep this one"], max 20'


@pytest.fixture
def skill(world):
    return world.skill(
        step("get_items", {"page": "{{page|json}}"}, "pages: page from 1", "bind: issues = all json.items[*]"),
        write("add_note", {"id": "{{issue.id}}", "by": "{{user.name}}"}, EACH, "when: issues length > 0", "open: by"),
    )


async def test_loops_conditions_undecided_things_and_warnings_are_shown_whole(world, skill):
    async with workbench(world.project, skill=skill, size=(80, 40)) as ui:
        await ui.sees("pages page from 1", "each issue in issues[", "max 20", "when issues length > 0")
        await ui.sees(
            "open by  undecided", "! {{user.name}} stays text", "input or item", "1 undecided step, 1 warning"
        )
        assert "no open questions" not in ui.text


async def test_a_warning_cannot_be_dropped_and_an_open_bullet_can(world, skill):
    before = skill.read_text()
    async with workbench(world.project, skill=skill) as ui:
        await ui.sees("1 warning")
        ui.app.view.focus_pane(ui.app.view.steps)
        await ui.press("end x")
        await ui.sees("a warning goes when its cause does")
        assert skill.read_text() == before
        await ui.press("up x")
        await ui.loses("undecided")
    assert skill.read_text().endswith(before.partition("## Steps")[2].replace("- open: by\n", ""))


@pytest.mark.parametrize(("row", "name"), [("pages page", "page"), ("each issue", "issue"), ("when issues", "issues")])
async def test_a_name_is_renamed_from_the_bullet_that_has_it(world, skill, row, name):
    async with workbench(world.project, skill=skill) as ui:
        await ui.sees("1 warning")
        ui.app.view.focus_pane(ui.app.view.steps)
        await ui.press("home")
        await ui.move_to(row)
        await ui.press("T")
        await ui.sees(f"Rename {name} ")
        await ui.press("ctrl+u z enter")
        await ui.sees(f"{row.split()[0]} z ")


@pytest.mark.parametrize(
    ("syntax", "holes"),
    [
        (Syntax(1), ["{{today}}"]),
        (Syntax(2, {"rows"}), ["{{rows|lines('* {a}}}')}}", "{{today}}"]),
        (Syntax(), ["{{rows|lines('* {a}}}')}}", "{{user.name}}", "{{today}}"]),
    ],
)
def test_only_what_is_a_hole_in_that_file_is_marked(syntax, holes):
    text = "{{rows|lines('* {a}}}')}} by {{user.name}} on {{today}}"
    parts = with_holes(text, "", syntax)
    assert [part for part, role in parts if role] == holes
    assert "".join(part for part, _ in parts) == text


def test_a_text_cut_inside_a_hole_is_shown_plain():
    assert with_holes("{{rows[?@.a ==", "", Syntax(2, {"rows"})) == [("{{rows[?@.a ==", "")]
