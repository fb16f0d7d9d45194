"""The whole report, as one HTML page that needs no other file."""

from leadline.core.stage import Plan
from leadline.report.drawing.charts import Section
from leadline.report.drawing.formats import sentences
from leadline.report.drawing.rendering import render
from leadline.report.handover import read_explained, read_explored, targets_note
from leadline.report.headline import headline
from leadline.report.judging.classes import class_figures
from leadline.report.judging.explanation import explanation_section
from leadline.report.judging.misses import worst_misses
from leadline.report.judging.ranking import (
    loss_section,
    ranking_figure,
    ranking_table,
    search_section,
)
from leadline.report.judging.scored import read_scored
from leadline.report.judging.values import value_figures
from leadline.store.evaluation import Evaluation
from leadline.store.folds import read_folds
from leadline.store.results import read_result
from leadline.store.tables import read_task
from leadline.task.folds import Folds
from leadline.task.task import Task


def page(plan: Plan, evaluation: Evaluation) -> str:
    task, folds = read_task(plan["metric"]), read_folds()
    explored, explained = read_explored(), read_explained()
    # The explained model comes first, so that no limit leaves it out.
    ranked = sorted(evaluation.ranking, key=lambda standing: standing.name != explained.model)
    results = {s.name: read_result(s.name) for s in ranked if s.sort == "model"}
    sections = [
        Section("Scores", [ranking_table(evaluation, plan["models"])]),
        search_section(evaluation, results),
        *error_sections(task, folds, evaluation.entry.name, explored.strongest),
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


def error_sections(task: Task, folds: Folds, entry: str, columns: list[str]) -> list[Section]:
    by_target, note = read_scored(task, folds)
    note = sentences(note, targets_note(len(task.goals)))
    sections = []
    for scored in by_target:
        target = scored.goal.target
        figures = class_figures(scored) if target.classes else value_figures(scored)
        title = f"Where {'the blend' if entry == 'blend' else entry} errs"
        title += f" on {target.name}" * (len(task.goals) > 1)
        sections.append(Section(title, [*figures, worst_misses(scored, columns)], note))
    return sections
