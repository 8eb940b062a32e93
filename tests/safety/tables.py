"""Tables of cases. A table is one test and not one for each row, as `make mutants` runs it thousands of times."""


def check(function, table):
    """Assert that the function gives each case of the table its value."""
    wrong = {case: got for case, expected in table.items() if (got := function(case)) != expected}
    assert not wrong, wrong


def each(cases, expected):
    """Rows that expect the same of each word in `cases`."""
    return dict.fromkeys(cases.split(), expected)
