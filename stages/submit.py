"""Write the submission as the sample shows it."""

from leadline.core import layout, stage
from leadline.store.evaluation import read_evaluation
from leadline.store.parquet import read_frame
from leadline.store.predictions import read_prediction
from leadline.store.tables import read_ids, read_task
from leadline.submission.writing import write_submission


def main(plan: stage.Plan) -> None:
    task, entry = read_task(plan["metric"]), read_evaluation().entry
    answers = entry.answers(task, read_prediction(layout.EVALUATION, "test", task))
    ids, sample = read_ids("test"), read_frame(layout.SAMPLE)
    whole_numbers = entry.rules[0].whole_numbers
    write_submission(layout.SUBMISSION, task.goals, answers, ids, sample, whole_numbers)


if __name__ == "__main__":
    stage.run("submit", main)
