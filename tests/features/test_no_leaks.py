"""Changing what a scored row could not have known changes none of its features."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from features.examples import EXAMPLES, IN_TIME, WITH_FILES, table
from hypothesis import given, settings
from hypothesis import strategies as st
from workspaces import Workspace

from leadline.artifacts.tables import read_tables
from leadline.config.steps import STEPS
from leadline.config.validation import Validation
from leadline.core.errors import UserError
from leadline.features.recipe import Pool, Recipe
from leadline.features.registry import build_step
from leadline.pipeline.running import call_stage
from leadline.validation.schemes import make_folds

TRAIN, ROWS = 240, 280
TIME = {"scheme": "time", "column": "day", "series": "shop", "folds": 2}
SCHEMES = {
    "stratified": {"scheme": "stratified"},
    "plain": {"scheme": "plain", "repeats": 2},
    "holdout": {"scheme": "holdout"},
    "group": {"scheme": "group", "column": "shop", "folds": 4},
    "stratified_group": {"scheme": "stratified_group", "column": "shop", "folds": 4},
    "column": {"scheme": "column", "column": "shop"},
    "time": TIME,
    "time within": TIME | {"within": "shop"},
    "time replayed": TIME | {"horizon": 3, "gap": 1, "seasons": [2], "frequency": 1},
}
MORE = {
    "pooled fill": [{"fill": {"columns": "a", "fit_on": "pooled"}}],
    "test's vocabulary": [{"one_hot": {"columns": "code", "fit_on": "test"}}],
    "every statistic": [
        {
            "aggregate": {
                "columns": "a",
                "by": "b",
                "statistics": ["median", "min", "max", "sum", "count", "nunique"],
            }
        }
    ],
    "function": [{"custom": "features.examples.add_group_size"}],
    "class": [{"custom": {"use": "features.examples.GroupSize", "fit_on": "pooled"}}],
}
RECIPES = {name: [{name: arguments}] for name, arguments in (EXAMPLES | WITH_FILES).items()} | MORE
RECIPES_IN_TIME = {name: [{name: arguments}] for name, arguments in IN_TIME.items()} | {
    "relative": [{"lags": {}}, {"relative": {}}],
    "history": [{"custom": {"use": "features.examples.add_shop_mean", "history": 2}}],
}
CASES = [
    (recipe, scheme)
    for scheme in SCHEMES
    for recipe in RECIPES | (RECIPES_IN_TIME if "time" in scheme else {})
    if recipe != "leads" or "horizon" in SCHEMES[scheme]
]


def made_up(seed):
    rows, random = table(ROWS, seed), np.random.default_rng(seed)
    day = rows.index // 8
    rows = rows.assign(id=rows.index, day=day, shop=rows.index % 8, holiday=day % 5 == 0)
    return rows.assign(holiday=rows.holiday.astype(int), y=random.integers(2, size=ROWS))


@pytest.fixture(scope="module")
def workspace(tmp_path_factory):
    rows, root = made_up(0), tmp_path_factory.mktemp("leaks") / "w"
    workspace = Workspace.holding(root, rows[:TRAIN], rows[TRAIN:].drop(columns="y"))
    random = np.random.default_rng(0)
    files = {
        "events": made_up(1)[["code"]].dropna().assign(amount=lambda t: random.normal(size=len(t))),
        "links": pd.DataFrame(random.integers(ROWS, size=(900, 2)), columns=["first", "second"]),
        "extra": made_up(2)[:TRAIN:6],
    }
    for name, content in files.items():
        content.to_csv(root / f"data/raw/{name}.csv", index=False)
    with workspace.entered():
        call_stage("plan")
        call_stage("ingest")
        return workspace, read_tables()


def folds_of(tables, validation):
    return make_folds(validation, tables.train, tables.schema.targets[0], tables.labels.y)


def features(specs, tables, validation, folds, split):
    steps = [build_step(spec) for spec in specs]
    pool = Pool.gather(tables, folds, steps, validation)
    recipe = Recipe.of(steps, tables.schema, in_time=bool(pool.timeline))
    return recipe.finish(recipe.fit_split(pool, recipe.fit_shared(pool), split)[1])


def scrambled(tables, labels, after, seed):
    """With these rows' labels flipped, and other values in the rows that come `after` a day."""
    random = np.random.default_rng(seed)

    def scramble(rows):
        rows, later = rows.copy(), np.flatnonzero(rows.day > after)
        for name in ("a", "b", "code", "words", "when"):
            rows.loc[later, name] = random.choice(tables.train[name].to_numpy(), len(later))
        return rows

    y = tables.labels.y.mask(tables.labels.index.isin(labels), 1 - tables.labels.y)
    changed = {"train": scramble(tables.train), "test": scramble(tables.test)}
    return replace(tables, labels=tables.labels.assign(y=y), **changed)


