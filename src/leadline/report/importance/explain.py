"""Explaining the submitted model as far as the settings and the budgets allow."""

import numpy as np

from leadline.artifacts.features import Features, read_features
from leadline.artifacts.folds import read_folds
from leadline.artifacts.results import Result, fitted_path, read_fitted, read_result
from leadline.artifacts.tables import read_task
from leadline.config.models import Model
from leadline.core.stage import Plan, read_plan
from leadline.features.origins import read_origins
from leadline.features.scaling import Scale, read_scales
from leadline.metrics.task import Task
from leadline.models.learner import Cost, LearnerConfig, cost_of
from leadline.models.matrix import Matrix
from leadline.models.training.fitting import FitOptions, fit_model
from leadline.models.training.training_data import TrainingData, scaled
from leadline.report.handover import Explained
from leadline.report.importance.importance import MAX_ROWS, HeldOutFit, importance_of, shuffled
from leadline.report.importance.learning import folds_in_a_repeat, learning_curve
from leadline.validation.folds import Folds

# In the units of a learner's Cost.
FITTING_BUDGET = 1e9
PREDICTING_BUDGET = 5e8
MAX_FOLDS, MIN_FOLDS = 10, 5
# A curve's five sizes cost a fold about as much as this many whole fits.
FITS_A_FOLD = 4


def explain(name: str | None, plan: Plan) -> Explained:
    explained = Explained(name)
    if name is None or not (plan["importance"] or plan["learning_curve"]):
        return explained
    training, result, folds = read_plan("train", name), read_result(name), read_folds()
    # A searched model is explained with its best candidate's arguments.
    options = FitOptions(result.candidates[0]["params"] if result.candidates else {})
    model = Model(**training["model"])
    if model.traits.is_forecaster:
        return Explained(name, is_forecaster=True)
    model = model.model_copy(update={"params": model.params | options.params})
    first, task = folds.splits[0], read_task(plan["metric"])
    features = read_features(model.recipe, [first.name])
    size = features.labelled_rows, len(features.columns[first.name])
    cost = model_cost(model, task, *size, rounds_run(model, result))

    fits: list[HeldOutFit] = []
    if count := curve_folds(plan["learning_curve"], cost.fit, folds):
        explained.curve, fits = learning_curve(TrainingData.load(training), options, count)
    if not plan["importance"]:
        return explained
    asked = plan["importance"] is True
    if not fits and fitted_path(name, first.name).exists():
        fits = [saved_fit(name, model.recipe, features, folds, task)]
    elif not fits and (asked or cost.fit <= FITTING_BUDGET):
        fits = [new_fit(TrainingData.load(training), options)]
    if fits:
        affordable = np.inf if asked else PREDICTING_BUDGET / (cost.row + 20 * size[1])
        # Shuffling these would swap whole series, and dwarf all that the model has learnt.
        fixed = sorted(filter(None, fits[0].fitted.offsets[0].withheld))
        origins = read_origins(model.recipe)
        explained.importance = importance_of(fits, task, affordable, origins, fixed)
    return explained


def model_cost(model: Model, task: Task, rows: int, columns: int, stopped_at: int | None) -> Cost:
    configs = [LearnerConfig.of(scorer) for scorer in task.scorers]
    costs = [cost_of(model, config, rows, columns, stopped_at) for config in configs]
    fits = 1 + bool(model.pseudo_labels) + bool(model.early_stopping and model.early_stopping.refit)
    total = Cost.total(costs, model.seeds)
    return Cost(fits * total.fit, total.row)


def rounds_run(model: Model, result: Result) -> int | None:
    """How far early stopping let the first fold's fit go."""
    return max(map(len, result.curves.values()), default=None) if model.early_stopping else None


def curve_folds(wanted: bool | str, fit: float, folds: Folds) -> int:
    """A whole repeat where that can be afforded, since only then does it end near the score."""
    whole = min(folds_in_a_repeat(folds), MAX_FOLDS)
    if wanted != "auto":
        return whole if wanted else 0
    count = min(int(FITTING_BUDGET / fit / FITS_A_FOLD), whole)
    return count if count >= min(MIN_FOLDS, whole) else 0


def first_held_out(folds: Folds, task: Task) -> np.ndarray:
    return shuffled(folds.scored_rows(folds.splits[0]), task, np.random.default_rng(0))[:MAX_ROWS]


def saved_fit(name: str, recipe: str, features: Features, folds: Folds, task: Task) -> HeldOutFit:
    split_name, rows = folds.splits[0].name, first_held_out(folds, task)
    matrix = Matrix.of(features.table(split_name).iloc[rows])
    scale = read_scales(recipe).get(split_name, Scale())
    return HeldOutFit(
        read_fitted(name, split_name),
        scaled(matrix, scale),
        rows,
        folds.training_rows(folds.splits[0]),
    )


def new_fit(data: TrainingData, options: FitOptions) -> HeldOutFit:
    first, rows = data.folds.splits[0], first_held_out(data.folds, data.task)
    features = data.matrix(first.name)
    training = data.folds.training_rows(first)
    fitted = fit_model(data, features, training, options)
    return HeldOutFit(fitted, features.take(rows), rows, training)
