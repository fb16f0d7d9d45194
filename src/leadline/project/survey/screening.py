"""What may stay in data/raw, which `dvc push` shares: tables and descriptions, and no secret."""

import re
from pathlib import Path

from leadline.core.errors import UserError
from leadline.core.names import plain
from leadline.data.reading.cells import Cells
from leadline.data.reading.formats import text_frame
from leadline.project.survey.download import Download, file_words, stem
from leadline.project.survey.file_names import NAMES, role_by_name
from leadline.project.survey.unpacking import files_in

DESCRIPTION = NAMES["notes"] + r"|about|overview|rules|evaluation|columns|fields|variables"
DESCRIPTION_ENDINGS = {".md", ".txt", ".rst", ".pdf", ".csv", ".xlsx", ".xls"}
SECRET = r"pass(word|wd)|secret|credential|(api|access|private|auth)[-_ ]?(key|token)"
SECRET_NAME = re.compile(rf"(?i)({SECRET})s?(?![a-z])|^(kaggle|tokens?|keys?|auth|creds|env)$")
# A long word with digits in it, given as the value of a key or a token.
SECRET_TEXT = re.compile(
    rf"(?i)({SECRET}|key|token)\w*['\"]?\s*[:=,]\s*['\"]?(?=[\w/+-]*\d)[\w/+-]{{20}}|PRIVATE KEY--"
    r"|KGAT_\w{20}|(password|passwd)['\"]?\s*=\s*\S|://[^\s/:]+:[^\s/@]+@"
)
# Files of secrets are small. Larger ones that are named as tables are taken for tables.
MAX_SCREENED_BYTES = 2**24
MAX_SCANNED_ROWS = 200
MAX_UNRELATED_ROWS = 20
MAX_WORDS_A_NAME = 4
# Files of the first two kinds stay. The others say why a file does not.
TABLE, NOT_TO_JOIN = "a table", "a description, or a table with no header"
PRIVATE, NO_TABLE = "it may hold credentials", "it is neither a table nor a description"


def screen(download: Download, used: list[str]) -> tuple[list[str], dict[str, str]]:
    """Remove what does not belong. Return the other tables, and why each removed file went."""
    known = set().union(*map(download.columns, used))
    names = [file.relative_to(download.raw).as_posix() for file in files_in(download.raw)]
    kinds = {name: kind_of(download, name, known) for name in names if name not in used}
    removed = {name: kind for name, kind in kinds.items() if kind not in (TABLE, NOT_TO_JOIN)}
    for name in removed:
        (download.raw / name).unlink()
    download.names = [name for name in download.names if name not in removed]
    tables = [name for name in download.distinct() if kinds.get(name) == TABLE]
    return [name for name in tables if role_by_name(name) != "sample"], removed


def kind_of(download: Download, name: str, known: set[str]) -> str:
    """`known` are the columns of the files in use."""
    file = download.raw / name
    if SECRET_NAME.search(stem(name)):
        return PRIVATE
    is_doubtful = bool(re.search(r"(?i)\.(txt|jsonl?|ndjson)\b", name))
    if name in download.names and file.stat().st_size > MAX_SCREENED_BYTES and not is_doubtful:
        return TABLE
    cells, fault = None, NO_TABLE
    try:
        cells = download.cells(name) if name in download.names else None
    except UserError as error:
        if not is_doubtful:
            # The rest of the message quotes the file, which may be private.
            fault = (
                "it has another encoding" if "data.encoding" in str(error) else "it cannot be read"
            )
    is_related = cells is not None and not known.isdisjoint(download.columns(name))
    if is_description(name) and not is_related:
        text = file.read_bytes()[:MAX_SCREENED_BYTES].replace(b"\0", b"").decode(errors="ignore")
        return PRIVATE if SECRET_TEXT.search(text) else NOT_TO_JOIN
    if cells is None:
        return fault
    if holds_secrets(cells, known):
        return PRIVATE
    # Settings in JSON, and lines of prose, can pass for a small table that is unrelated to train.
    is_suspect = is_prose(cells) or (cells.rows <= MAX_UNRELATED_ROWS and not is_related)
    if cells.rows < 2 or (is_doubtful and is_suspect):
        return NO_TABLE
    is_data = is_related or not (is_prose(cells) or describes_columns(cells, known))
    return TABLE if cells.has_header and is_data else NOT_TO_JOIN


def is_description(name: str) -> bool:
    ending = Path(name).suffix.lower()
    is_named = any(re.fullmatch(DESCRIPTION, word) for word in file_words(Path(name).name))
    return ending == ".names" or (is_named and ending in DESCRIPTION_ENDINGS)


def holds_secrets(cells: Cells, known: set[str]) -> bool:
    """`known` are the data's columns: a key that the tables are joined by is no secret."""
    names = [name for name in cells.columns if plain(name) not in known]
    if any(re.search(rf"(?i)({SECRET})s?$", name) for name in names):
        return True
    if cells.rows > MAX_SCANNED_ROWS or not names:
        return False
    rows = text_frame(cells, names)
    named = "\n".join(f"{name}: {cell}" for name in names for cell in rows[name])
    return bool(SECRET_TEXT.search(rows.to_csv(index=False) + named))


def describes_columns(cells: Cells, known: set[str]) -> bool:
    """A data dictionary has a row for each column, and words that say what it holds."""
    rows = text_frame(cells).head(MAX_SCANNED_ROWS)
    names_columns = rows.iloc[:, 0].map(plain).isin(known).mean() > 0.5
    return bool(names_columns and rows.iloc[:, -1].str.contains(" ").mean() > 0.5)


def is_prose(cells: Cells) -> bool:
    """Lines of prose make one column, or several that are named by parts of a sentence."""
    words = [len(name.split()) for name in cells.columns]
    return len(words) < 2 or sum(words) > MAX_WORDS_A_NAME * len(words)
