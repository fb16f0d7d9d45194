"""Writing a search's winner into params.yaml, with the file's comments kept."""

from typing import Any

from leadline.artifacts.results import read_result
from leadline.config.load import load_params, styled_yaml
from leadline.core import layout
from leadline.core.errors import UserError, suggest
from leadline.core.files import write_text, yaml_text


def pin_winner(name: str) -> dict[str, Any]:
    searching = [known for known, model in load_params().models.items() if model.search]
    if not searching:
        raise UserError("No model in params.yaml has a `search`, so there is nothing to pin.")
    if name not in searching:
        raise UserError(f"No model named '{name}' has a `search`. {suggest(name, searching)}")
    winner, yaml = read_result(name).candidates[0]["params"], styled_yaml()
    params = yaml.load(layout.PARAMS)
    model = params["models"][name]
    # A new mapping, since another model may share the old one through an anchor.
    model["params"] = dict(model.get("params") or {}) | winner
    del model["search"]
    write_text(layout.PARAMS, yaml_text(params, yaml))
    return winner
