# holdout-logistic: five features, one model and one split.

data:
  train: data/raw/train.csv
  test: data/raw/test.csv
  sample: data/raw/sample_submission.csv
  id: PassengerId
  target: Survived
  task: binary

metric: accuracy

# One split is a rough guide: try other seeds, or add `repeats: 50`.
validation: {scheme: holdout, share: 0.25, seed: 0}

recipes:
  five:
    steps:
      - extract: {column: Name, pattern: ' ([A-Za-z]+)\.', into: Title}
      - map: {column: Title, values: {Mr: 1, Miss: 2, Mrs: 3, Master: 4}, other: 5}
      - map: {column: Sex, values: {male: 0, female: 1}}
      - fill: {columns: Age, by: Title, statistic: mean, fit_on: train}
      - fill: {columns: Fare, statistic: median}
    columns: [Pclass, Sex, Age, Fare, Title]
    # The scaler sees only the training part.
    scale: {method: standard, fit_on: fold}

models:
  logistic:
    kind: logistic
    recipe: five
    # Write `balanced` to weigh the classes equally.
    params: {class_weight: null}

submit: {model: logistic}

report:
  title: Titanic, holdout-logistic
  recipe: five  # Adds the map of missing cells after filling.
  steps:
    - extract: {column: Name, pattern: ' ([A-Za-z]+)\.', into: Title}
    - merge_rare: {columns: Title, value: other}
  columns: [Age, Title, Sex, Pclass, Fare]
  split_by: Title  # Shows the mean ages that fill the gaps.
  learning_curve: true
