# Change one thing, run `leadline run`, and read `dvc metrics diff`.
# docs/params.md in leadline's source lists every setting. This is the best preset.

data:
  train: data/raw/train.csv
  test: data/raw/test.csv
  id: id
  target: y
  task: binary # 2 classes
  columns:
    review: text # its cells are phrases, and few repeat

metric: auc

validation:
  scheme: stratified # no sign of a later time or new groups in test
  folds: 8

recipes:
  base:
    steps:
      # Year, month, day, weekday and hour.
      - date_parts: [date]
      # Free text.
      - tfidf: review
      # How common each value is, over train and test.
      - count: [shop]
      # These name a row rather than describe it.
      - drop: [id]
  generated:
    extends: base
    steps:
      - generate: {most: 12}

models:
  lightgbm:
    kind: lightgbm
    recipe: generated
    params:
      n_estimators: 12500
      learning_rate: 0.024
      num_leaves: 16
      colsample_bytree: 0.5
      subsample: 0.8
      min_child_samples: 10
      reg_lambda: 2
      min_data_per_group: 20
    early_stopping: {patience: 500, share: 0.15}
    seeds: 4
  lightgbm_greedy:
    kind: lightgbm
    recipe: base
    params:
      n_estimators: 12500
      learning_rate: 0.024
      num_leaves: 16
      colsample_bytree: 0.7
      min_child_samples: 10
      min_data_per_group: 20
    early_stopping: {patience: 500, share: 0.15}
    seeds: 4
  lightgbm_random:
    kind: lightgbm
    recipe: base
    params:
      n_estimators: 8300
      learning_rate: 0.036
      extra_trees: true
      num_leaves: 16
      colsample_bytree: 0.8
      min_child_samples: 8
      reg_lambda: 2
      min_data_per_group: 20
    early_stopping: {patience: 330, share: 0.15}
    seeds: 4
  catboost:
    kind: catboost
    recipe: base
    params:
      iterations: 8300
      learning_rate: 0.036
      depth: 5
      one_hot_max_size: 24
      max_ctr_complexity: 1
    early_stopping: {patience: 330, share: 0.15}
    seeds: 2
  catboost_on_splines:
    kind: catboost
    recipe: base
    params:
      iterations: 8300
      learning_rate: 0.036
      depth: 5
      one_hot_max_size: 24
      max_ctr_complexity: 1
    early_stopping: {patience: 330, share: 0.15}
    seeds: 2
    boost_from: {kind: splines}
  catboost_shallow:
    kind: catboost
    recipe: generated
    params:
      iterations: 6200
      learning_rate: 0.048
      depth: 5
      rsm: 0.5
      one_hot_max_size: 64
      max_ctr_complexity: 1
    early_stopping: {patience: 250, share: 0.15}
    seeds: 2
  xgboost:
    kind: xgboost
    recipe: base
    params:
      n_estimators: 10000
      learning_rate: 0.03
      max_depth: 6
      subsample: 0.8
      colsample_bynode: 0.4
      reg_lambda: 3
    early_stopping: {patience: 400, share: 0.15}
    seeds: 2
  splines:
    kind: splines
    recipe: base
  kernel:
    kind: kernel
    recipe: generated
    predict: both
    params: {centres: 2000}
  kernel_plain:
    kind: kernel
    recipe: base
    params: {pieces: 1, directions: 0, steps: 40}
    predict: both
  kernel_fine:
    kind: kernel
    recipe: base
    params: {pieces: 20, steps: 120, batch_size: 300}
    predict: both
  mlp:
    kind: mlp
    recipe: base
    params: {epochs: 300, pieces: 12, alpha: 0.05, batch_size: 64}
    early_stopping: {patience: 30, share: 0.15}
    seeds: 6
    predict: folds
  extra_trees:
    kind: extra_trees
    recipe: base
    params: {n_estimators: 150, max_features: 0.4, min_samples_leaf: 2}
  tabm:
    kind: tabm
    recipe: generated
    params: {epochs: 150, pieces: 16, batch_size: 64}
    early_stopping: {patience: 15, share: 0.15}
    predict: folds

