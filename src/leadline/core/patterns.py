"""Users' regular expressions, under a time limit."""

import reprlib
import time

import pandas as pd
import regex

from leadline.core.errors import UserError

# A pattern may fall this far behind the pace below, which sound patterns beat a hundred times over.
# A limit on each value alone would let a million slow values run for days.
SPARE_SECONDS = 2.0
SECONDS_PER_CHARACTER = 20e-6


def first_group(values: pd.Series, pattern: str) -> pd.Series:
    """The pattern's first group in each text, or its whole match. Missing where there is none."""
    try:
        compiled = regex.compile(pattern)
    except regex.error as error:
        raise UserError(f"'{pattern}' is no regular expression: {error}.") from error
    codes, texts = pd.factorize(values)
    group, found, deadline = min(compiled.groups, 1), [], float("inf")
    for text in texts.tolist():
        now = time.thread_time()
        deadline = min(deadline, now + SPARE_SECONDS) + SECONDS_PER_CHARACTER * (len(text) + 1)
        try:
            # `concurrent` releases the GIL, so that the stage can still notice that its run ended.
            match = compiled.search(text, timeout=max(deadline - now, 0), concurrent=True)
        except TimeoutError as error:
            raise UserError(
                f"the pattern '{pattern}' is too slow on '{values.name}', and was stopped at "
                f"{reprlib.repr(text)}. Rewrite it so that a text can match in only one way: avoid "
                "a repeat inside a repeat, as in (a+)+, and choices that overlap, as in (a|aa)+."
            ) from error
        found.append(match[group] if match else None)
    taken = pd.array(found, dtype="str").take(codes, allow_fill=True)
    return pd.Series(taken, values.index, name=values.name)
