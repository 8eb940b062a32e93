import random

from reelier_tui.compiler.analysis.value_index import Finder


def test_a_phrase_is_found_among_many_of_the_same_words_as_it_is_alone():
    rng, words = random.Random(1), ["slow", "cache", "build", "queue", "42"]

    def phrase(count):
        return "".join(rng.choice(words) + rng.choice("   -/") for _ in range(count))[:-1]

    wanted = {phrase(rng.randint(1, 3)) for _ in range(150)}
    together, alone = Finder(wanted), [Finder([value]) for value in wanted]
    for text in (phrase(12) for _ in range(60)):
        expected = sorted(found for finder in alone for found in finder.within(text))
        assert sorted(together.within(text)) == expected != []
        assert {value for value, _ in expected} <= together.possible(text)
