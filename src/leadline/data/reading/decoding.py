"""Text files as UTF-8, which is what Arrow reads."""

import codecs
import io
import re
from pathlib import Path

import webencodings

from leadline.core.errors import UserError

BLOCK_BYTES = 2**16  # Small enough for the processor's cache.
ADVICE = (
    "Name its encoding in data.encoding. Excel saves CSV as cp1252 in western languages, cp1251 "
    "in Russian and gbk in Chinese. Text with \\x00 between its letters is utf-16-le, utf-16-be or "
    "utf-32."
)
# Fewer letters of two bytes than this can spell valid UTF-8 by chance.
MIN_WIDE_LETTERS = 5


def read_as_utf8(file: Path, path: Path, encoding: str | None) -> bytes:
    """A byte order mark names a file's encoding. Without one it is `encoding`, or UTF-8."""
    stated = webencodings.Encoding(name := encoding or "UTF-8", codecs.lookup(name))
    content, refusal = io.BytesIO(), f"{path} is not {name} text"
    try:
        with file.open("rb") as stream:
            blocks = iter(lambda: stream.read(BLOCK_BYTES), b"")
            if stated.codec_info.name.startswith("utf-32"):  # Its mark begins as UTF-16's does.
                texts = codecs.iterdecode(blocks, name)
            else:
                texts, _ = webencodings.iter_decode(blocks, stated, errors="strict")
            content.writelines(text.encode() for text in texts)
    except UnicodeDecodeError as error:
        near = error.object[max(error.start - 20, 0) : error.end]
        raise UserError(f"{refusal}: it holds {near!r}. {ADVICE}") from error
    except UnicodeError as error:
        raise UserError(f"{refusal}: {error}. {ADVICE}") from error
    # UTF-16 and UTF-32 pass for narrower encodings, with a NUL beside each letter.
    if re.match(rb"\0*(?:[^\0]\0+){3}", text := content.getvalue()):
        raise UserError(f"{refusal}: it holds {text[:12]!r}. {ADVICE}")
    if encoding and is_garbled(file.read_bytes(), text):
        raise UserError(
            f"{refusal}, but UTF-8. Save every file in one encoding, or this one as Excel's "
            '"CSV UTF-8". If all are UTF-8, remove data.encoding.'
        )
    return text


def is_garbled(raw: bytes, decoded: bytes) -> bool:
    """Whether UTF-8 was taken for an encoding such as cp1252, which accepts almost any bytes."""
    if raw.endswith(decoded) or b"\0" in raw[:4]:
        return False
    try:
        letters = set(re.findall(r"[^\0-\x7f]", raw.decode()))
    except UnicodeDecodeError:
        return False
    is_one_byte_each = len(decoded.decode()) == len(raw)
    return len(letters) >= (1 if is_one_byte_each else MIN_WIDE_LETTERS)
