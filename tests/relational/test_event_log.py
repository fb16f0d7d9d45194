import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from leadline.features.relational.event_log import EventLog

MOMENTS = st.floats() | st.sampled_from([-0.0, 0.0, 1.7e15, 1.7e15 + 1, -3.0])


def entries(groups):
    return st.lists(st.tuples(st.integers(-1, groups), MOMENTS), max_size=25).map(
        lambda pairs: (np.array([g for g, _ in pairs], int), np.array([m for _, m in pairs], float))
    )


@settings(max_examples=150, derandomize=True, deadline=None)
@given(entries(2), entries(4))
def test_a_span_holds_its_groups_rows_up_to_the_cutoff_in_order(table, questions):
    groups, moments = table
    log = EventLog(groups, moments)

    spans = log.up_to(*questions)

    for group, cutoff, start, end in zip(*questions, spans.starts, spans.ends, strict=True):
        wanted = np.flatnonzero((groups == group) & (groups >= 0) & (moments <= cutoff))
        assert log.order[start:end].tolist() == sorted(wanted, key=moments.__getitem__)
