"""Text files as UTF-8, which is what Arrow reads."""

import codecs
import io
import re
from pathlib import Path

import webencodings

from leadline.core.errors import UserError

BLOCK_BYTES = 2**20
ADVICE = (
    "Name its encoding in data.encoding: Excel saves CSV as cp1252 in western languages, cp1251 "
    "in Russian and gbk in Chinese."
)


def read_as_utf8(file: Path, path: Path, encoding: str | None) -> bytes:
    """A byte order mark names a file's encoding. Without one it is `encoding`, or UTF-8."""
    name, content = encoding or "UTF-8", io.BytesIO()
    stated = webencodings.Encoding(name, codecs.lookup(name))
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
        raise UserError(f"{path} is not {name} text: it holds {near!r}. {ADVICE}") from error
    # UTF-16 and UTF-32 pass for narrower encodings, with a NUL beside each letter.
    if re.match(rb"\0*(?:[^\0]\0+){3}", text := content.getvalue()):
        raise UserError(
            f"{path} is not {name} text: it holds {text[:12]!r}. Save it as UTF-8, or set "
            "data.encoding to utf-16-le, utf-16-be or utf-32, whichever it is."
        )
    return text
