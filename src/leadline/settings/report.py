"""The `report` section: what the report shows beyond its defaults."""

from leadline.settings.section import Section


class Report(Section):
    title: str | None = None
