"""What a call does to the world: the three effects, from the mildest."""

from enum import StrEnum


class Effect(StrEnum):
    READ = "read"
    WRITE = "idempotent-write"
    DESTRUCTIVE = "destructive"

    @property
    def label(self) -> str:
        return "write" if self is Effect.WRITE else self.value


def stricter(*effects: Effect) -> Effect:
    return max(effects, key=list(Effect).index)
