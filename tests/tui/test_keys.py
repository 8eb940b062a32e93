"""The keymap as a whole."""

from reelier_tui.tui.views.table import CONTEXTS

COMMANDS = [command for table in CONTEXTS.values() for command in table]
RELEASED = """
    accept_all acknowledge assertion back bind bottom cancel choose clock compare compile copy diff down drop edit
    effect filter freeze from_shell help ignore inputs keep keep_going merge next_change next_pane next_tab on_save
    one_step only_here other_result output page_down page_up palette pause pick pick_task previous_change
    previous_pane previous_tab probe quit redo rename repair replay replay_up_to result retitle save_output scope
    servers show_all show_diff show_output show_replay show_sessions show_skills sides skip top type_answer undo
    unified up update variable wait writes
"""
ONE_MEANING = [
    {"next_change", "next_match", "skip"},
    {"previous_change", "previous_match"},
    {"compare", "sides"},
    {"sort", "sort_table"},
    {"result", "result_mode"},
    {"rename", "retitle", "rename_skill"},
    {"repair", "update"},
    {"drop", "delete_skill"},
]


def test_a_letter_means_one_thing_in_all_views():
    for letter in {key for command in COMMANDS for key in command.keys if len(key) == 1 and key.isalpha()}:
        names = {command.name for command in COMMANDS if letter in command.keys}
        assert len(names) == 1 or any(names <= meaning for meaning in ONE_MEANING), (letter, names)


def test_every_released_name_can_still_be_bound():
    assert set(RELEASED.split()) <= {command.name for command in COMMANDS}
