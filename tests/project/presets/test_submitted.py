import numpy as np
import pandas as pd
import pytest
from ruamel.yaml import YAML

from leadline.project.presets.params_file import compose_params
from leadline.project.survey.survey import survey


@pytest.mark.parametrize(("classes", "submitted"), [(3, "blend"), (60, "auto")])
def test_the_blend_is_submitted_unless_each_class_has_few_rows(tmp_path, classes, submitted):
    rows = pd.DataFrame({"x": np.random.default_rng(0).normal(size=700)})
    rows["y"] = [f"class {number % classes}" for number in range(700)]
    (download := tmp_path / "download").mkdir()
    rows[:600].to_csv(download / "train.csv", index=False)
    rows[600:].drop(columns="y").to_csv(download / "test.csv", index=False)

    text, _ = compose_params(survey(download, tmp_path / "w", "logloss"), "logloss", "default")

    assert YAML().load(text)["submit"]["model"] == submitted
