"""The data's sections, drawn once for every later report."""

from leadline.core.stage import Plan
from leadline.report.charts.charts import ReportSection
from leadline.report.charts.formats import sentences
from leadline.report.charts.rendering import render
from leadline.report.data.columns import column_section, comparison_section
from leadline.report.data.dataset import Dataset
from leadline.report.data.gathering import gather
from leadline.report.data.rates import rate_sections
from leadline.report.data.relations import relation_sections
from leadline.report.data.shapes import shape_section
from leadline.report.handover import MAX_TARGETS, Explored, targets_note

MAX_NAMED = 6


def explore(plan: Plan) -> Explored:
    dataset = gather(plan)
    raw = [name for name in dataset.strongest() if name in dataset.digest["columns"]]
    html = render("sections.html", sections=sections(dataset))
    return Explored(html, raw[:MAX_NAMED], dataset.predictive()[:MAX_NAMED])


def sections(dataset: Dataset) -> list[ReportSection]:
    targets, by_target = dataset.targets[:MAX_TARGETS], []
    for labels in targets:
        by_target += [*rate_sections(dataset, labels), shape_section(dataset, labels)]
    left_out = targets_note(len(dataset.targets))
    by_target[0].note = sentences(by_target[0].note, left_out)
    tables = [column_section(dataset), comparison_section(dataset)]
    return tables + by_target + relation_sections(dataset)
