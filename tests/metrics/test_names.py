import re

import pytest
from workspaces import CHECKOUT

from leadline.config.built_in_metrics import BUILT_IN
from leadline.config.metric import find, metric_of

SPELLINGS = {
    "accuracy": ["Categorization Accuracy", "accuracy_score"],
    "auc": ["roc_auc", "Roc Auc Score", "Area Under Receiver Operating Characteristic Curve"],
    "logloss": ["neg_log_loss", "Multiclass Loss", "sklearn.metrics.log_loss"],
    "brier": ["neg_brier_score", "brier_score_loss"],
    "gini": ["Normalized Gini Coefficient"],
    "f1": ["F1", "f1_score", "F-Score", "F1 Score"],
    "f1_macro": ["Macro F-Score", "F-Score (Macro)", "macro_f1"],
    "f1_samples": ["Mean F-Score"],
    "fbeta@2": ["f2", "F2 Score", "fbeta_score@2"],
    "fbeta@0.5": ["f0.5", "F-beta@.5"],
    "fbeta_macro@2": ["f2_macro", "Macro F2 Score", "fbeta_macro(2)"],
    "fbeta_samples@0.5": ["Mean F0.5", "MeanFScoreBeta@0.5"],
    "ndcg": ["ndcg_score"],
    "kappa": ["cohen_kappa_score"],
    "qwk": ["QuadraticWeightedKappa"],
    "mcc": ["matthews_corrcoef"],
    "map@3": ["MAP@3", "Mean Average Precision@3", "MAP@{3}", "map3"],
    "ndcg@10": ["NDCG@10", "ndcg_score@10", "ndcg_at_10"],
    "rmse": ["mcrmse", "neg_root_mean_squared_error", "Mean Columnwise Root Mean Squared Error"],
    "mse": ["neg_mean_squared_error", "squared"],
    "medae": ["neg_median_absolute_error"],
    "wmae": ["Weighted Mean Absolute Error"],
    "smape": ["sMAPE"],
    "r2": ["r2_score", "R-Squared", "R²"],
    "pinball@0.9": ["mean_pinball_loss@0.9", "quantile@0.90", "pinball_0.9"],
    "poisson_deviance": ["neg_mean_poisson_deviance", "poisson"],
    "spearman": ["spearmanr", "Mean Columnwise Spearman's r"],
    "pearson": ["Pearson Correlation Coefficient"],
    "c_index": ["Concordance Index", "C-index"],
}


@pytest.mark.parametrize("name", SPELLINGS)
def test_scikit_learns_and_kaggles_names_are_understood(name):
    assert {metric_of(spelling).name for spelling in SPELLINGS[name]} == {name}


def test_no_alias_hides_a_metric_and_the_manual_lists_each():
    listed = re.findall(r"`(\w+)[`@]", (CHECKOUT / "docs/metrics.md").read_text("utf-8"))

    assert [find(metric.name) for metric in BUILT_IN] == BUILT_IN
    assert {metric.name for metric in BUILT_IN} <= set(listed)


OWN = {"use": "mine.cost", "takes": "value", "higher_is_better": False}


@pytest.mark.parametrize(
    ("setting", "advice"),
    [
        ("acuracy", "Did you mean 'accuracy'"),
        ("precision", "such as sklearn.metrics.recall_score"),
        ("map@K", "in place of K"),
        ("ndcg@K", "as in ndcg@3"),
        ("wrmse", "Choose from"),
        ("map@2.5", "as in map@3"),
        ("fbeta", "as in fbeta@2"),
        ("pinball@90", "between 0 and 1"),
        ("rmse@3", "Remove '@3'"),
        ("mine.cost", "{use: mine.cost, takes: probability, higher_is_better: true}"),
        (OWN, "add `loss: rmse`"),
        (OWN | {"loss": "auc"}, "add `loss: rmse`"),
        (OWN | {"takes": "label", "loss": "mae"}, "Remove `loss`"),
        ({"use": "auc", "higher_is_better": False}, "'higher_is_better' does nothing"),
        ({"use": "auc", "columns": "price"}, "auc reads no columns"),
        ({"use": "mase", "by": "shop"}, "Remove `by`"),
    ],
)
def test_a_mistake_is_told_with_its_fix(setting, advice):
    with pytest.raises(ValueError, match=re.escape(advice)):
        metric_of(setting)


def test_a_custom_metric_trains_as_the_metric_that_it_names():
    assert metric_of(OWN | {"loss": "mape"}).loss == metric_of("mape").loss
    assert metric_of(OWN | {"loss": "pinball@0.2"}).loss.quantile == 0.2
