"""The commands of every view. Each row is carried out by a `do_NAME` method of `Actions`."""

from reelier_tui.tui.keymap import FILTER, Contexts, commands

COMMANDS: Contexts = {
    "app": commands(f"""
        {FILTER}
        writes | w | writes | Allow writes, here or everywhere, or turn them off
        clock | @ | | Set the time that date holes read
        servers | S | servers | Show the MCP servers
        copy | y | | Copy what is under the cursor
        help | ? | | List the keys
        palette | ctrl+p | | Open the palette
        quit | q ctrl+c ctrl+q | quit | Quit
    """),
    "moving": commands("""
        down | down j | | Down
        up | up k | | Up
        next_pane | right l tab | | To the next pane
        previous_pane | left h shift+tab | | To the pane before
        page_down | pagedown ctrl+d | | A page down
        page_up | pageup ctrl+u | | A page up
        top | home | | To the top
        bottom | end G | | To the bottom
        back | escape | | Go back, or clear the filter
    """),
}
