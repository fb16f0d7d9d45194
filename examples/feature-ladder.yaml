# feature-ladder: one change at a time, each rung a model.

data:
  train: data/raw/train.csv
  test: data/raw/test.csv
  sample: data/raw/sample_submission.csv
  id: PassengerId
  target: Survived
  task: binary

metric: accuracy

validation: {scheme: plain, folds: 10, shuffle: false}

recipes:
  basics:
    steps:
      # One fare is missing, in test.
      - fill: {columns: Fare, statistic: median}
      - one_hot: {columns: [Pclass, Sex, Embarked], keep: true}
    columns: [Fare, Pclass=*, Sex=*, Embarked=*]
    scale: {method: minmax, fit_on: train}
  log_fare:
    extends: basics
    steps:
      - compute: {into: Fare, formula: log1p(Fare)}
  cabins:
    extends: log_fare
    steps:
      - extract: {column: Cabin, pattern: '^.', into: Deck}
      - fill: {columns: Deck, value: X}
      - compute: {into: Person, formula: "'child' if Age <= 12 else Sex"}
      - cross: {columns: [Person, Pclass], into: SexPclass}
      - one_hot: {columns: [Deck, SexPclass], keep: true}
    columns: [Fare, Pclass=*, Sex=*, Embarked=*, Deck=*, SexPclass=*]
  titles:
    extends: cabins
    steps:
      - extract: {column: Name, pattern: ' ([A-Za-z]+)\.', into: Title}
      - map:
          column: Title
          values: {Mr: Mr, Sir: Mr, Miss: Miss, Mlle: Miss, Ms: Miss, Lady: Miss, Mrs: Mrs,
                   Mme: Mrs, Master: Master, Dr: Dr, Rev: Rev}
          other: Rare
      - one_hot: {columns: Title, keep: true}
    columns: &with_titles [Fare, Pclass=*, Sex=*, Embarked=*, Deck=*, SexPclass=*, Title=*]
  ages:
    extends: titles
    steps:
      - &band {bins: {column: Age, edges: [5, 10, 15, 20, 25, 30, 40, 50, 60], into: AgeBand}}
      - &sex_age {cross: {columns: [Sex, AgeBand], into: SexAge}}
      - one_hot: SexAge
    columns: &with_ages [Fare, Pclass=*, Sex=*, Embarked=*, Deck=*, SexPclass=*, Title=*, SexAge=*]
  guessed_titles:
    extends: titles
    steps:
      - fill: {columns: Age, by: [Pclass, SibSp, Parch], statistic: mean}
      - compute: {into: Person, formula: "'child' if Age <= 12 else Sex"}
      - cross: {columns: [Person, Pclass], into: SexPclass}
      - one_hot: {columns: SexPclass, keep: true}
    columns: *with_titles
  guessed_ages:
    extends: guessed_titles
    steps: [*band, *sex_age, one_hot: SexAge]
    columns: *with_ages

models:
  rung0_sex: {kind: group_majority, recipe: basics, params: {by: Sex=female}}
  rung1_basics: {kind: logistic, recipe: basics, params: &liblinear {solver: liblinear}}
  rung2_log_fare: {kind: logistic, recipe: log_fare, params: *liblinear}
  rung3_no_penalty: {kind: logistic, recipe: log_fare, params: {solver: liblinear, C: 1.0e+100}}
  rung4_cabins: {kind: logistic, recipe: cabins, params: *liblinear}
  rung5_titles: {kind: logistic, recipe: titles, params: *liblinear}
  rung6_ages: {kind: logistic, recipe: ages, params: *liblinear}
  rung7_guessed_ages: {kind: logistic, recipe: guessed_ages, params: *liblinear}
  rung8_bagging:
    kind: bagging
    recipe: guessed_titles
    params: {n_estimators: 200, estimator: {kind: logistic, params: *liblinear}}
  rung9_forest: {kind: random_forest, recipe: guessed_titles, params: {n_estimators: 200}}
  rung10_svc: {kind: svc, recipe: guessed_titles, params: {gamma: auto}}

submit: {model: rung10_svc}

report:
  title: Titanic, feature-ladder
  recipe: titles  # The columns that it makes can be named below.
  steps:
    - extract: {column: Name, pattern: ' ([A-Za-z]+)\.', into: RawTitle}
  columns: [Sex, Embarked, Deck, SexPclass, Title, RawTitle]
  densities: [Age]
  split_by: Sex
