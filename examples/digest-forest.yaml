# digest-forest: 35 predictors, seven plain models and two grids.

data:
  train: data/raw/train.csv
  test: data/raw/test.csv
  sample: data/raw/sample_submission.csv
  id: PassengerId
  target: Survived
  task: binary

metric: accuracy

validation: {scheme: stratified, folds: 3, seed: 1}

training: {seed: 1}

recipes:
  predictors:
    steps:
      - fill: {columns: Age, by: Sex, statistic: median, fit_on: pooled}
      - fill: {columns: Fare, by: Pclass, statistic: median, fit_on: pooled}
      - extract: {column: Name, pattern: ' ([A-Za-z]+)\.', into: title, lower: true}
      - extract: {column: Name, pattern: '^([^,]+),', into: surname, lower: true}
      - extract: {column: Cabin, pattern: '^.', into: deck}
      - fill: {columns: deck, value: none}
      - compute: {into: relatives, formula: SibSp + Parch}
      - compute: {into: alone, formula: relatives == 0}
      - compute:
          into: family
          formula: surname + ' ' + text(relatives + 1) if relatives + 1 > 3 else 'small'
      # The author numbered the values of test alone. Try train, pooled (either table) or both.
      - index: {columns: [title, family, Cabin, Ticket], fit_on: test}
      - map:
          column: deck
          values: {none: 0, A: 1, B: 2, C: 3, D: 4, E: 5, F: 6, G: 7, T: 8}
          into: deck_code
      - map: {column: Sex, values: {female: 0, male: 1}, into: sex_code}
      - map: {column: Embarked, values: {S: 1, C: 2, Q: 3}, missing: 0, into: port_code}
      - one_hot: {columns: title, values: [mr, mrs, miss, master, ms, col, rev, dr]}
      - one_hot: {columns: deck, values: [none, A, B, C, D, E, F, G]}
      - one_hot: {columns: Sex, values: [male, female]}
      - one_hot: {columns: Embarked, values: [S, C, Q]}
    # Pick any subset. The order changes a seeded forest.
    columns: [Pclass, Age, title_index, title=*, Cabin_index, deck_code, deck=*, family_index,
              Ticket_index, sex_code, Sex=*, port_code, Embarked=*, Fare, SibSp, Parch, relatives,
              alone]
    scale: {method: standard, fit_on: pooled}
  # To keep the best k by their F test, give a model this recipe:
  # best_ten:
  #   extends: predictors
  #   steps:
  #     - select: [Pclass, Age, title=*, deck=*, sex_code, Embarked=*, Fare, relatives, alone]
  #     - select_best: {k: 10}
  #   columns: ['*']

models:
  neighbours: {kind: knn, recipe: predictors, params: {n_neighbors: 3}}
  sgd: {kind: sgd, recipe: predictors}
  svc: {kind: svc, recipe: predictors, params: {C: 1}}
  naive_bayes: {kind: naive_bayes, recipe: predictors}
  linear: {kind: linear, recipe: predictors, params: {threshold: 0.5}}
  logistic: {kind: logistic, recipe: predictors}
  forest:
    kind: random_forest
    recipe: predictors
    params: {n_estimators: 500, min_samples_split: 8, min_samples_leaf: 2}
  # A grid's score is nested CV: each fold picks a candidate on a holdout of its own training rows.
  # best_candidate, beside it, is the author's figure. For random search, write
  # `method: random` and `trials: 10`.
  forest_grid:
    kind: random_forest
    recipe: predictors
    search:
      method: grid
      folds: 1
      space:
        min_samples_leaf: [1, 2, 4]
        min_samples_split: [6, 8, 10]
        n_estimators: [350, 400, 450]
  xgboost_grid:
    kind: xgboost
    recipe: predictors
    search:
      method: grid
      folds: 1
      space:
        learning_rate: [0.01, 0.02, 0.05]
        max_depth: [1, 2, 4]
        n_estimators: [230, 250, 270]

# The grid's best forest, refitted on all of train.
submit: {model: forest_grid}

report:
  title: Titanic, digest-forest
  recipe: predictors  # Its features get the F test.
  columns: [Sex, Pclass, Age, title, deck]
  bands: {Age: [5, 10, 15, 20, 25, 30, 40, 50, 60, 70, 80, 90]}
  pairs: [[Sex, Pclass], [Sex, Age], [Pclass, Age]]
  split_by: Sex
  pair_plot: [Age, Pclass, Sex]