blend:
  method: stack

submit:
  model: auto # the best model or their blend; or name one
---
# Change one thing, run `leadline run`, and read `dvc metrics diff`.
# docs/params.md in leadline's source lists every setting. This is the best preset.

data:
  train: data/raw/train.csv
  test: data/raw/test.csv
  id: id
  target: y
  task: regression # the metric scores amounts
  columns:
    review: text # its cells are phrases, and few repeat

metric: rmsle

validation:
  scheme: time # test lies in the future
  column: date
  share: 0.2
  folds: 4

recipes:
  base:
    steps:
      # Year, month, day, weekday and hour.
      - date_parts: [date]
      # Free text.
      - tfidf: review
      # How common each value is, over train and test.
      - count: [shop]
      # These name a row rather than describe it.
      - drop: [id]

models:
  lightgbm:
    kind: lightgbm
    recipe: base
    params:
      n_estimators: 12500
      learning_rate: 0.024
      num_leaves: 16
      colsample_bytree: 0.5
      subsample: 0.8
      min_child_samples: 10
      reg_lambda: 2
      min_data_per_group: 20
    early_stopping: {patience: 500, share: 0.15}
    seeds: 4
  lightgbm_random:
    kind: lightgbm
    recipe: base
    params:
      n_estimators: 8300
      learning_rate: 0.036
      extra_trees: true
      num_leaves: 16
      colsample_bytree: 0.8
      min_child_samples: 8
      reg_lambda: 2
      min_data_per_group: 20
    early_stopping: {patience: 330, share: 0.15}
    seeds: 4
  catboost:
    kind: catboost
    recipe: base
    params:
      iterations: 8300
      learning_rate: 0.036
      depth: 5
      one_hot_max_size: 24
      max_ctr_complexity: 1
    early_stopping: {patience: 330, share: 0.15}
    seeds: 2
  catboost_shallow:
    kind: catboost
    recipe: base
    params:
      iterations: 6200
      learning_rate: 0.048
      depth: 5
      rsm: 0.5
      one_hot_max_size: 64
      max_ctr_complexity: 1
    early_stopping: {patience: 250, share: 0.15}
    seeds: 2
  xgboost:
    kind: xgboost
    recipe: base
    params:
      n_estimators: 10000
      learning_rate: 0.03
      max_depth: 6
      subsample: 0.8
      colsample_bynode: 0.4
      reg_lambda: 3
    early_stopping: {patience: 400, share: 0.15}
    seeds: 2
  splines:
    kind: splines
    recipe: base
  kernel:
    kind: kernel
    recipe: base
    params: {centres: 2000}
  kernel_plain:
    kind: kernel
    recipe: base
    params: {pieces: 1, directions: 0, steps: 40}
  kernel_fine:
    kind: kernel
    recipe: base
    params: {pieces: 20, steps: 120, batch_size: 300}
  mlp:
    kind: mlp
    recipe: base
    params: {epochs: 300, pieces: 12, alpha: 0.05, batch_size: 64}
    early_stopping: {patience: 30, share: 0.15}
    seeds: 6
  extra_trees:
    kind: extra_trees
    recipe: base
    params: {n_estimators: 150, max_features: 0.4, min_samples_leaf: 2}
  tabm:
    kind: tabm
    recipe: base
    params: {epochs: 150, pieces: 16, batch_size: 64}
    early_stopping: {patience: 15, share: 0.15}

blend:
  method: greedy

submit:
  model: auto # the best model or their blend; or name one
---
# Change one thing, run `leadline run`, and read `dvc metrics diff`.
# docs/params.md in leadline's source lists every setting. This is the default preset.

