"""The scores of a search in progress, so that a killed one resumes where it stopped.

A search is seeded, so it asks for the same trials again and finds them here. DVC deletes a stage's
outputs before it runs, so the journal is not one.
"""

import json
from functools import cached_property
from pathlib import Path

from leadline.core import layout
from leadline.core.files import hash_files
from leadline.core.stage import Plan, plan_path


class Journal:
    def __init__(self, model: str, plan: Plan) -> None:
        self.model, self.recipe = model, plan["model"]["recipe"]
        self.folder = layout.JOURNALS / model

    @cached_property
    def path(self) -> Path:
        """Named by all that the scores depend on, so that none is served after an edit."""
        inputs = hash_files(
            plan_path("train", self.model),
            layout.SCALES / f"{self.recipe}.json",
            *sorted((layout.FEATURES / self.recipe).glob("[!.]*")),
        )
        return self.folder / f"{inputs}.jsonl"

    @cached_property
    def scores(self) -> dict[str, list[float]]:
        self.folder.mkdir(parents=True, exist_ok=True)
        written = self.path.read_bytes() if self.path.exists() else b""
        # A kill may have cut the last line short.
        whole = written[: written.rfind(b"\n") + 1]
        with self.path.open("ab") as file:
            file.truncate(len(whole))
        if whole:
            print(f"  {self.model}  resuming a search with {len(whole.splitlines())} fits done")
        return dict(map(json.loads, whole.splitlines()))

    def add(self, trial: str, scores: list[float]) -> None:
        self.scores[trial] = scores
        with self.path.open("a", encoding="utf-8") as file:
            file.write(json.dumps([trial, scores]) + "\n")

    def discard(self) -> None:
        for path in self.folder.glob("*"):
            path.unlink()
