"""The data's sections, drawn once for every later report."""

from leadline.core.stage import Plan
from leadline.report.charts.charts import Section
from leadline.report.charts.formats import sentences
from leadline.report.charts.rendering import render
from leadline.report.data.columns import column_section, comparison_section
from leadline.report.data.gathering import gather
from leadline.report.data.rates import rate_sections
from leadline.report.data.relations import relation_sections
from leadline.report.data.shapes import shape_section
from leadline.report.data.subject import Subject
from leadline.report.handover import MAX_TARGETS, Explored, targets_note

MAX_NAMED = 6


def explore(plan: Plan) -> Explored:
    subject = gather(plan)
    raw = [name for name in subject.strongest() if name in subject.digest["columns"]]
    html = render("sections.html", sections=sections(subject))
    return Explored(html, raw[:MAX_NAMED], subject.telling()[:MAX_NAMED])


def sections(subject: Subject) -> list[Section]:
    outcomes, by_outcome = subject.outcomes[:MAX_TARGETS], []
    for outcome in outcomes:
        by_outcome += [*rate_sections(subject, outcome), shape_section(subject, outcome)]
    left_out = targets_note(len(subject.outcomes))
    by_outcome[0].note = sentences(by_outcome[0].note, left_out)
    tables = [column_section(subject), comparison_section(subject)]
    return tables + by_outcome + relation_sections(subject)
