import html
import re

import pandas as pd
import pytest
from workspaces import CHECKOUT


def test_the_manuals_code_runs(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    names = {}
    manual = (CHECKOUT / "docs/python.md").read_text("utf-8")
    for code in re.findall(r"```python\n(.*?)```", manual, re.DOTALL):
        exec(code, names)

    workspace, printed = names["workspace"], capsys.readouterr().out
    assert re.search(r"(?m)^  train@line +\d+\.\d s$", printed)
    assert not re.search(r"dvc|Running stage|git add", printed)
    submission = pd.read_csv(workspace.path / "submissions/submission.csv")
    assert submission["patient"].tolist() == names["test"].index.tolist()
    assert workspace.history()["score"][1] == names["results"].score
    assert workspace.attempts().base.results.kept == ["neighbours"]
    kept = workspace.out_of_fold("neighbours")
    assert kept["target"].tolist() == pytest.approx([p for fold in names["oof"] for p in fold])
    assert kept["target_actual"].tolist() == names["train"]["target"][kept.index].tolist()
    report = workspace.report()
    frame = re.fullmatch(
        r'<iframe sandbox [^<>]* srcdoc="([^"<>]+)"></iframe>', report._repr_html_()
    )
    assert html.unescape(frame[1]).endswith(report.html.partition("<head>")[2])
