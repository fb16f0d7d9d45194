import re
import threading
import time

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from leadline.core import patterns
from leadline.core.errors import UserError
from leadline.core.patterns import first_group
from leadline.features.steps.text import Extract

CATASTROPHIC = r"^(a|aa)+$"


@pytest.fixture
def short_limit(monkeypatch):
    monkeypatch.setattr(patterns, "SPARE_SECONDS", 0.2)


@pytest.mark.parametrize(
    "pattern", [r" (\w+)\.", r"^.", r"(?<=a)\d+(?!b)", r"(\w)\1", r"(?i)(A)?b", r"(?P<x>é+)|1"]
)
@settings(derandomize=True, max_examples=20, deadline=None)
@given(texts=st.lists(st.none() | st.text("ab1é .", max_size=8), max_size=8))
def test_patterns_find_what_pythons_own_find(pattern, texts):
    compiled = re.compile(pattern)
    matches = [None if text is None else compiled.search(text) for text in texts]
    expected = [match and match[min(compiled.groups, 1)] for match in matches]

    found = first_group(pd.Series(texts, dtype="str", name="code"), pattern)

    pd.testing.assert_series_equal(found, pd.Series(expected, dtype="str", name="code"))


def test_a_catastrophic_pattern_is_stopped_and_names_its_step(short_limit):
    rows = pd.DataFrame({"code": ["aa", "a" * 80 + "!"]})

    with pytest.raises(UserError, match=r"extract into 'run': .* too slow on 'code'.*aaa!"):
        Extract("code", CATASTROPHIC, "run").transform(rows)


def test_many_values_that_each_stay_under_the_limit_are_stopped_too(short_limit):
    values = pd.Series([f"{'a' * 22}!{number}" for number in range(100_000)])

    with pytest.raises(UserError, match="too slow"):
        first_group(values, CATASTROPHIC)


def test_other_threads_run_while_a_pattern_backtracks(short_limit):
    ticks, done = [], threading.Event()

    def tick():
        while not done.wait(0.001):
            ticks.append(time.monotonic())

    threading.Thread(target=tick).start()
    with pytest.raises(UserError):
        first_group(pd.Series(["a" * 80 + "!"]), CATASTROPHIC)
    done.set()

    assert len(ticks) > 10
