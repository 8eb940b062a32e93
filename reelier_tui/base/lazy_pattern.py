"""Regular expressions that are compiled when first used. A command loads some hundred, and needs few of them."""

import re
from typing import cast


class _Lazy:
    def __init__(self, source: str, flags: int) -> None:
        self._source, self._flags = source, flags

    def __getattr__(self, name: str) -> object:
        found = self.__dict__[name] = getattr(re.compile(self._source, self._flags), name)
        return found


def lazy_pattern(source: str, flags: int = 0) -> re.Pattern[str]:
    """As `re.compile`, for a module's constant. Use its methods: the functions of `re` do not take it."""
    return cast(re.Pattern[str], _Lazy(source, flags))
