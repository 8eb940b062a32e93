import random

from hypothesis import given
from hypothesis import strategies as st
from rich.cells import cell_len

from reelier_tui.tui.widgets.lines import cells, clean, distinct, fit, plain, spread, wrap

TEXT = st.text(st.sampled_from("ab é漢\t\n\x1b[/]\ud800"), max_size=60)
LINE = st.lists(st.tuples(TEXT, st.sampled_from(["", "bold"])), max_size=4)


@given(LINE, LINE, st.integers(4, 50))
def test_a_fitted_line_is_exactly_so_wide(left, right, width):
    assert cell_len(plain(fit(left, width))) == cell_len(plain(spread(left, right, width))) == width


@given(LINE, st.integers(2, 50))
def test_wrapping_loses_nothing_and_overflows_nothing(line, width):
    lines = [plain(part) for part in wrap(line, width)]
    assert "".join(lines) == "".join(clean(text) for text, _ in line)
    assert max(map(cell_len, lines)) <= width


def test_names_that_differ_still_differ_when_they_are_cut():
    dice = random.Random(7)
    for _ in range(300):
        stem, width = dice.choices("ab-漢", k=dice.randint(5, 90)), dice.randint(14, 40)
        at = dice.randrange(len(stem))
        names = ["".join([*stem[:at], own, *stem[at:]]) for own in ("1", "2", "31")]
        shown = distinct(names, width)
        assert len(set(shown)) == 3 and max(map(cells, shown)) <= width, (names, width)


def test_cut_names_keep_the_whole_word_that_tells_them_apart():
    names = [f"nightly-warehouse-inventory-{city}-reconciliation-report-check" for city in ("fukuoka", "florence")]
    assert distinct(names, 18) == ["nigh…fukuoka-reco…", "nigh…florence-rec…"]
