"""The result viewer's commands. Each row is carried out by a `do_NAME` method of `ResultActions`."""

from reelier_tui.tui.keymap import FILTER, Contexts, commands

COMMANDS: Contexts = {
    "viewer": commands(f"""
        save_image | ctrl+s | save | Save the image to a file
        {FILTER}
        result_mode | t | view | Show the result as a tree, a table or raw text
        assertion | a | assert | Assert on the value; again, to type a check
        bind | b | bind | Bind the value to a variable
        output | o | output | Make the value an output, and pick its columns
        sort_table | s | sort | Sort the table by this column: up, down, or as it came
        open_node | enter space | open | Open or fold the node, or read a long value whole
        fold_all | - | fold all | Fold the whole tree or, if it is folded, open it all
        copy | y | copy | Copy the value; in raw text, the whole body
        copy_path | Y | path | Copy the value's path
        copy_curl | C | curl | Copy the request as curl, with its secrets as variables
        copy_json | " | | Copy the value, or the table's row, as JSON
        open_all | | | Open the whole tree
    """),
}
