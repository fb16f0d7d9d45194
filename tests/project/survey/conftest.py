import numpy as np
import pandas as pd
import pytest

from leadline.project.survey.survey import survey


@pytest.fixture
def rows():
    """600 rows, of which `surveyed` takes the first 400 for train."""
    random = np.random.default_rng(0)
    columns = {"id": range(600), "a": random.normal(size=600), "b": random.choice(list("pqr"), 600)}
    return pd.DataFrame(columns | {"y": random.integers(2, size=600)})


@pytest.fixture
def survey_of(tmp_path):
    def run(files, metric="accuracy", **options):
        for name, content in files.items():
            path = tmp_path / "download" / name
            path.parent.mkdir(parents=True, exist_ok=True)
            if isinstance(content, pd.DataFrame):
                content.to_csv(path, index=False, sep="\t" if ".tsv" in name else ",")
            else:
                path.write_text(content)
        return survey(tmp_path / "download", tmp_path / "workspace", metric, **options)

    return run


@pytest.fixture
def surveyed(survey_of):
    """Survey the usual three files, cut from one table."""

    def run(rows, metric="accuracy", hidden=("y",), sample=None, **options):
        cut = len(rows) * 2 // 3
        train, test = rows[:cut], rows[cut:].drop(columns=list(hidden))
        sample = test[["id"]].assign(**sample or {"y": 0})
        files = {"train.csv": train, "test.csv": test, "sample_submission.csv": sample}
        return survey_of(files | {"task.json": "{}"}, metric, **options)

    return run
