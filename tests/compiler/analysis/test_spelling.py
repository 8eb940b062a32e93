from reelier_tui.compiler.analysis.spelling import Spelling
from tests.compiler.recordings import hand_written


def test_a_skill_keeps_its_own_spelling_and_one_without_holes_takes_the_preferred():
    assert Spelling.BRACES.for_skill(hand_written('search {"q": "<<term>>"}')) is Spelling.ANGLES
    assert Spelling.ANGLES.for_skill(hand_written('search {"q": "{{term}}"}')) is Spelling.BRACES
    assert Spelling.ANGLES.for_skill(hand_written('search {"q": "term"}')) is Spelling.ANGLES


def test_respelling_changes_the_holes_and_nothing_else():
    assert Spelling.ANGLES.respell("{{now-1h|date}}T{{now-1h|time}}.000Z") == "<<now-1h|date>>T<<now-1h|time>>.000Z"
