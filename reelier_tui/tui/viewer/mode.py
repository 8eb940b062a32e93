"""What the viewer needs of each way to show a result."""

from reelier_tui.compiler.update.result_tree import Node
from reelier_tui.tui.widgets.lines import Line


class Mode:
    """Numbered rows, of which only those in view are drawn, and one text in which a search finds them."""

    name = ""
    count = 0
    """How many rows there are."""
    sought = ""
    """The folded text of the search. A row that is too long for the pane shows the part that has it."""

    def draw(self, row: int, width: int, has_cursor: bool) -> Line:
        raise NotImplementedError

    def node(self, row: int) -> Node | None:
        """The value that a row shows, if it is one value."""
        return None

    def go_to(self, node: Node) -> int | None:
        """Make a node visible and return its row, or None if this mode cannot point at it."""
        return None

    def fit(self, row: int, width: int, height: int) -> int:
        """Adapt to the pane's size, and return the new number of this row."""
        return row

    def text(self) -> str:
        """All that a search reads. It is called in a thread, once, before the two methods below."""
        return ""

    def offset(self, row: int, text: str) -> int:
        """Where a row starts in the text."""
        return 0

    def reveal(self, offset: int, text: str) -> int:
        """Make a match in the text visible, and return its row."""
        return 0


def line_start(text: str, line: int) -> int:
    """The offset of a line. It counts whole blocks, so a late line costs no loop over all before it."""
    at = 0
    while at < len(text) and (passed := text.count("\n", at, at + 4096)) < line:
        at, line = at + 4096, line - passed
    for _ in range(line):
        at = text.find("\n", at) + 1
    return at


def slots_of(depths: bytearray, index: int) -> list[int]:
    """The way from the roots to one of the nodes whose depths are listed in reading order."""
    slots = []
    for depth in range(depths[index], -1, -1):
        parent = depths.rfind(depth - 1, 0, index) if depth else -1
        slots.append(depths.count(depth, parent + 1, index))
        index = parent
    return slots[::-1]


def index_of(depths: bytearray, slots: list[int]) -> int:
    """The reverse of `slots_of`."""
    index = -1
    for depth, slot in enumerate(slots):
        for _ in range(slot + 1):
            index = depths.find(depth, index + 1)
    return max(0, index)
