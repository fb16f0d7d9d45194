"""Categories, labels and text, rid of differences that saving a file makes."""

import unicodedata

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from leadline.data.reading.cells import PROBED_ROWS, Column, as_text, probe

TRUTHS = ["False", "True"]
NO_AND_YES = ["0", "1", "false", "true", "no", "yes", "n", "y"]
WHOLE_NUMBER = r"^(-?\d+)[.,]0+$"


def as_words(column: Column) -> Column:
    """Text with its accents composed, which macOS stores apart, and with ordinary spaces."""
    is_long = isinstance(column, pa.ChunkedArray) and len(column) > PROBED_ROWS
    # Where values repeat, each is tidied once.
    if is_long and 2 * len(pc.unique(seen := probe(column))) < len(seen):
        encoded = column.dictionary_encode().unify_dictionaries()
        distinct = tidy(encoded.chunk(0).dictionary)
        return pa.chunked_array([distinct.take(chunk.indices) for chunk in encoded.chunks])
    return tidy(column)


def tidy(column: Column) -> Column:
    text = as_text(column)
    if pc.all(pc.string_is_ascii(text), min_count=0).as_py():
        return text
    # Asked to compose accents, the Arrow that Colab has takes them apart.
    composed = [cell and unicodedata.normalize("NFC", cell) for cell in text.to_pylist()]
    tidied = pc.replace_substring(pa.array(composed, text.type), "\xa0", " ")
    return pa.chunked_array(tidied) if isinstance(text, pa.ChunkedArray) else tidied


def canonical(text: Column) -> Column:
    """`TRUE` as `True` and `3.0` as `3`: spreadsheets do the one to a file and pandas the other."""
    truth = pc.index_in(pc.ascii_lower(text), pa.array([word.lower() for word in TRUTHS]))
    whole = pc.replace_substring_regex(text, WHOLE_NUMBER, r"\1")
    return pc.coalesce(pc.take(pa.array(TRUTHS), truth), whole)


def is_canonisable(text: Column) -> bool:
    """Whether all are truths or whole numbers. Among other values, `3.0` may not mean `3`."""
    fits = pc.match_substring_regex(text, r"(?i)^(true|false|-?\d+([.,]0+)?|n/?a|nan|none|\?)$")
    return bool(pc.all(fits, min_count=0).as_py())


def to_series(text: Column) -> pd.Series:
    return text.cast(pa.large_string()).to_pandas()
