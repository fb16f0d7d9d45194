"""The whole report, as one HTML page that needs no other file."""

from dataclasses import dataclass
from typing import Any

from leadline.artifacts.folds import read_folds
from leadline.artifacts.results import read_result
from leadline.artifacts.tables import read_task
from leadline.config.validation import Validation
from leadline.core import layout
from leadline.core.files import read_json
from leadline.core.stage import Plan
from leadline.data.audit import adversarial
from leadline.ensemble.ensemble import BLEND
from leadline.ensemble.evaluation import Evaluation
from leadline.metrics.task import Task
from leadline.report.charts.charts import ReportSection
from leadline.report.charts.formats import named, sentences
from leadline.report.charts.rendering import Rendered, render_page, render_sections
from leadline.report.diagnostics.classes import class_figures
from leadline.report.diagnostics.explanation import explanation_section
from leadline.report.diagnostics.forecast import time_sections
from leadline.report.diagnostics.misses import worst_misses
from leadline.report.diagnostics.oof import OofSample, read_oof_samples
from leadline.report.diagnostics.ranking import score_section
from leadline.report.diagnostics.training import loss_section, search_section
from leadline.report.diagnostics.values import value_figures
from leadline.report.handover import read_explained, read_explored, targets_note
from leadline.report.headline import Headline

TOPICS = {
    "columns": "Columns",
    "train-and-test": "Train and test",
    "target": "Target",
    "correlations": "Correlations",
    "models": "Models",
    "time": "Over time",
    "errors": "Errors",
    "importance": "Importance",
}


@dataclass
class Topic:
    anchor: str
    title: str
    sections: list[Rendered]
    lead: str


def page(plan: Plan, evaluation: Evaluation) -> str:
    task, folds, models = read_task(plan["metric"]), read_folds(), plan["models"]
    explored, explained = read_explored(), read_explained()
    digest, findings = read_json(layout.DIGEST), read_json(layout.AUDIT)
    oof, which_rows = read_oof_samples(task, folds)
    # The explained model comes first, so that no limit leaves it out.
    ranked = sorted(evaluation.ranking, key=lambda result: result.name != explained.model)
    results = {s.name: read_result(s.name) for s in ranked if s.kind == "model"}
    sections = explored.topics | {
        "models": render_sections(
            score_section(evaluation, task, models),
            search_section(evaluation, results),
            loss_section(task, results),
        ),
        "time": render_sections(
            *time_sections(Validation(**plan["validation"]), task, folds, models)
        ),
        "errors": render_sections(
            *(error_section(task, each, evaluation, explored.describing) for each in oof)
        ),
        "importance": render_sections(explanation_section(explained, evaluation, models)),
    }
    leads = {
        "train-and-test": adversarial_verdict(findings, digest),
        "errors": sentences(which_rows, targets_note(len(task.scorers)), *caveats(task)),
    }
    return render_page(
        top=Headline(plan, task, folds, evaluation, oof, explored, explained, digest, findings),
        topics=[
            Topic(anchor, title, sections[anchor], leads.get(anchor, ""))
            for anchor, title in TOPICS.items()
            if sections[anchor]
        ],
    )


def adversarial_verdict(findings: list[dict[str, Any]], digest: dict[str, Any]) -> str:
    by_check = {finding["check"]: finding for finding in findings}
    split = (by_check.get("future") or by_check.get("groups") or {"columns": []})["columns"][:1]
    aside = f" It leaves out {named(split)}, by which test was split off." if split else ""
    if "shift" in by_check:
        return by_check["shift"]["message"] + aside
    if all(about["is_id"] or name in split for name, about in digest["columns"].items()):
        return "Adversarial validation has no column to go by but the ids and those of the split."
    if (auc := digest["adversarial_auc"]) is None:
        return f"Adversarial validation needs {adversarial.MIN_ROWS} rows in each table."
    return (
        "Adversarial validation finds no clear shift: a model that tries to tell train's rows from "
        f"test's has an AUC of {auc:.2f}, where guessing gives 0.5. A shift takes "
        f"{adversarial.LOWEST_AUC}, and more in a small table.{aside}"
    )


def caveats(task: Task) -> list[str]:
    """Where the figures of errors see the predictions otherwise than the metric does."""
    metric, has_values = task.metric, not task.scorers[0].target.classes
    said = {
        f"The figures pool all rows, but the metric takes each {metric.by} alone.": metric.by,
        f"{metric.name} reads only their order, so residuals need not be small.": (
            metric.reads_order_only and has_values
        ),
        "Censored rows count here as if their event had been seen.": (
            metric.reads_events and metric.columns
        ),
    }
    return [sentence for sentence, applies in said.items() if applies]


def error_section(
    task: Task, oof: OofSample, evaluation: Evaluation, columns: list[str]
) -> ReportSection:
    target, name = oof.scorer.target, evaluation.ensemble.name
    title = f"Where {'the blend' if name == BLEND else name} errs"
    title += f" on {target.name}" if len(task.scorers) > 1 else ""
    figures = class_figures(oof) if target.classes else value_figures(oof)
    return ReportSection(title, [*figures, worst_misses(oof, columns)])
