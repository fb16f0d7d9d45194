"""What a run gives a notebook: its scores and its report."""

import html
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from leadline.core import layout
from leadline.core.files import read_json

if TYPE_CHECKING:
    import pandas as pd

REPORT_HEIGHT = 800


@dataclass
class RunResults:
    """`score` is the submission's CV score, and `error` its standard error."""

    metric: str
    higher_is_better: bool
    score: float
    error: float
    submitted: str
    findings: list[str] = field(repr=False)  # What might mislead, in the data or the folds.
    _rows: list[dict[str, Any]] = field(repr=False)

    @property
    def ranking(self) -> "pd.DataFrame":
        """Each model, the kept predictions and the blend, by name, best first."""
        import pandas as pd

        return pd.DataFrame(self._rows).set_index("model")

    def _repr_html_(self) -> str:
        direction = "higher" if self.higher_is_better else "lower"
        headline = (
            f"CV score {self.score:.6g} ± {self.error:.3g} ({self.metric}, {direction} is better). "
            f"Submitted: {self.submitted}."
        )
        first, *rest = (f"<p>{html.escape(text)}</p>" for text in [headline, *self.findings])
        # These classes keep a notebook from reading a pair of $ in a column's name as a formula.
        content = first + self.ranking.to_html(border=0) + "".join(rest)
        return f'<div class="tex2jax_ignore mathjax_ignore">{content}</div>'


@dataclass
class ReportPage:
    path: Path
    html: str = field(repr=False)

    def _repr_html_(self) -> str:
        """In a frame, which keeps the page's styles in and allows no script."""
        # Without a base, a link within the page would load the notebook into the frame.
        page = self.html.replace("<head>", '<head><base href="about:srcdoc">', 1)
        style = f"width: 100%; height: {REPORT_HEIGHT}px; border: 0"
        return f'<iframe sandbox style="{style}" srcdoc="{html.escape(page)}"></iframe>'


def read_results(show: bool = False) -> RunResults:
    from leadline.ensemble.evaluation import read_evaluation

    evaluation, summary = read_evaluation(), read_json(layout.SUMMARY)
    findings = [finding["message"] for finding in read_json(layout.AUDIT)]
    if show:
        from leadline.report.terminal import show_result

        print("".join(f"\nNote: {finding}\n" for finding in findings), end="")
        show_result(evaluation)
    rows = [
        {"model": result.name, "kind": result.kind, "score": result.score, "error": result.error}
        for result in evaluation.ranking
    ]
    # As in the metrics and the history, which round them.
    score, error = (
        float(summary[key]) if summary[key] is not None else float("nan")
        for key in ("score", "error")
    )
    return RunResults(
        evaluation.metric,
        evaluation.higher_is_better,
        score,
        error,
        evaluation.ensemble.name,
        findings,
        rows,
    )
