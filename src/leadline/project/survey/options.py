"""What the user tells `leadline init`, and errors in its words rather than params.yaml's."""

import re
import shlex
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field

from leadline.config.data import Data
from leadline.core.errors import UserError
from leadline.core.names import Names

KEY = re.compile(
    rf"(?<![\w/\\.-])data\.({'|'.join(Data.model_fields)})\b(?:\.\d+)?(?!\.\w)"
    r"(?: \((.+?): (\w+)\))?"
)


@dataclass
class Options:
    """Each is the option of the same name. Most become the key of that name under `data`."""

    train: Names = field(default_factory=list)
    test: Names = field(default_factory=list)
    test_flag: Mapping[str, str] = field(default_factory=dict)
    sample: str | None = None
    no_sample: bool = False
    labels: Names = field(default_factory=list)
    header: bool = False
    no_header: Names = field(default_factory=list)
    encoding: str | None = None
    id: Names = field(default_factory=list)
    target: Names = field(default_factory=list)
    task: str | None = None
    classes: Sequence[str] = ()
    one_hot: bool = False
    label_separator: str | None = None
    quantiles: Sequence[float] = ()
    weight: str | None = None
    columns: Mapping[str, str] = field(default_factory=dict)
    decimal: str | None = None
    date_order: str | None = None
    takes: str | None = None
    direction: str | None = None
    loss: str | None = None
    metric_by: str | None = None
    metric_column: Names = field(default_factory=list)
    pretrained: bool = False


@contextmanager
def naming_options() -> Iterator[None]:
    """A failed init leaves no params.yaml, so its errors must name options instead of keys."""
    try:
        yield
    except UserError as error:
        message = re.sub(r"\bremove data\.sample\b", "give --no-sample", str(error))
        message = KEY.sub(as_option, message).replace("params.yaml", "The command")
        raise UserError(message) from error


def as_option(key: re.Match[str]) -> str:
    option = f"--{key[1].replace('_', '-')}"
    return f"{option} {shlex.quote(f'{key[2]}={key[3]}')}" if key[2] else option
