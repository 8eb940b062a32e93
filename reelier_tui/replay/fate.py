"""Whether the answer to a write says what became of it."""

import re

from reelier_tui.skill.result import Result

GATEWAY_STATUSES = frozenset({502, 503, 504, *range(520, 531)})
"""A proxy gives these in the server's place. Those from 520 are Cloudflare's."""
MCP_TIMEOUTS = (-32001, 408)
"""The error codes of a request that timed out, in MCP's TypeScript SDK and in its Python SDK."""
_RELAYED_TIMEOUT = re.compile(r"(?<![\w-])-32001\b|\brequest timed out\b|\btimed out while waiting for response", re.I)


def is_unknown(result: Result) -> bool:
    """Whether the answer came from something in between, while the server behind it may have done the work."""
    # An MCP proxy passes the timeout of its own request on as a tool error.
    relayed = result.status == 500 and _RELAYED_TIMEOUT.search((result.body or "")[:2000])
    return result.status in GATEWAY_STATUSES or bool(relayed)
