"""What to do here in place of a command or a flag of the npm package `reelier`."""

_NO_MODEL = (
    "A replay here uses no model. When a step breaks, have the agent do the task again, and run reelier "
    "from-session NEW --update SKILL."
)
_NO_CLOUD = (
    "reelier push takes the ledger from REELIER_CLOUD_URL and REELIER_CLOUD_KEY. For an MCP server's "
    "login, see reelier servers --help."
)
_NO_INSTALL = (
    "Reelier changes no agent's config. reelier scan finds transcripts without that, and reelier mcp "
    "--wrap CMD records any other client."
)
_NO_COST = "Each receipt has the replay's time beside the recorded task's time and tokens: reelier run SKILL."
_SERVERS = "reelier servers lists the MCP servers that your agents have, and says which can be used."
_ABSENT = "There is nothing like it here. reelier --help lists the commands."

COMMANDS = {
    "bench": "The workbench's Replay view has a skill's history, and .reelier/runs has its records.",
    "baseline": "reelier freeze SKILL sets the baseline, and reelier diff SKILL compares with it.",
    "trace": "reelier TRACE opens a trace in the workbench, and reelier from-session TRACE compiles it.",
    "manifest": (
        "A skill's manifest is checked on each run, and none is written. reelier diff SKILL finds changed results."
    ),
    "approve": (
        "Writes go with reelier run SKILL --allow-writes. reelier grant SKILL gives what only a person may allow."
    ),
    "get": "Copy the .skill.md file into your project, and run reelier check on it.",
    "ci": "Run reelier run FOLDER --trust --junit FILE in a scheduled job, and then reelier diff FOLDER.",
    "policy": "reelier mcp checks .reelier/policy.yml when it starts, and names what is wrong with it.",
    "init": "No setup is needed. Try reelier demo, or run reelier scan in your project.",
    "discover": "reelier scan lists the transcripts that have calls to replay.",
    **dict.fromkeys(("cost", "prices"), _NO_COST),
    **dict.fromkeys(("install", "uninstall"), _NO_INSTALL),
    **dict.fromkeys(("login", "logout", "whoami"), _NO_CLOUD),
    **dict.fromkeys(("connections", "connect", "doctor", "coverage"), _SERVERS),
    **dict.fromkeys(("up", "deploy", "bridge", "authority"), _ABSENT),
}

FLAGS = {
    **dict.fromkeys(("--max-level", "--llm-base-url", "--llm-api-key", "--llm-model", "--llm-l2-model"), _NO_MODEL),
    "--yes": (
        "No flag confirms a destructive step: a person does, at a terminal. Writes go with --allow-writes, "
        "grants with --trust."
    ),
    "--fail": "No failure is mocked here. To try a part of a skill, use --dry-run, --only N or --up-to N.",
    "--trace-dir": "Traces go to .reelier/traces in the project.",
    "--from-skill": "To change a skill by a new recording, use from-session NEW --update SKILL.",
    "--out-dir": "from-session takes --out FILE or --out FOLDER.",
    "--all": (
        "push sends each run that the ledger does not have. To send all again, delete .reelier/pushed and "
        "push-state.json."
    ),
    "--with-skill": "push sends the skill file whenever it has changed.",
    "--public": "push --share asks for a public link.",
    "--timestamp": "Receipts are signed, and get no timestamp from a third party.",
    **dict.fromkeys(
        "--since --select --expires --key --path --workspace --host --agent --input --pack --tenant --signer --adapter"  # noqa: SIM905
        " --transport --port --config --scenario --certification-config".split(),
        "This command has nothing like it here: see its --help.",
    ),
}


def hint(word: str) -> str | None:
    """The message for a command or a flag that only the npm package has."""
    remedy = FLAGS.get(word) or COMMANDS.get(word)
    return remedy and f"{word} belongs to the npm package reelier. {remedy}"
