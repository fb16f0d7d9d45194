"""Each model's train stage on a GPU and on the CPU, beside plain XGBoost: python gpu.py [ROWS]

The table is the made-up one of sizes.py. Every model has four folds and a refit. The plain script
does the same fits in turn, and its time includes its imports and its reading of the CSV files.
"""

import sys
import tempfile
from pathlib import Path

from ruamel.yaml import YAML
from sizes import Shape, write_download
from timing import timed

XGBOOST = {"n_estimators": 500, "max_depth": 8, "learning_rate": 0.05}
MODELS = {
    "xgboost": XGBOOST,
    "catboost": {"iterations": 500, "depth": 7, "max_ctr_complexity": 1},
    "tabm": {"epochs": 2},
    "realmlp": {"n_epochs": 2},
}
PLAIN = f"""
import sys, pandas as pd, xgboost
from sklearn.model_selection import cross_val_score
rows = pd.concat(pd.read_csv(f"download/{{n}}.csv", engine="pyarrow") for n in ("train", "test"))
rows = rows.drop(columns="id").astype({{f"c{{i}}": "category" for i in range(4)}})
y = rows.pop("y")
x, test, y = rows[y.notna()], rows[y.isna()], y.dropna()
model = xgboost.XGBClassifier(device=sys.argv[1], enable_categorical=True, **{XGBOOST})
print(-cross_val_score(model, x, y, cv=4, scoring="neg_log_loss").mean())
model.fit(x, y).predict_proba(test)
"""


def set_models(workspace: Path, device: str) -> None:
    params = YAML().load(workspace / "params.yaml")
    params["recipes"] = {"base": {"steps": [{"drop": ["id"]}]}}
    params["models"] = {
        kind: {"kind": kind, "recipe": "base", "params": own} for kind, own in MODELS.items()
    }
    params |= {"validation": {"scheme": "stratified", "folds": 4}, "training": {"device": device}}
    YAML().dump(params, workspace / "params.yaml")


def main(rows: int, folder: Path) -> None:
    workspace, log = folder / "workspace", folder / "log"
    write_download(Shape(rows), folder / "download")
    timed("leadline", "init", workspace, "--from", folder / "download", "--metric", "logloss")
    for device in ("cuda", "cpu"):
        set_models(workspace, device)
        timed("dvc", "repro", "scale@base", cwd=workspace)
        for kind in MODELS:
            seconds = timed("python", "-m", "stages.train", kind, cwd=workspace, log=log)
            print(
                f"{device:5}{kind:15}{seconds:6.1f} s", log.read_text().splitlines()[-1], flush=True
            )
        seconds = timed("python", "-W", "ignore", "-c", PLAIN, device, cwd=folder, log=log)
        print(
            f"{device:5}{'plain XGBoost':15}{seconds:6.1f} s",
            log.read_text().split()[-1],
            flush=True,
        )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(int(sys.argv[1]) if sys.argv[1:] else 600_000, Path(scratch))
