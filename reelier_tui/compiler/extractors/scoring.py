"""The reasons that can explain a recorded value, and all their weights.

A weight only ranks. Code that needs to know why something was chosen tests the reason.
"""

from enum import Enum, IntEnum, unique
from typing import NamedTuple

PLAUSIBLE = 2.0
"""Below this weight, nothing in the recording says why an item was taken."""
EXPLAINED = 3.0
"""From this weight, a choice says why the item was taken, and not only where it stood."""
SHOWN = 3.5
"""From this weight, the request or the list itself shows why, so that nobody need be asked."""
ASKED_FOR = 5.0
"""From this weight, the request itself calls for the choice or the date."""
ROUND_DATE = 1.5
"""From this weight, a date's distance from the recording is unlikely to be chance."""


class _Weighted(Enum):
    """Each member is a weight and a description, so that members of equal weight stay distinct."""

    def __init__(self, weight: float, description: str) -> None:
        self.weight = weight
        self.description = description


@unique
class Reason(_Weighted):
    """Why an item of a list, an entry of a text or a set of items would have been taken."""

    OBJECT_PATH = 7.0, "the value is at a fixed key, so nothing is chosen"

    # By position
    PAGE_CURSOR = 6.5, "the last item, after which the next page starts"
    FIRST_RANKED = 4.0, "the first item, and the words speak of a ranking"
    SECOND_RANKED = 4.0, "the second item, and the words ask for the one before"
    ONLY_MATCH = 4.0, "the only match in a text"
    ONLY_ITEM = 3.9, "the list had no other item, and a day with several fails"
    EXTREME = 4.0, "the item with the greatest or least value of a field"
    LAST_BY_AGE = 3.5, "the last item, and the words speak of age"
    FIRST = 2.0, "the first item"
    POSITION = 1.0, "an index and nothing else"

    # By a field's value
    NAMED = 6.0, "the request has the item's name or id"
    SHARED_STATE = 5.5, "the request asks for every item in a state, and all are in it"
    DAY_OF_NAMED_FIELD = 5.2, "the request has both the day and the date field"
    OVERDUE = 5.2, "the request asks for what is overdue"
    VALUE_ASKED = 5.0, "the request has the value, flag, label or phrase"
    BOUND_OF_NAMED_FIELD = 5.0, "the request has both a numeric bound and its field"
    AGE_OF_NAMED_FIELD = 5.1, "the request has both a span of time and the date field"
    VALUE_RULED_OUT = 4.95, "the request rules out a value that the other items have"
    TEXT_ASKED = 4.7, "the request asks for a part of the item's text"
    AGE_OF_MEANT_FIELD = 4.6, "the request has a span of time, and another word for the date field"
    FIELDS_COMPARED = 4.3, "the request compares two fields of an item"
    AGE_ASKED = 4.1, "the request has a span of time, but not the field"
    PRESENCE_ASKED = 4.05, "the request speaks of a field that only some items have filled"
    WORD_IN_TEXT = 3.1, "the item's text has a word of the request"
    STATE_NEGATED = 4.9, "the request rules out the state of the other items"
    NAMED_BY_TOOL = 4.8, "the next tool's name has the value"
    CURRENT = 4.5, "the item is marked active, current or default"
    LINE_NOT_GOOD = 4.5, "the request asks for trouble, and the line lacks a good state"
    DAY_ASKED = 4.4, "the request has the day, but not the field"
    NAME_PART = 4.2, "the request has a good part of the item's name"
    NAME_WORD = 3.0, "the request has one word of a long name"
    VALUE_SAID = 3.0, "the agent's remark has the value or phrase"
    STATE_DIFFERS = 2.4, "the other items share a state that these lack"
    TROUBLE = 2.2, "the item is in a state of failure"
    NAME_WORD_IN_RANKING = 1.8, "the request has one word of a long name, but asks for a ranking"
    BOUND = 1.8, "the request has a numeric bound, but not its field"
    VALUE_REPORTED = 1.5, "the agent's remark has a title or number that it found that day"
    UNMENTIONED = 0.0, "nobody mentioned the value"


@unique
class Adjustment(_Weighted):
    """A circumstance that is added to a reason's weight."""

    CLEAR_EXTREME = 0.6, "the extreme's field is evident, or its item is not the first anyway"
    COMBINED = 0.5, "several tests hold together"
    AFTER_SIGN = -0.1, "the text before the value is a sign, not a word"
    FIRST_OF_SEVERAL = -0.25, "other items may pass the test too"
    FIRST_ANYWAY = -0.5, "the extreme's item is first, perhaps by the server's own ranking"
    PART_OF_CELL = -0.8, "the phrase is only a part of a cell or sentence"
    LAST_OF_SEVERAL = -1.0, "earlier values have the phrase too"
    SINGLE_WORD = -2.5, "the phrase is one word of a sentence"


@unique
class DateReason(_Weighted):
    """Why a recorded date would have been computed from the clock in a certain way."""

    DAYS_SPOKEN = 5.0, "the words give the distance in days"
    QUARTER_SPOKEN = 4.8, "a quarter's first or last day, and the words speak of quarters"
    YEAR_SPOKEN = 4.7, "a year's first or last day, and the words speak of years"
    MONTH_EDGE = 4.5, "a month's first or last day, and the words or the range speak of months"
    WEEK_SPOKEN = 4.0, "a week's first or last day, and the words speak of weeks"
    MONTHS_SPOKEN = 4.0, "the same day of another month, and the words speak of months"
    DURATION_SPOKEN = 4.0, "the words give the time before or after the call"
    ROUND_DURATION = 3.0, "the time of the call, or a round time before or after it"
    USUAL_DAYS = 2.0, "a common distance, such as 7 or 30 days"
    FIRST_OF_MONTH = 1.6, "the first of a month"
    MONDAY = 1.5, "a nearby Monday"
    PERIOD_END_BY_CHANCE = 1.2, "the end of a week or month, which may be chance"
    ARBITRARY = 1.0, "a distance that is neither round nor spoken of"
    DURATION_TO_SET_TIME = 0.1, "a duration, though the time looks like a fixed time of day"
    DAY_OF_ODD_TIME = 0.0, "a day, though the time looks taken from the clock"


ONLY_FORM_BONUS = 10
"""Added to the weight of a date form that has no real rival."""


class Affinity(IntEnum):
    """How far an argument and a result's field are about the same thing."""

    DIFFERENT = 0
    UNKNOWN = 1
    SAME_THING = 2
    SAME_NAME = 3


class Score(NamedTuple):
    """A reason with its adjustments. Compare two by `weight`."""

    reason: Reason
    adjustments: tuple[Adjustment, ...] = ()

    @property
    def weight(self) -> float:
        total = self.reason.weight
        for adjustment in self.adjustments:
            total += adjustment.weight
        return total

    def adjusted(self, *adjustments: Adjustment) -> "Score":
        return Score(self.reason, (*self.adjustments, *adjustments))


def weakest(*scores: Score) -> Score:
    return min(scores, key=lambda score: score.weight)


def strongest(*scores: Score) -> Score:
    return max(scores, key=lambda score: score.weight)


def origin_weight(score: Score, affinity: Affinity, *, small_number: bool, mentioned: bool, in_text: bool) -> float:
    """The weight by which the possible origins of one value are ranked."""
    return score.weight + (2 if small_number else 0.5) * affinity + mentioned / 4 - 3 * in_text
