"""The tutorial's commands give the output that it shows. A failure has the output to paste in."""

import re
import shlex

from experiments.driving import Bench
from ruamel.yaml import YAML
from workspaces import CHECKOUT

# Times, hashes and the table's rule differ from run to run.
VARYING = re.compile(r"\d+\.\d s$|(?<=-)[0-9a-f]{7}$|─+")


def lines_of(text):
    lines = (" ".join(VARYING.sub("", line.rstrip()).split()) for line in text.splitlines())
    return [line for line in lines if line not in ("", "...")]


def test_the_tutorial(tmp_path, kaggle):
    kaggle.slug, kaggle.allowance = "titanic", 10
    place, outdated = Bench(tmp_path), []
    place.run("git", "--version")  # Through which `--quick` skips this test.
    tutorial = (CHECKOUT / "docs/tutorial.md").read_text("utf-8")
    for kind, block in re.findall(r"```(yaml|console)\n(.*?)```", tutorial, re.DOTALL):
        if kind == "yaml":
            with place.params() as params:
                params.update(YAML().load(block))
        for command, shown in re.findall(r"(?m)^\$ (.+)\n((?:(?!\$ ).*\n)*)", block):
            program, *arguments = shlex.split(command)
            if program == "cd":
                place = Bench(place.root / arguments[0])
                continue
            # In this process, whose Kaggle is the mock.
            is_ours = program == "leadline"
            output = place.leadline(*arguments) if is_ours else place.run(program, *arguments)
            printed = iter(lines_of(output))
            if not all(line in printed for line in lines_of(shown)):
                outdated.append(f"$ {command}\n{output}")

    assert not outdated, "\n".join(outdated)
    first, second = place.attempts
    assert second["previous"]["verdict"] == "better" and second["score"] > first["score"]
    assert kaggle.blobs["submitted-1"] == place.read("submissions/submission.csv")
    assert second["public"] == float(kaggle.outcome["publicScore"])
    assert "group_outcome" in place.git("show", "attempt-1~:params.yaml")
