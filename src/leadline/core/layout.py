"""Where things lie, relative to the workspace, which is the working directory."""

from pathlib import Path

LIBRARY = Path(__file__).parent.parent

PARAMS = Path("params.yaml")
PIPELINE = Path("dvc.yaml")
PIPELINE_LOCK = Path("dvc.lock")
STAGES = Path("stages")
# Where the user's own modules may lie.
CODE_ROOTS = (Path(), Path("src"))

RAW = Path("data/raw")
PLAN = Path("data/plan")
TABLES = Path("data/tables")
SIDE_TABLES = Path("data/side_tables")
SAMPLE = Path("data/sample.parquet")
DIGEST = Path("data/digest.json")
FOLDS = Path("data/folds.parquet")
AUDIT = Path("data/audit.json")
CHECKED = Path("data/checked")
FEATURES = Path("data/features")
FITTED_STEPS = Path("data/steps")
SCALES = Path("data/scales")
MODELS = Path("data/models")
JOURNALS = Path("data/journals")
EVALUATION = Path("data/evaluation")
LEADER = Path("data/leader.json")
EXPLORED = Path("data/explored.json")
EXPLAINED = Path("data/explained.json")
LOCKS = Path("data/locks")
HASHES = Path("data/hashes")

SET_ASIDE = Path("set-aside")
KEPT = Path("kept")
METRICS = Path("metrics")
SUMMARY = METRICS / "summary.json"
FOLD_SCORES = METRICS / "folds.json"
PLOTS = METRICS / "plots"
SUBMISSION = Path("submissions/submission.csv")
REPORT = Path("reports/report.html")
