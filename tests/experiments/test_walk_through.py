import json
import re

from workspaces import CHECKOUT, Workspace


def test_the_readmes_walk_through(tmp_path):
    section = (CHECKOUT / "README.md").read_text("utf-8").split("## Keep every attempt")[1]
    script = re.search(r"```sh\n(.*?)```", section, re.DOTALL)[1]
    workspace = Workspace.titanic(tmp_path / "titanic")
    with workspace.params() as settings:  # Quicker, with the same verdicts.
        settings["validation"]["repeats"] = 1
        for model in ("svc", "forest", "xgboost"):
            del settings["models"][model]
    workspace.commit()
    params = (workspace.root / "params.yaml").read_bytes()

    output = workspace.run("sh", "-ec", script)

    assert "Worse: workspace loses to attempt 1" in output
    assert output.count("Worse than attempt 1") == 2  # After the run, and on recording.
    assert re.search(r"metrics/summary.json +score +0\.8\d+ +0\.\d+ +-0\.0", output)
    assert "failed to load" not in output
    first, second = json.loads(workspace.run("leadline", "history", "--json"))["attempts"]
    assert (second["branch"], second["public"]) == ("no-parties", 0.77)
    assert (workspace.root / "params.yaml").read_bytes() == params
    assert workspace.summary["score"] == first["score"] > second["score"]
    restored = workspace.results
    assert not any(stage.startswith("train") for stage in workspace.repro())
    assert workspace.results == restored
