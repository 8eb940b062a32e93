from reelier_tui.compiler.analysis.dates import Layout
from reelier_tui.skill.language.plain_holes import DATE_LAYOUTS


def test_the_compiler_knows_every_layout_that_a_hole_can_write():
    assert set(DATE_LAYOUTS) <= set(Layout)
