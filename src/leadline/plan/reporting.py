"""What the report's stages depend on."""

from typing import Any

from leadline.settings.params import Params

REPORT_SUBPACKAGES = {"report": ["report", "history"]}
REPORT_LIBRARIES = {"report": ["jinja2"]}


def report_settings(params: Params) -> dict[str, dict[str, Any]]:
    return {"report": {"report": params.report.given()}}
