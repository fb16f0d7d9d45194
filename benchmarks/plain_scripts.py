"""The four write-ups' models the usual way, on all cores: python plain_scripts.py EXAMPLE.

They validate and predict as the examples do, but draw no report and give grids no honest score.
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn import ensemble, linear_model, model_selection, preprocessing
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC

RAW = Path(__file__).parent.parent / "data/raw"


def score(model, x, y, folds, **options) -> None:
    print(model_selection.cross_val_score(model, x, y, cv=folds, n_jobs=-1, **options).mean())


def digest_forest(rows: pd.DataFrame, y: pd.Series) -> None:
    from xgboost import XGBClassifier

    size = rows.SibSp + rows.Parch + 1
    family = (rows.Name.str.split(",").str[0] + size.astype(str)).where(size > 3, "small")
    named = [rows.Title, family, rows.Cabin.fillna(""), rows.Ticket]
    x = pd.concat(
        [
            rows[["Pclass", "SibSp", "Parch"]].assign(size=size, alone=size == 1),
            rows.Age.fillna(rows.groupby("Sex").Age.transform("median")),
            rows.Fare.fillna(rows.groupby("Pclass").Fare.transform("median")),
            *(pd.Series(pd.Index(v[len(y) :].unique()).get_indexer(v)) for v in named),
            *(pd.Series(pd.factorize(rows[name])[0]) for name in ("Deck", "Sex", "Embarked")),
            pd.get_dummies(rows.Title)[["Mr", "Mrs", "Miss", "Master", "Ms", "Col", "Rev", "Dr"]],
            pd.get_dummies(rows[["Deck", "Sex", "Embarked"]]).drop(columns="Deck_T"),
        ],
        axis=1,
    )
    x, test = np.split(preprocessing.scale(x.to_numpy(float)), [len(y)])
    folds = model_selection.StratifiedKFold(3, shuffle=True, random_state=1)
    forest = ensemble.RandomForestClassifier(500, min_samples_split=8, min_samples_leaf=2)
    simple = linear_model.SGDClassifier(), linear_model.LogisticRegression(), GaussianNB()
    for model in (KNeighborsClassifier(3), SVC(), *simple, forest):
        score(model, x, y, folds)
    score(
        linear_model.LinearRegression(),
        x,
        y,
        folds,
        scoring=lambda m, x, y: np.mean((m.predict(x) > 0.5) == y),
    )
    grids = {
        forest: {
            "n_estimators": [350, 400, 450],
            "min_samples_split": [6, 8, 10],
            "min_samples_leaf": [1, 2, 4],
        },
        XGBClassifier(n_jobs=1): {
            "n_estimators": [230, 250, 270],
            "max_depth": [1, 2, 4],
            "learning_rate": [0.01, 0.02, 0.05],
        },
    }
    for model, grid in grids.items():
        model_selection.GridSearchCV(model, grid, cv=folds, n_jobs=-1).fit(x, y).predict(test)


def feature_ladder(rows: pd.DataFrame, y: pd.Series) -> None:
    def features(age: pd.Series, *more: str) -> np.ndarray:
        bands = pd.cut(age, [0, 5, 10, 15, 20, 25, 30, 40, 50, 60, 100]).cat.codes
        made = rows.assign(
            SexPclass=rows.Sex.mask(age <= 12, "child") + rows.Pclass.astype(str),
            SexAge=rows.Sex + bands.astype(str),
        )
        flags = pd.get_dummies(made[["Pclass", "Sex", "Embarked", *more]].astype(str))
        fare = preprocessing.minmax_scale(np.log1p(rows.Fare))
        return flags.assign(fare=fare).to_numpy(float)[: len(y)]

    guessed = rows.Age.fillna(rows.groupby(["Pclass", "SibSp", "Parch"]).Age.transform("mean"))
    folds, logistic = model_selection.KFold(10), linear_model.LogisticRegression(solver="liblinear")
    added = ["Deck", "SexPclass", "Title", "SexAge"]
    for age, count in [*((rows.Age, count) for count in (0, 0, 0, 2, 3, 4)), (guessed, 4)]:
        score(logistic, features(age, *added[:count]), y, folds)
    bagging, forest = (
        ensemble.BaggingClassifier(logistic, 200),
        ensemble.RandomForestClassifier(200),
    )
    for model in (bagging, forest, SVC(gamma="auto")):
        score(model, features(guessed, *added[:3]), y, folds)


def holdout_logistic(rows: pd.DataFrame, y: pd.Series) -> None:
    title = rows.Title.map({"Mr": 1, "Miss": 2, "Mrs": 3, "Master": 4}).fillna(5)
    age = rows.Age.fillna(rows.Age.groupby(title).transform("mean"))
    x = np.column_stack([rows.Pclass, rows.Sex == "female", age, rows.Fare, title])[: len(y)]
    model = make_pipeline(preprocessing.StandardScaler(), linear_model.LogisticRegression())
    score(model, x, y, model_selection.ShuffleSplit(1, test_size=0.25))
    model_selection.learning_curve(model, x, y, n_jobs=-1)


def binned_network(rows: pd.DataFrame, y: pd.Series) -> None:
    import torch
    from torch import nn

    family = rows.SibSp + rows.Parch + 1
    made = rows[["Pclass", "Sex"]].assign(
        port=rows.Embarked.fillna("S"),
        title=rows.Title.mask(rows.groupby("Title").Title.transform("size") < 10, "Rare"),
        fare=pd.qcut(rows.Fare.fillna(rows.Fare.median()), 4),
        age=pd.cut(rows.Age.fillna(rows.Age.median()), 4),
        family=pd.cut(family, 3),
    )
    x = pd.get_dummies(made.astype(str)).assign(alone=family == 1).to_numpy(np.float32)[: len(y)]
    folds = model_selection.StratifiedKFold(3, shuffle=True, random_state=0)
    for fitted in [*(fitted for fitted, _ in folds.split(x, y)), np.arange(len(y))]:
        hidden = [(nn.Linear(size, 26), nn.ReLU(), nn.Dropout(0.3)) for size in (25, 26)]
        network = nn.Sequential(*hidden[0], *hidden[1], nn.Linear(26, 2))
        optimizer = torch.optim.Adam(network.parameters(), 0.02)
        inputs, labels = torch.tensor(x[fitted]), torch.tensor(y.to_numpy()[fitted])
        for _ in range(10_000):
            optimizer.zero_grad()
            nn.functional.cross_entropy(network(inputs), labels).backward()
            optimizer.step()
    voters = [linear_model.LogisticRegression(), KNeighborsClassifier(9), GaussianNB()]
    voters.append(ensemble.RandomForestClassifier(min_samples_leaf=3))
    for voting in ("hard", "soft"):
        score(ensemble.VotingClassifier([(repr(v), v) for v in voters], voting=voting), x, y, folds)


SCRIPTS = {
    "digest-forest": digest_forest,
    "feature-ladder": feature_ladder,
    "holdout-logistic": holdout_logistic,
    "binned-network": binned_network,
}

if __name__ == "__main__":
    train, test = pd.read_csv(RAW / "train.csv"), pd.read_csv(RAW / "test.csv")
    pooled = pd.concat([train, test], ignore_index=True)
    pooled["Title"] = pooled.Name.str.extract(r" ([A-Za-z]+)\.")
    pooled["Deck"] = pooled.Cabin.str[0].fillna("X")
    SCRIPTS[sys.argv[1]](pooled, train.Survived)
