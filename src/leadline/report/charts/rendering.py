"""Filling the templates. Every value is escaped, so a user's text stays text."""

import re
from functools import cache
from html import escape
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from leadline.report.charts.charts import ReportSection
from leadline.report.charts.fitting import BREAKPOINTS, MAX_UNBROKEN, breakpoint_for, pieces
from leadline.report.charts.formats import MAX_CHARACTERS, UNKNOWN, shortened

# A section's title, and its body in HTML.
Rendered = tuple[str, str]
DATE = re.compile(r"\d{4}-\d\d-\d\d")


def wrapping(text: str, limit: int = MAX_CHARACTERS) -> str:
    """A user's text, which may break across lines and cannot turn its neighbours right to left."""
    escaped = "<wbr>".join(map(escape, pieces(shortened(text, limit))))
    return environment().filters["safe"](
        "<bdi>" + DATE.sub(r"<time>\g<0></time>", escaped) + "</bdi>"
    )


@cache
def environment() -> Environment:
    made = Environment(
        loader=FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        optimized=False,  # It would take longer than the one rendering that it speeds up.
    )
    made.filters |= {"wrapping": wrapping, "shortened": shortened, "breakpoint": breakpoint_for}
    made.globals |= {"BREAKPOINTS": BREAKPOINTS, "MAX_UNBROKEN": MAX_UNBROKEN, "UNKNOWN": UNKNOWN}
    made.filters["kind"] = lambda chart: type(chart).__name__
    return made


def render_sections(*sections: ReportSection) -> list[Rendered]:
    macro = vars(environment().get_template("charts.html").module)["Section"]
    return [(section.title, str(macro(section))) for section in sections if section.figures]


def render_page(**values: object) -> str:
    return environment().get_template("page.html").render(**values)
