"""What a recording has of a response that went through jq: the program, and what it printed."""

from typing import NamedTuple

from reelier_tui.base.lazy_pattern import lazy_pattern
from reelier_tui.base.values import Json

_KEYS = r"(?:\.[A-Za-z_]\w*)*"
_LAST_FIELD = lazy_pattern(r"\.([A-Za-z_]\w*)(?: ?// ?empty)?\)?(?:'\)(?:\|flat)?)?\Z")
_WALKS = lazy_pattern(rf"\[?\s*({_KEYS})\s*(?:(?:\|\s*)?\.?\[\]|(?:\.?\s*\|\s*)?(?:map\(|(?<![\w.])length\Z))")


class Printed(NamedTuple):
    program: str
    outputs: list[Json] | None
    """None if they were cut."""
    is_series: bool
    """Whether the program may give any number of outputs, and not always one."""

    @property
    def path(self) -> str:
        """The path that gives `value` from a response."""
        if self.is_series and any(isinstance(output, list) for output in self.outputs or ()):
            return _path(f"[{self.program}]") + "|flat"
        return _path(self.program) + "|flat" * (self.is_series or isinstance(self.value, list))

    @property
    def required_path(self) -> str:
        """As `path`, for one value that must be there: jq gives null for a field that is gone."""
        return self.path if isinstance(self.value, dict | list) else _path(f"{self.program} | values")

    @property
    def value(self) -> Json:
        """The list of a series, or else the one output."""
        return self.outputs if self.is_series or not self.outputs else self.outputs[0]

    @property
    def field(self) -> str:
        """The field whose values it gives, as `.[].number` does, or ""."""
        return last_field(self.program)

    @property
    def list_path(self) -> str:
        """The path of the response's list that the program goes through, if it starts with one."""
        return f"json{walked[1]}" if (walked := _WALKS.match(self.program)) else ""

    def outputs_of(self, program: str) -> list[Json] | None:
        """What the program of one of these paths gave. None for any other, since the response is not known."""
        if self.outputs is None:
            return None
        known = {
            self.program: self.outputs,
            f"[{self.program}]": [self.outputs],
            f"{self.program} | values": [output for output in self.outputs if output is not None],
        }
        return known.get(program)


def last_field(text: str) -> str:
    """The field in which a program ends, or the program of a path that `Printed.path` gave. Else ""."""
    return found[1] if (found := _LAST_FIELD.search(text)) else ""


def _path(program: str) -> str:
    return "json|jq('" + program.replace("'", "\\'") + "')"
