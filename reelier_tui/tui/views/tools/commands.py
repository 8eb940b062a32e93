"""The Tools view's commands. Each row is carried out by a `do_NAME` method of its actions."""

from reelier_tui.tui.keymap import REPLAY, Contexts, commands

COMMANDS: Contexts = {
    "tools.list": commands("""
        start | enter | start | Start the server, and list its tools
        choose | enter | open | Fill in the tool's form, or fold the server
        fold_server | - | | Hide or show the server's tools
    """),
    "tools.form": commands("""
        type_again | enter | change | Type in the form again
    """),
    "tools.calls": commands("""
        choose | enter | reuse | Put this call's arguments back in the form
    """),
    "tools": commands(f"""
        cancel_call | escape | cancel | Cancel the call, or the server's start
        acknowledge | ctrl+a | acknowledge | Let writes go again, once you have looked at the last one
        add_step | + | add as step | Add the call to a skill as a step, or start a skill with it
        send | g | send | Send the call
        probe | p | restart | Start the server anew, and list its tools again
        effect | F | | Say that this tool only reads, or take that back
        stop_server | | | Stop the server
        log_in | | | Log in to the server
        clear_form | | | Empty the form
        {REPLAY.replace("| replay |", "| |")}
    """),
}