def test_every_step_is_covered():
    # `embed` needs a pretrained model, and learns nothing.
    assert set(STEPS) - {*RECIPES, *RECIPES_IN_TIME} <= {"embed"}


@pytest.mark.parametrize(("recipe", "scheme"), CASES)
@settings(max_examples=2)
@given(seed=st.integers(1, 1000))
def test_what_a_row_could_not_know_changes_no_feature(workspace, recipe, scheme, seed):
    (workspace, tables), validation = workspace, Validation(**SCHEMES[scheme])
    folds, specs = folds_of(tables, validation), (RECIPES | RECIPES_IN_TIME)[recipe]
    random = np.random.default_rng(seed)
    split = folds.splits[random.integers(len(folds.splits))]
    training, scored = folds.training_rows(split), folds.scored_rows(split)
    now = tables.train.day[random.choice(scored)] if "time" in scheme else np.inf
    other = scrambled(tables, np.delete(np.arange(TRAIN), training), now, seed)

    with workspace.entered():
        first, second = (features(specs, t, validation, folds, split) for t in (tables, other))
    # The training rows' features make the model, and so the prediction.
    watched = [*training, *scored[tables.train.day[scored] <= now]]
    pd.testing.assert_frame_equal(first.loc[watched], second.loc[watched])


@pytest.mark.parametrize("scheme", ["time", "time replayed"])
@pytest.mark.parametrize(
    "recipe", ["target_encode", "group_outcome", "custom", "neighbour_outcome", "lags", "smooth"]
)
@settings(max_examples=3)
@given(day=st.integers(5, 25))
def test_later_labels_move_no_earlier_training_row(workspace, recipe, scheme, day):
    (workspace, tables), validation = workspace, Validation(**SCHEMES[scheme])
    folds, specs = folds_of(tables, validation), (RECIPES | RECIPES_IN_TIME)[recipe]
    other = scrambled(tables, np.flatnonzero(tables.train.day >= day), np.inf, 0)

    with workspace.entered():
        first, second = (features(specs, t, validation, folds, None) for t in (tables, other))
    pd.testing.assert_frame_equal(first[first.day <= day], second[second.day <= day])
    assert not first.equals(second)


@pytest.mark.parametrize(
    ("specs", "column"), [([{"count": "words"}], "words_count"), (MORE["function"], "size")]
)
def test_in_time_a_count_runs_up_to_the_rows_own_time(workspace, specs, column):
    tables, validation = workspace[1], Validation(**TIME)

    made = features(specs, tables, validation, folds_of(tables, validation), None).dropna()
    rows = pd.concat([tables.train, tables.test])
    expected = [((rows.words == r.words) & (rows.day <= r.day)).sum() for r in made.itertuples()]
    assert made[column].tolist() == expected


def test_code_that_looks_ahead_over_too_many_times_is_refused(workspace, monkeypatch):
    monkeypatch.setattr("leadline.features.lookahead.MAX_REPLAYS", 10)
    tables, validation = workspace[1], Validation(**TIME)

    with pytest.raises(UserError, match="add_group_size lets later rows change"):
        features(MORE["function"], tables, validation, folds_of(tables, validation), None)
