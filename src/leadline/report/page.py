"""The whole report, as one HTML page that needs no other file."""

from leadline.artifacts.folds import read_folds
from leadline.artifacts.results import read_result
from leadline.artifacts.tables import read_task
from leadline.config.validation import Validation
from leadline.core.stage import Plan
from leadline.ensemble.evaluation import Evaluation
from leadline.metrics.task import Task
from leadline.report.charts.charts import ReportSection
from leadline.report.charts.formats import sentences
from leadline.report.charts.rendering import render
from leadline.report.diagnostics.classes import class_figures
from leadline.report.diagnostics.explanation import explanation_section
from leadline.report.diagnostics.forecast import time_section
from leadline.report.diagnostics.misses import worst_misses
from leadline.report.diagnostics.oof import read_oof_samples
from leadline.report.diagnostics.ranking import (
    loss_section,
    ranking_figure,
    ranking_table,
    search_section,
)
from leadline.report.diagnostics.values import value_figures
from leadline.report.handover import read_explained, read_explored, targets_note
from leadline.report.headline import headline
from leadline.validation.folds import Folds


def page(plan: Plan, evaluation: Evaluation) -> str:
    task, folds = read_task(plan["metric"]), read_folds()
    explored, explained = read_explored(), read_explained()
    # The explained model comes first, so that no limit leaves it out.
    ranked = sorted(evaluation.ranking, key=lambda result: result.name != explained.model)
    results = {s.name: read_result(s.name) for s in ranked if s.kind == "model"}
    sections = [
        ReportSection("Scores", [ranking_table(evaluation, plan["models"])]),
        time_section(Validation(**plan["validation"]), task, folds),
        search_section(evaluation, results),
        *error_sections(task, folds, evaluation.ensemble.name, explored.strongest),
        explanation_section(explained, evaluation),
        loss_section(results),
    ]
    return render(
        "page.html",
        top=headline(plan, task, folds, evaluation, explored, explained),
        ranking=ranking_figure(evaluation),
        explored=explored.html,
        sections=sections,
    )


def error_sections(
    task: Task, folds: Folds, ensemble: str, columns: list[str]
) -> list[ReportSection]:
    by_target, note = read_oof_samples(task, folds)
    note = sentences(note, targets_note(len(task.scorers)))
    sections = []
    for oof in by_target:
        target = oof.scorer.target
        figures = class_figures(oof) if target.classes else value_figures(oof)
        title = f"Where {'the blend' if ensemble == 'blend' else ensemble} errs"
        if len(task.scorers) > 1:
            title += f" on {target.name}"
        sections.append(ReportSection(title, [*figures, worst_misses(oof, columns)], note))
    return sections
