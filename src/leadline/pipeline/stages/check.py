"""Find wrong columns, arguments and sample files before anything trains."""

from leadline.artifacts.parquet import read_frame
from leadline.artifacts.tables import read_tables, read_task
from leadline.config.validation import Validation
from leadline.core import layout, stage
from leadline.core.files import write_text
from leadline.core.names import as_list, find_column
from leadline.data.submission.writing import check_sample
from leadline.pipeline.checking.models import check_arguments
from leadline.pipeline.checking.recipes import dry_run


def main(plan: stage.Plan) -> None:
    tables, task = read_tables(), read_task(plan["metric"])
    check_sample(task.scorers, tables.test_ids, read_frame(layout.SAMPLE))
    validation = plan["validation"] and Validation(**plan["validation"])
    columns = {n: dry_run(n, steps, tables, validation) for n, steps in plan["recipes"].items()}
    for model, recipe, names in plan["grouped_by"]:
        for name in as_list(names):
            find_column(name, columns[recipe], f"models.{model}.params.by", f"recipes.{recipe}")
    for planned in plan["arguments"]:
        check_arguments(planned, task.scorers[0])
    # Always the same, so that checking again reruns nothing else.
    write_text(layout.CHECKED, "ok\n")
