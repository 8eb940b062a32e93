"""The demo's line of advice for each view or pane: text and command names in turn."""

GUIDE = {
    "sessions": ("", "compile", " compiles this transcript. ", "show_skills", " shows three finished skills."),
    "skills.list": ("", "run_all", " runs all. Then ", "palette", " “break the API”, and ", "run_all", " again."),
    "skills.question": ("Answer what the compiler would not guess. Then ", "replay", " replays, with no model."),
    "skills.edit": ("", "send", " sends the step as it is now. ", "keep", " keeps the edit."),
    "skills": ("", "change", " changes an argument, ", "send", " sends its step. ", "show_tools", " calls any tool."),
    "replay": ("", "show_receipt", " shows the receipt. ", "palette", " “advance a day”, then ", "replay", " again."),
    "diff": ("", "palette", " “break the API”, ", "replay", ", ", "diff", ". ", "repair", " repairs what drifted."),
    "tools": ("Start tracker, and call list_tickets. ", "add_step", " makes a skill of the call."),
}
