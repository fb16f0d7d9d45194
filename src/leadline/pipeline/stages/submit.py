"""Write the submission as the sample shows it."""

from leadline.artifacts.parquet import read_frame
from leadline.artifacts.predictions import read_prediction
from leadline.artifacts.tables import read_ids, read_task
from leadline.core import layout, stage
from leadline.data.submission.writing import write_submission
from leadline.ensemble.evaluation import read_evaluation


def main(plan: stage.Plan) -> None:
    task, ensemble = read_task(plan["metric"]), read_evaluation().ensemble
    prediction = read_prediction(layout.EVALUATION, "test", task)
    answers = ensemble.answers(task, prediction)
    ids, sample = read_ids("test"), read_frame(layout.SAMPLE)
    whole_numbers = ensemble.rules[0].whole_numbers
    write_submission(
        layout.SUBMISSION, task.scorers, answers, ids, sample, whole_numbers, prediction=prediction
    )
