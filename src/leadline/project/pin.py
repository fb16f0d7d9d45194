"""Writing a search's winner into params.yaml, with the file's comments kept."""

from typing import Any

from leadline.artifacts.results import read_result
from leadline.config.load import load_params
from leadline.core.errors import UserError, suggest
from leadline.project.editing import edit_params


def pin_winner(name: str) -> dict[str, Any]:
    searching = [known for known, model in load_params().models.items() if model.search]
    if not searching:
        raise UserError("No model in params.yaml has a `search`, so there is nothing to pin.")
    if name not in searching:
        raise UserError(f"No model named '{name}' has a `search`. {suggest(name, searching)}")
    winner, model = read_result(name).candidates[0]["params"], ("models", name)
    edit_params({(*model, "params", key): winner[key] for key in winner}, [(*model, "search")])
    return winner
