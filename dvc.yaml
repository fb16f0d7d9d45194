# One pipeline for every competition. Your changes belong in params.yaml.
#
# Each stage depends on its file in data/plan, which holds its settings and hashes of the code and
# libraries that it runs. So an edit reruns what it can affect, and nothing else.
stages:
  plan:
    cmd: python -m stages.plan
    always_changed: true
    # It hashes files in these, so it must follow any stage of yours that writes them.
    deps: [data/raw, kept]
    outs:
      - data/plan: {cache: false}
  ingest:
    cmd: python -m stages.ingest
    deps: [stages/ingest.py, data/plan/ingest.json, data/raw]
    params: [data]
    outs: [data/tables, data/sample.parquet]
  side_tables:
    cmd: python -m stages.side_tables
    deps: [stages/side_tables.py, data/plan/side_tables.json, data/tables]
    outs: [data/side_tables]
  digest:
    cmd: python -m stages.digest
    deps: [stages/digest.py, data/plan/digest.json, data/tables]
    params: [validation]
    outs: [data/digest.json, data/audit.json, data/folds.parquet]
  check:
    cmd: python -m stages.check
    deps:
      - stages/check.py
      - data/plan/check.json
      - data/tables
      - data/digest.json
      - data/sample.parquet
      - data/side_tables
    outs: [data/checked]
  # Placed before the models, so that a mistake under `report` stops the run early.
  explore:
    cmd: python -m stages.explore
    deps: [stages/explore.py, data/plan/explore.json, data/checked, data/tables, data/digest.json]
    outs: [data/explored.json]
  featurize:
    foreach: ${recipes}
    do:
      cmd: python -m stages.featurize ${key}
      deps:
        - stages/featurize.py
        - data/plan/featurize/${key}.json
        - data/checked
        - data/tables
        - data/folds.parquet
      outs:
        # It holds a hash of the labels, ids and folds, so it stands for them in later stages.
        - data/features/${key}
        - data/steps/${key}.pkl
  scale:
    foreach: ${recipes}
    do:
      cmd: python -m stages.scale ${key}
      deps:
        - stages/scale.py
        - data/plan/scale/${key}.json
        - data/features/${key}
      outs:
        - data/scales/${key}.json
  train:
    foreach: ${models}
    do:
      cmd: python -m stages.train ${key}
      deps:
        - stages/train.py
        - data/plan/train/${key}.json
        - data/features/${item.recipe}
        - data/scales/${item.recipe}.json
      params:
        - models.${key}
      outs:
        - data/models/${key}
  evaluate:
    cmd: python -m stages.evaluate
    deps: [stages/evaluate.py, data/plan/evaluate.json, data/models, data/tables, data/folds.parquet, kept]
    params: [metric, submit]
    outs:
      - data/evaluation
      - data/leader.json
      - metrics/folds.json: {cache: false}
      - metrics/plots: {cache: false}
    metrics:
      - metrics/summary.json: {cache: false}
  submit:
    cmd: python -m stages.submit
    deps: [stages/submit.py, data/plan/submit.json, data/evaluation, data/tables, data/sample.parquet]
    outs:
      - submissions/submission.csv: {cache: false}
  explain:
    cmd: python -m stages.explain
    # leader.json holds a hash of the one model's fit, so that editing another reruns nothing here.
    deps: [stages/explain.py, data/plan/explain.json, data/leader.json, data/tables, data/folds.parquet]
    outs: [data/explained.json]
  report:
    cmd: python -m stages.report
    deps:
      - stages/report.py
      - data/plan/report.json
      - data/audit.json
      - data/explored.json
      - data/explained.json
      - data/models
      - data/evaluation
      - submissions/submission.csv
    outs:
      - reports/report.html: {cache: false}

plots:
  - metrics/plots/roc.csv:
      x: false_positive_rate
      y: true_positive_rate
      title: ROC
  - metrics/plots/confusion.csv:
      template: stages/confusion.vl.json
      x: predicted
      y: actual
      title: Confusion
