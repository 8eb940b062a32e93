"""Word lists and tests that guess what a key, a value or a sentence means: an id, an option, a mention."""

import re
from functools import lru_cache

from reelier_tui.base.text import one_line
from reelier_tui.base.values import Json
from reelier_tui.safety.words import split_words, word_set

ID_WORDS = word_set(
    "id uid uuid guid identifier key number num no nr sha hash ref revision rev iid gid sid oid pk arn ts cursor token"
)
NAME_WORDS = word_set("name title slug login username handle email label display summary subject path filename code")
STATE_WORDS = word_set("""
    status state conclusion result outcome phase stage type kind severity level priority env environment role
    category health tier plan
""")
GOOD_STATES = word_set("""
    success succeeded successful complete completed done finished ready healthy live deployed passed available active
    ok running green up
""")
FILLER = word_set("""
    a an the and or of to in on for from with by at as is are was be it its this that these those me my our we i you
    what which who how please then now so do does did not all any each every new get show find check list look
""")
COMMON_VALUES = word_set("""
    open closed all any none asc desc ascending descending true false null yes no on off json text html csv markdown
    default auto active inactive pending done failed success error high low medium normal get post put patch delete
    utf-8 utf8 utc en en-us application/json text/plain me self head latest primary current public private
""")
_OPTIONS = word_set("""
    limit count size max min top depth page offset skip sort order direction format encoding state status type kind
    mode method action field fields include expand timeout line lines width height unit units level scope view
    language lang locale accept agent verbosity detail granularity interval period days hours minutes seconds
    results priority severity visibility by timezone tz zone tokens
""")
_NO_THING = word_set("""
    get list search find fetch read query show describe lookup create add new update set execute call http post
    put patch delete api rest v all by for of my data item result value record row node edge entry content response
    payload body object detail info json structured sql select match hit field attribute property recent kubectl git
    browser navigate click index
""")
_KIN = {
    word: kin[0]
    for kin in map(
        str.split,
        (
            "user assignee author owner member reviewer reporter person people creator",
            "issue ticket bug pull pr story task",
            "run build job pipeline workflow",
            "repo repository project",
            "channel conversation",
        ),
    )
    for word in kin
}
_HARD_ID = re.compile(
    r"(?i:[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})|(?=\d*[a-f])(?=[a-f]*\d)[0-9a-f]{7,}"
    r"|(?!UTF|ISO|SHA|RFC)[A-Z][A-Z0-9]+-\d+|[A-Za-z]{1,12}[_-](?=[A-Za-z]*\d)[A-Za-z0-9]{4,}"
    r"|(?=(?:[A-Za-z]*\d){2})(?=\d*[A-Za-z])[A-Za-z0-9]{8,}"
)
_SPACES_FOR_MARKS = bytes(code if chr(code).isalnum() else ord(" ") for code in range(256))


def singular(word: str) -> str:
    if word.endswith("ies") and len(word) > 4:
        return word[:-3] + "y"
    if word.endswith(("elves", "halves")):
        return word[:-3] + "f"
    if word.endswith(("sses", "ches", "shes", "xes", "tuses")):
        return word[:-2]
    return word[:-1] if len(word) > 2 and word.endswith("s") and not word.endswith(("ss", "us", "is")) else word


@lru_cache(maxsize=4096)
def key_words(key: str) -> tuple[str, ...]:
    return tuple(map(singular, split_words(key[-80:])))


@lru_cache(maxsize=4096)
def is_id_key(key: str) -> bool:
    words = key_words(key)
    counts = words[-2:] == ("page", "number") or key.lower().endswith("tokens")
    is_index = words[-1:] == ("index",) and words[0] not in ("start", "end", "page", "from")
    return bool(words) and (words[-1] in ID_WORDS or is_index) and not counts


def is_name_key(key: str) -> bool:
    return not NAME_WORDS.isdisjoint(key_words(key)[-1:]) or key == "key"


def is_option_key(key: str) -> bool:
    """Whether the key sets how a tool answers (`limit`, `sort`), and does not name the thing asked about."""
    words = key_words(key)
    return bool(words) and not is_id_key(key) and (words[-1] in _OPTION_STEMS or words[0] in ("max", "min", "page"))