data:
  train: data/raw/train.csv
  test: data/raw/test.csv
  id: id
  target: y
  task: multiclass # 3 classes
  columns:
    review: text # its cells are phrases, and few repeat

metric: logloss

validation:
  scheme: stratified_group # test's groups are new to train
  column: shop
  folds: 6

recipes:
  base:
    steps:
      # Year, month, day, weekday and hour.
      - date_parts: [date]
      # Free text.
      - tfidf: review
      # How common each value is, over train and test.
      - count: [shop]
      # These name a row rather than describe it.
      - drop: [id]
  generated:
    extends: base
    steps:
      - generate: {most: 12}

models:
  lightgbm:
    kind: lightgbm
    recipe: generated
    params:
      n_estimators: 2500
      learning_rate: 0.04
      num_leaves: 16
      colsample_bytree: 0.5
      subsample: 0.8
      min_child_samples: 10
      reg_lambda: 2
      min_data_per_group: 20
    early_stopping: {patience: 80, share: 0.15}
  lightgbm_greedy:
    kind: lightgbm
    recipe: base
    params:
      n_estimators: 7500
      learning_rate: 0.04
      num_leaves: 16
      colsample_bytree: 0.7
      min_child_samples: 10
      min_data_per_group: 20
    early_stopping: {patience: 80, share: 0.15}
  catboost:
    kind: catboost
    recipe: base
    params:
      iterations: 1700
      learning_rate: 0.06
      depth: 5
      one_hot_max_size: 24
      max_ctr_complexity: 1
    early_stopping: {patience: 50, share: 0.15}
  catboost_on_splines:
    kind: catboost
    recipe: base
    params:
      iterations: 1700
      learning_rate: 0.06
      depth: 5
      one_hot_max_size: 24
      max_ctr_complexity: 1
    early_stopping: {patience: 50, share: 0.15}
    boost_from: {kind: splines}
  splines:
    kind: splines
    recipe: base
  kernel:
    kind: kernel
    recipe: generated
    predict: both
  kernel_plain:
    kind: kernel
    recipe: base
    params: {pieces: 1, directions: 0, steps: 40}
    predict: both
  mlp:
    kind: mlp
    recipe: base
    params: {epochs: 300, pieces: 12, alpha: 0.05, batch_size: 64}
    early_stopping: {patience: 10, share: 0.15}
    seeds: 1
    predict: folds
  extra_trees:
    kind: extra_trees
    recipe: base
    params: {n_estimators: 150, max_features: 0.4, min_samples_leaf: 2}

blend:
  method: stack

submit:
  model: auto # the best model or their blend; or name one
---
# Change one thing, run `leadline run`, and read `dvc metrics diff`.
# docs/params.md in leadline's source lists every setting. This is the fast preset.

data:
  train: data/raw/train.csv
  test: data/raw/test.csv
  id: id
  target: y
  task: regression # the metric scores amounts
  columns:
    review: text # its cells are phrases, and few repeat

metric: mae

validation:
  scheme: plain # no sign of a later time or new groups in test
  folds: 6

recipes:
  base:
    steps:
      # Year, month, day, weekday and hour.
      - date_parts: [date]
      # Free text.
      - tfidf: review
      # How common each value is, over train and test.
      - count: [shop]
      # These name a row rather than describe it.
      - drop: [id]
      # Sums, ratios and crosses, kept where they help within a fold.
      - generate: {most: 12}

models:
  lightgbm:
    kind: lightgbm
    recipe: base
    params:
      n_estimators: 5000
      learning_rate: 0.06
      num_leaves: 16
      colsample_bytree: 0.5
      subsample: 0.8
      min_child_samples: 10
      reg_lambda: 2
      min_data_per_group: 20
      objective: l2
    early_stopping: {patience: 200, share: 0.15}
    log_target: true
  splines:
    kind: splines
    recipe: base

blend:
  method: stack

submit:
  model: auto # the best model or their blend; or name one
