"""What fitting and predicting will cost a model, known before either is tried."""

from leadline.config.models import Model
from leadline.metrics.task import Task
from leadline.models.learner import Cost, LearnerConfig, cost_of


def model_cost(model: Model, task: Task, rows: int, columns: int, stopped_at: int | None) -> Cost:
    configs = [LearnerConfig.of(scorer) for scorer in task.scorers]
    costs = [cost_of(model, config, rows, columns, stopped_at) for config in configs]
    fits = 1 + bool(model.pseudo_labels) + bool(model.early_stopping and model.early_stopping.refit)
    total = Cost.total(costs, model.seeds)
    return Cost(fits * total.fit, total.row)
