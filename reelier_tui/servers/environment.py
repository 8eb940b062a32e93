"""How much of the user's environment a local server inherits."""

import re
from collections.abc import Mapping
from enum import StrEnum

_SHORT_LIST = frozenset(
    {"HOME", "LOGNAME", "PATH", "SHELL", "TERM", "USER", "LANG", "LC_ALL", "TMPDIR", "TZ"}
    | {"APPDATA", "HOMEDRIVE", "HOMEPATH", "LOCALAPPDATA", "PATHEXT", "SYSTEMDRIVE", "SYSTEMROOT", "TEMP"}
    | {"USERNAME", "USERPROFILE", "PROCESSOR_ARCHITECTURE"}
)
# These two are Gemini CLI's idea of a secret, which is wider than the redactor's.
_WITHHELD_NAME = (
    r"(?i)(?!GEMINI_CLI_|GIT_CONFIG_)(.*(AUTH|CERT|CRED(S|ENTIAL)|KEY|PASSW(OR)?D|PRIVATE|SECRET|TOKEN).*"
    r"|AWS_DEFAULT_REGION|(AZURE_)?CLIENT_ID|AZURE_TENANT_ID|CONNECTION_STRING|DATABASE_URL|DB_URI"
    r"|FIREBASE_PROJECT_ID|GOOGLE_CLOUD_(ACCOUNT|PROJECT)|SLACK_WEBHOOK_URL|TWILIO_ACCOUNT_SID)"
)
_WITHHELD_VALUE = (
    r"(?i)-{5}BEGIN (\w+ PRIVATE KEY|CERTIFICATE)|(ftp|https?|smtp)://[^\s:]+:[^\s@]+@|\beyJ[\w-]*\.[\w-]*\."
    r"|(gh[oprsu]|github_pat)_\w{36}|AIzaSy[\w-]{33}|AKIA[^\W_]{16}|[rs]k_(live|test)_[^\W_]{24}|xox[abpr]-\w"
)


class Inherits(StrEnum):
    """The values are stored in grants."""

    SHORT = "short"
    NO_SECRETS = "no-secrets"
    ALL = "all"

    def select(self, variables: Mapping[str, str]) -> dict[str, str]:
        return {name: value for name, value in variables.items() if self._passes(name, value)}

    def _passes(self, name: str, value: str) -> bool:
        if self is Inherits.NO_SECRETS:
            return not (re.fullmatch(_WITHHELD_NAME, name) or re.search(_WITHHELD_VALUE, value))
        return self is Inherits.ALL or name in _SHORT_LIST


def is_reeliers(name: str) -> bool:
    """Whether a variable is Reelier's own. These hold its grants and keys, so no server gets one."""
    return name.upper().startswith("REELIER_")
