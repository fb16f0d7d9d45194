# Change one thing, run `dvc repro`, and read `dvc metrics diff`.
# docs/params.md in leadline's source lists every setting.

data:
  train: data/raw/train.csv
  test: data/raw/test.csv
  sample: data/raw/sample_submission.csv
  id: PassengerId
  target: Survived
  task: binary

metric: accuracy

validation:
  scheme: stratified
  folds: 10
  repeats: 3
  seed: 0

recipes:
  # Women and boys who travelled together mostly shared a fate, while men mostly died regardless.
  parties:
    steps:
      - extract: {column: Name, pattern: '^([^,]+),', into: surname}
      - extract: {column: Name, pattern: ' (\w+)\.', into: title}
      # A family's tickets often differ in the last digit alone.
      - extract: {column: Ticket, pattern: '^(.*).$', into: ticket_stem}
      - compute: {into: woman, formula: "Sex == 'female'"}
      - compute: {into: boy, formula: "title == 'Master'"}
      - link:
          keys: [Ticket, [surname, Pclass, Embarked, ticket_stem]]
          where: woman or boy
          into: party
      # Fitted in each fold, on training labels only, and never on the row's own.
      - group_outcome: {by: party, into: mates}
      - compute: {into: mates_lived, formula: mates == 1}
      - compute: {into: mates_died, formula: mates == 0}
      - compute: {into: third_class, formula: Pclass == 3}
    columns: [woman, boy, mates_lived, mates_died, third_class]
    scale: standard

models:
  # The baseline: women live, men die.
  sex_rule:
    kind: group_majority
    recipe: parties
    params: {by: woman}
  logistic:
    kind: logistic
    recipe: parties
    params: {C: 0.1}
  svc:
    kind: svc
    recipe: parties
    params: {C: 1.0}
  forest:
    kind: random_forest
    recipe: parties
    params: {n_estimators: 60, min_samples_leaf: 5}
  xgboost:
    kind: xgboost
    recipe: parties
    params: {n_estimators: 100, max_depth: 2, learning_rate: 0.1}

submit:
  # auto picks the best model or their blend. Write `blend` or a model's name to insist.
  model: auto

report:
  title: Titanic
