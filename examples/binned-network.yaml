# binned-network: 25 one-hot columns into a PyTorch network, and the vote that its author announced.
# It needs leadline's `torch` extra.

data:
  train: data/raw/train.csv
  test: data/raw/test.csv
  sample: data/raw/sample_submission.csv
  id: PassengerId
  target: Survived
  task: binary

metric: accuracy

# The author published no validation.
validation: {scheme: stratified, folds: 3, seed: 0}

recipes:
  flags:
    steps:
      - fill: {columns: [Age, Fare], statistic: median}
      - fill: {columns: Embarked, statistic: mode}
      - extract: {column: Name, pattern: ' ([A-Za-z]+)\.', into: Title}
      - merge_rare: {columns: Title, fewer_than: 10}
      - compute: {into: Family, formula: SibSp + Parch + 1}
      - compute: {into: Alone, formula: Family == 1}
      - bins: {column: Fare, quantiles: 4, into: FareBin}
      - bins: {column: Age, equal_widths: 4, into: AgeBin}
      - bins: {column: Family, equal_widths: 3, into: FamilyBin}
      - one_hot: [Pclass, Sex, Embarked, Title, FareBin, AgeBin, FamilyBin]
    columns: [Alone, Pclass=*, Sex=*, Embarked=*, Title=*, FareBin=*, AgeBin=*, FamilyBin=*]

models:
  network:
    kind: network
    recipe: flags
    # Add `device: cuda` to train on a GPU.
    params: {layers: 2, dropout: 0.3, learning_rate: 0.02, epochs: 10000, check_every: 1000}
  hard_vote:
    kind: voting
    recipe: flags
    params:
      voting: hard
      estimators: &voters
        - {kind: logistic}
        - {kind: svc}
        - {kind: knn, params: {n_neighbors: 9}}
        - {kind: random_forest, params: {min_samples_leaf: 3}}
        - {kind: naive_bayes}
  soft_vote:
    kind: voting
    recipe: flags
    params: {voting: soft, estimators: *voters}

submit: {model: network}

report:
  title: Titanic, binned-network
  recipe: flags  # Adds the correlations among the network's inputs.
