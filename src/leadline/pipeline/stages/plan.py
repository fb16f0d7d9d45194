"""Check the shape of params.yaml, and write each stage's plan. Runs every time, so it is light."""

from leadline.config.load import load_params
from leadline.core import stage
from leadline.core.files import write_json
from leadline.pipeline.plan.plans import make_plans
from leadline.pipeline.plan.prune import prune


def main() -> None:
    params = load_params()
    for path, plan in make_plans(params):
        write_json(path, plan)
    # No stage depends on this one: where jobs run never changes what they give.
    write_json(stage.plan_path("compute"), params.compute.given())
    prune(params.models, params.recipes)
