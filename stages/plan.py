"""Check the shape of params.yaml, and write each stage's plan. Runs every time, so it is light."""

from leadline.core import stage
from leadline.core.files import write_json
from leadline.plan.plans import make_plans
from leadline.plan.prune import prune
from leadline.settings.load import load_params


def main() -> None:
    params = load_params()
    for path, plan in make_plans(params):
        write_json(path, plan)
    # No stage depends on this one: where jobs run never changes what they give.
    write_json(stage.plan_path("compute"), params.compute.given())
    prune(params.models, params.recipes)


if __name__ == "__main__":
    with stage.running():
        main()