_OPTION_STEMS = frozenset(map(singular, _OPTIONS))


def nouns(name: str) -> list[str]:
    """The things that a key or a tool's name is about: `sprint` for `get_sprints` and for `sprintId`."""
    words = key_words(name)
    if words[:1] == ("run",) and not ID_WORDS.issuperset(words[1:]):
        words = words[1:]
    found: list[str] = []
    for word in words:
        # What follows only says where they are from: `sprints_from_board`.
        if found and word in ("from", "for", "by", "in", "using", "with", "or"):
            break
        if word not in _NO_THING and word not in ID_WORDS and word.isascii():
            found.append(word)
    return found


def synonyms(noun: str) -> list[str]:
    """The noun, and those that people and tools use in its place."""
    return [word for word, head in _KIN.items() if head == _KIN.get(noun)] or [noun]


def things(name: str) -> frozenset[str]:
    """The nouns in a name, with each synonym replaced by its group's first word."""
    return frozenset(_KIN.get(word, word) for word in nouns(name))


def table_queried(args: dict[str, Json]) -> str:
    """The first table of a SELECT among the arguments, if there is one."""
    texts = (text[:2000] for text in args.values() if isinstance(text, str))
    found = (re.match(r"(?is)\s*select\b.{1,400}?\bfrom\s+(?:\w+\.)?(\w+)", text) for text in texts)
    return next((table[1] for table in found if table), "")


def is_hard_id(text: str) -> bool:
    """Whether the text's shape alone shows an id: a UUID, a hash, `PLAT-12`, `cus_9f3k`."""
    return len(text) <= 200 and bool(_HARD_ID.fullmatch(text))


def is_small_number(text: str) -> bool:
    """Whether the text is a number that could as well be a count, a year or a page size."""
    return bool(re.fullmatch(r"-?[0-9]{1,3}(?:\.[0-9]+)?|[0-9]{1,2}0{3,6}|(?:19|20)[0-9]{2}", text))


def is_distinctive(text: str) -> bool:
    """Whether the value is unusual enough that two occurrences of it can hardly be chance."""
    if is_small_number(text) or text.lower() in COMMON_VALUES or re.fullmatch(r"v\d|\d+[a-z]{1,2}", text):
        return False
    if " " in text:
        return len(text) >= 12
    return bool(re.search(r"\d", text) and len(text) >= 3) or bool(len(text) >= 8 and re.search(r"\w[/@._-]\w", text))


def shown(text: str, limit: int = 70) -> str:
    """The text in quotes for a question, shortened to `limit` characters."""
    return f'"{one_line(text, limit)}"'


def words_in(text: str) -> list[str]:
    """The runs of letters and digits. Splitting finds them several times faster than a pattern, where it can."""
    if text.isascii():
        return text.encode().translate(_SPACES_FOR_MARKS).decode().split()
    return re.findall(r"[^\W_]+", text)


def stems(text: str) -> list[str]:
    return [singular(word) for word in words_in(text.lower())]


class Words:
    """A prompt or a remark, prepared for testing what it mentions."""

    def __init__(self, *texts: str) -> None:
        self.text = "\n".join(text[:4000] for text in texts).lower()
        listed = stems(self.text)
        self.stems = frozenset(listed)
        self._joined = f" {' '.join(listed)} "
        self._said: dict[str, bool] = {}

    def names(self, phrase: str) -> bool:
        """Whether the text has the phrase, ignoring case, plurals and punctuation. Filler words alone never match."""
        wanted = stems(phrase) if len(phrase) <= 120 else []
        return (
            not FILLER.issuperset(wanted) and self.stems.issuperset(wanted) and f" {' '.join(wanted)} " in self._joined
        )

    def say(self, pattern: str) -> bool:
        """Whether the regular expression matches whole words of the lower-cased text."""
        if pattern not in self._said:
            self._said[pattern] = bool(re.search(rf"\b(?:{pattern})\b", self.text))
        return self._said[pattern]
