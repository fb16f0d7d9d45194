"""Sentence embeddings from a pretrained model."""

import hashlib
import json
import os
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import combinations
from pathlib import Path
from typing import Annotated

import numpy as np
import pandas as pd
from annotated_types import Ge

from leadline.core import layout
from leadline.core.errors import UserError
from leadline.core.files import atomic, hash_files
from leadline.core.imports import import_extra
from leadline.core.names import Names
from leadline.core.parallel.progress import tracked
from leadline.core.process import available_cores
from leadline.core.versions import version_of
from leadline.data.columns import as_text, pick, with_columns
from leadline.features.step import Step

# DVC reruns a recipe after any edit to it or to the folds, and embedding takes minutes.
CACHE = Path("data/embeddings")
LIBRARIES = ("sentence-transformers", "transformers", "torch")
BATCH = 32


@dataclass
class Embed(Step):
    """Replace each text by its embedding, and add the cosine of each pair of columns.

    `model` is a name on the Hugging Face Hub, or a folder in data/raw. Missing text is empty.
    """

    columns: Names
    model: str
    revision: str | None = None
    max_tokens: Annotated[int, Ge(4)] = 128

    def __post_init__(self) -> None:
        folder = Path(os.path.normpath(self.model))
        if folder.is_dir() and not folder.is_relative_to(layout.RAW):
            raise UserError(
                f"the folder '{self.model}' is not in data/raw, so a change to it would go "
                f"unnoticed. Move or link it there, and write data/raw/{folder.name}."
            )

    def for_dry_run(self) -> Step:
        return EmbedNothing(**vars(self))

    def transform(self, rows: pd.DataFrame) -> pd.DataFrame:
        names = pick(rows, self.columns)
        vectors = {name: self.vectors(as_text(rows[name]).fillna("")) for name in names}
        new = {
            f"{name}_embedding_{number}": values
            for name in names
            for number, values in enumerate(vectors[name].T, 1)
        }
        for first, second in combinations(names, 2):
            new[f"{first}_{second}_cosine"] = (vectors[first] * vectors[second]).sum(axis=1)
        return with_columns(rows.drop(columns=names), new)

    def vectors(self, values: pd.Series) -> np.ndarray:
        codes, distinct = pd.factorize(values, sort=True)
        texts = distinct.tolist()
        if (path := CACHE / f"{self.fingerprint(texts)}.npy").exists():
            return np.load(path)[codes]
        vectors = self.encode(texts)
        if layout.PLAN.is_dir():  # Outside a workspace, nothing is left behind.
            with atomic(path) as partial, partial.open("wb") as file:
                np.save(file, vectors)
        return vectors[codes]

    def fingerprint(self, texts: list[str]) -> str:
        """A hash of all that the embeddings depend on."""
        files = sorted(path for path in Path(self.model).rglob("*") if path.is_file())
        code = [hash_files(Path(__file__), *files), *map(version_of, LIBRARIES)]
        inputs = json.dumps([self.model, self.revision, self.max_tokens, code, texts])
        return hashlib.sha256(inputs.encode()).hexdigest()[:32]

    def encode(self, texts: list[str]) -> np.ndarray:
        import_extra("sentence_transformers", "pretrained", "The step 'embed'")
        import sentence_transformers
        import torch
        import transformers

        transformers.logging.disable_progress_bar()
        try:
            model = sentence_transformers.SentenceTransformer(
                self.model, device="cpu", revision=self.revision
            )
        except (OSError, ValueError) as error:
            raise UserError(
                f"embed cannot load the model '{self.model}': {str(error).splitlines()[0]} Name a "
                "model on the Hugging Face Hub and connect to it, or name its folder in data/raw."
            ) from error
        model.max_seq_length = min(model.max_seq_length or self.max_tokens, self.max_tokens)

        def encode_batch(batch: np.ndarray) -> np.ndarray:
            # A thread a batch keeps each sum in one order, whatever the number of cores.
            torch.set_num_threads(1)
            chosen = [texts[position] for position in batch]
            return model.encode(chosen, normalize_embeddings=True, show_progress_bar=False)

        # Texts of like length need little padding.
        order = np.argsort(list(map(len, texts)), kind="stable")
        first, *rest = np.split(order, range(BATCH, len(order), BATCH))
        # The first call sets the tokenizer up, which threads must not do at once.
        encoded = [encode_batch(first)]
        with ThreadPoolExecutor(available_cores()) as pool:
            encoded += tracked(pool.map(encode_batch, rest), "embed", len(rest))
        return np.vstack(encoded)[np.argsort(order)]


class EmbedNothing(Embed):
    """Checks the model and gives the same columns, at the cost of one text."""

    def vectors(self, values: pd.Series) -> np.ndarray:
        return super().vectors(pd.Series("", values.index))
