"""pandas 2, as Colab has it, made to treat text and copies as pandas 3 does."""

from leadline.core.versions import version_of


def behave_like_pandas_3() -> None:
    """This changes pandas for the whole process, so a notebook's must never call it."""
    if not (version := version_of("pandas") or "").startswith("2."):
        return
    import pandas as pd

    pd.options.mode.copy_on_write = True
    pd.options.future.infer_string = True
    pd.options.future.no_silent_downcasting = True
    if version.startswith("2.2."):
        # Here the type exists, but "str" still names NumPy's, which turns a missing value to "nan".
        by_name = pd.StringDtype.construct_from_string
        pd.StringDtype.construct_from_string = staticmethod(
            lambda name: by_name("string[pyarrow_numpy]" if name == "str" else name)
        )
