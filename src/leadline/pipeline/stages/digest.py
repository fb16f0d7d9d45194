"""Describe the tables, look for what could mislead, and make the folds."""

from leadline.artifacts.folds import write_folds
from leadline.artifacts.tables import read_tables
from leadline.config.validation import Validation
from leadline.core import layout, stage
from leadline.core.files import write_json
from leadline.data.audit.duplicates import find_duplicates
from leadline.data.audit.findings import run_audit
from leadline.data.digest import describe
from leadline.validation.schemes import make_folds


def main(plan: stage.Plan) -> None:
    tables = read_tables()
    target = tables.schema.targets[0]
    validation = Validation(**plan["validation"])
    copies, labels = find_duplicates(tables), tables.labels[target.name]
    folds = make_folds(validation, tables.train, target, labels, copies.to_keep_together())
    write_folds(folds)
    findings, adversarial_auc = run_audit(tables, folds, copies)
    write_json(layout.DIGEST, describe(tables) | {"adversarial_auc": adversarial_auc})
    write_json(layout.AUDIT, findings)
    for finding in findings:
        print(f"  Note: {finding['message']}")
