"""The data's sections, drawn once for every later report."""

from leadline.core.stage import Plan
from leadline.report.charts.formats import MAX_NAMED, sentences
from leadline.report.charts.rendering import render_sections
from leadline.report.data.columns import column_section
from leadline.report.data.comparison import comparison_sections
from leadline.report.data.gathering import gather
from leadline.report.data.rates import rate_sections
from leadline.report.data.relations import relation_sections
from leadline.report.data.shapes import shape_section
from leadline.report.handover import MAX_TARGETS, Explored, targets_note

MAX_DESCRIBING = 5


def explore(plan: Plan) -> Explored:
    dataset, by_target = gather(plan), []
    for shown in dataset.targets[:MAX_TARGETS]:
        by_target += [*rate_sections(dataset, shown), shape_section(dataset, shown)]
    by_target[0].note = sentences(by_target[0].note, targets_note(len(dataset.targets)))
    topics = {
        "columns": render_sections(column_section(dataset)),
        "train-and-test": render_sections(*comparison_sections(dataset)),
        "target": render_sections(*by_target),
        "correlations": render_sections(*relation_sections(dataset)),
    }
    columns = dataset.digest["columns"]
    texts = [name for name, about in columns.items() if about["type"] == "text"]
    raw = [name for name in dataset.strongest() if name in columns]
    return Explored(topics, (texts[:1] + raw)[:MAX_DESCRIBING], dataset.predictive()[:MAX_NAMED])
