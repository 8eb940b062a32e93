import json

import pytest

from reelier_tui.base.errors import ReelierError
from reelier_tui.skill.result import Media
from reelier_tui.workspace.library import open_skill
from reelier_tui.workspace.media_files import free_name, save_media
from reelier_tui.workspace.output_files import save_outputs
from reelier_tui.workspace.project import Project
from tests.support.world import step


@pytest.fixture
def file(world):
    return open_skill(Project(world.project), world.skill(step("get_data")))


def test_outputs_are_saved_by_the_extension_and_replace_no_file(world, file):
    path = save_outputs(file, {"n": 1}, " out.JSON ")
    with pytest.raises(ReelierError, match="exists"):
        save_outputs(file, {"n": 2}, "out.JSON")
    assert (path, json.loads(path.read_text())) == (world.project / "out.JSON", {"n": 1})


def test_an_unknown_format_is_refused(world, file):
    with pytest.raises(ReelierError, match="end the name with"):
        save_outputs(file, {"n": 1}, "out.xls")
    assert not (world.project / "out.xls").exists()


def test_no_file_is_saved_through_a_link_that_leads_nowhere_yet(world, file):
    image, elsewhere = Media("image/png", b"of the server"), world.home / ".profile"
    for name in ("image.png", "out.csv"):
        (world.project / name).symlink_to(elsewhere)
    assert free_name(file.project, image) == "image-2.png"
    with pytest.raises(ReelierError, match="exists"):
        save_media(file.project, image, "image.png")
    with pytest.raises(ReelierError, match="exists"):
        save_outputs(file, {"n": 1}, "out.csv")
    assert not elsewhere.exists()
