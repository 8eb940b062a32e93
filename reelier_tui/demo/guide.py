"""The demo's line of advice for each view: text and command names in turn."""

GUIDE = {
    "sessions": ("", "compile", " compiles this transcript. ", "show_skills", " shows three finished skills."),
    "skills": ("Answer its open questions, if any. Then ", "replay", " replays it, with no model."),
    "replay": ("", "palette", ", “advance a day” or “break the API”, then ", "replay", " and ", "diff", "."),
    "diff": ("", "palette", ", “advance a day” or “break the API”, then ", "replay", " and ", "diff", "."),
}
