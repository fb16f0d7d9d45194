"""Describe the tables, look for what could mislead, and make the folds."""

from leadline.audit.findings import audit
from leadline.core import layout, stage
from leadline.core.files import write_json
from leadline.digest.columns import describe
from leadline.digest.folds import make_folds
from leadline.settings.validation import Validation
from leadline.store.folds import write_folds
from leadline.store.tables import read_tables


def main(plan: stage.Plan) -> None:
    tables = read_tables()
    folds = make_folds(Validation(**plan["validation"]), tables)
    write_folds(folds)
    write_json(layout.DIGEST, describe(tables))
    findings = audit(tables, folds)
    write_json(layout.AUDIT, findings)
    for finding in findings:
        print(f"  Note: {finding['message']}")


if __name__ == "__main__":
    stage.run("digest", main)
