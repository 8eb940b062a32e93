"""One module for each command, named after it. Each defines `command`, and is imported only when it is run."""

COMMANDS = {
    "demo": "Try the workbench on a scratch project with live local servers.",
    "scan": "List the transcripts that have calls to replay.",
    "from-session": "Compile a transcript, trace or HAR file into a skill.",
    "list": "Find the project's skills, best match first.",
    "check": "Report errors and open questions, calling nothing.",
    "resolve": "Answer a skill's open questions.",
    "grant": "Give a skill the grants that it lacks, or manage them.",
    "run": "Replay skills, with no model.",
    "diff": "Say SAME or DRIFTED for a skill's latest run.",
    "freeze": "Make the latest passing run the baseline.",
    "push": "Share signed receipts.",
    "verify": "Check a signed receipt, offline.",
    "servers": "Show the configured MCP servers, or log in to one.",
    "mcp": "Record any agent through a proxy.",
    "serve": "Offer Reelier to an agent as MCP tools.",
    "open": "Open the workbench. This is what plain `reelier [PATH]` does.",
}
"""Each command with its line in `reelier --help`, in the order shown."""

ALIASES = {"compile": "from-session"}
