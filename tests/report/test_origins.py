"""What generated features are said to mean, and the columns that they are traced to."""

import pytest
from workspaces import Workspace

from leadline.config.steps import STEPS
from leadline.features.origins import MEANINGS, read_origins, trace
from leadline.pipeline.running import call_stage

COLUMNS = ["Fare", "Fare_band", "Sex", "count", "Home town"]
MAKE_NO_NEW_NAME = {"fill", "merge_rare", "as_category", "add_rows", "select", "drop"}
MAKE_NO_NEW_NAME |= {"select_best", "select_by_gain"}


@pytest.mark.parametrize(
    ("step", "name", "meaning", "sources"),
    [
        ({"count": "all categories"}, "Sex_count", "the number of rows with the same Sex", ["Sex"]),
        (
            {"target_encode": [["Fare_band", "Sex"]]},
            "Fare_band_Sex_target",
            "the mean target of training rows with the same Fare_band and Sex",
            ["Fare_band", "Sex"],
        ),
        (
            {"generate": {}},
            "Fare_mean_by_Home town",
            "the mean of Fare among rows with the same Home town",
            ["Fare", "Home town"],
        ),
        ({"generate": {}}, "((Fare + count) / Fare)", "(Fare + count) / Fare", ["Fare", "count"]),
        ({"one_hot": "Sex"}, "Sex=Fare", "whether Sex is Fare", ["Sex"]),
        (
            {"compute": {"into": "x", "formula": "`home town` == 'Fare {0}'"}},
            "x",
            "`home town` == 'Fare {0}'",
            ["Home town"],
        ),
        (
            {"rolling": {"windows": [4], "season": 7, "by": "Sex"}},
            "count_mean4_season7_by_Sex",
            "the mean of the latest 4 known count, by place in a season of 7, over the rows with "
            "the same Sex",
            ["count", "Sex"],
        ),
        (
            {"join": {"path": "data/raw/shops.csv", "by": "Sex"}},
            "Fare_mean",
            "from the side table shops.csv",
            ["shops.csv"],
        ),
        ({"custom": "own.more"}, "z", "made by own.more", ["own.more"]),
    ],
)
def test_a_feature_is_explained(step, name, meaning, sources):
    [origin] = trace([(step, [name])], COLUMNS).values()

    assert (origin.meaning, origin.sources) == (meaning, sources)


def test_every_step_that_names_columns_has_meanings():
    assert set(STEPS) - set(MEANINGS) == MAKE_NO_NEW_NAME


def test_the_names_that_real_steps_give_are_understood(forecast):
    with forecast.workspace.entered():
        origins = read_origins("history")

    assert len(origins) > 20
    assert [name for name, origin in origins.items() if "made by" in origin.meaning] == []


def test_a_chain_of_steps_leads_back_to_the_data(tmp_path):
    with Workspace.titanic(tmp_path / "w").entered():
        for stage in ("plan", "ingest", "digest"):
            call_stage(stage)
        call_stage("featurize", "parties")
        origins = read_origins("parties")

    assert origins["boy"].sources == ["Name"]
    assert set(origins["mates_died"].sources) == {"Name", "Ticket", "Pclass", "Embarked", "Sex"}
    assert origins["mates_died"].meaning == (
        "mates == 0, where mates is the mean target of the other training rows with the same party"
    )
