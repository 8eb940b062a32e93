"""The commands of every view. Each row is carried out by a `do_NAME` method of `Actions`."""

from reelier_tui.tui.keymap import FILTER, Contexts, commands

COMMANDS: Contexts = {
    "app": commands(f"""
        {FILTER}
        undo | u | undo | Undo the last change
        redo | U ctrl+r | | Redo
        zoom | z | zoom | Give the pane the whole screen, or stop
        writes | w | writes | Allow writes, here or everywhere, or turn them off
        clock | @ | | Set the time that date holes read
        servers | S | | Show the MCP servers
        copy | y | | Copy what is under the cursor
        open_file | ctrl+o | | Open a skill or a transcript by its path
        demo | ctrl+t | | Leave this project, and try the demo
        help | ? | | List the keys
        palette | ctrl+p | | Find a command by its words
        quit | q ctrl+c ctrl+q | quit | Quit
    """),
    "searching": commands("""
        next_match | n | next | Go to the next match
        previous_match | N | before | Go to the match before
    """),
    "moving": commands("""
        down | down j | | Down
        up | up k | | Up
        right | right l | | To the right, or to the next pane
        left | left h | | To the left, or to the pane before
        next_pane | tab | | To the next pane
        previous_pane | shift+tab | | To the pane before
        page_down | pagedown ctrl+d | | A page down
        page_up | pageup ctrl+u | | A page up
        top | home | | To the top
        bottom | end G | | To the bottom
        back | escape | | End a search or a zoom, or go back
    """),
}
