"""The presets' steps and models for free text."""

from leadline.models.kinds.text_scores import MAX_SCORES
from leadline.project.presets.boosters import Settings
from leadline.project.presets.budget import Budget
from leadline.project.presets.features import Commented
from leadline.project.presets.non_tree_models import averaged

# Bounds the time and the memory of character n-grams, for a model with one output.
MAX_CHARACTERS = 15_000_000
MIN_CHARACTERS_EACH, MAX_CHARACTERS_EACH = 30, 2_000
ENGLISH_WORDS = {"the", "and", "of", "to", "is", "for", "with", "that", "it", "you", "this", "my"}
MIN_ENGLISH_SHARE = 0.04


def suits(budget: Budget) -> bool:
    has_text = bool(budget.prose or budget.bags or budget.found.lists)
    return has_text and budget.rows * budget.outputs <= MAX_SCORES


def text(budget: Budget) -> Settings:
    # `items` keeps only a list's commonest items, and this model reads the rest too.
    columns = [*budget.prose, *budget.found.lists]
    params: Settings = {"columns": columns} | ({"bags": budget.bags} if budget.bags else {})
    if columns:
        params["characters"] = characters_each(budget, budget.rows * len(columns))
    return {"kind": "text", "recipe": "text", "params": params}


def characters_each(budget: Budget, texts: int) -> int:
    """How much of each text is read in character n-grams. Words are always read in full."""
    cost = budget.found.target_count * (budget.outputs + 5) / 6
    total = MAX_CHARACTERS / cost / (4 if budget.is_fast else 1)
    each = round(total / texts, -1)
    return int(min(each, MAX_CHARACTERS_EACH)) if each >= MIN_CHARACTERS_EACH else 0


def embeddings(budget: Budget) -> Settings:
    # An embedding's axes matter alike, so the kernel learns no scale for each.
    params = {"pieces": 1, "directions": 0, "steps": 0, "centres": 2000 if budget.is_best else 1000}
    return {"kind": "kernel", "recipe": "embedded", "params": params} | averaged(budget, "both")


def embedding_steps(budget: Budget) -> Commented:
    words = " ".join(cell for name in budget.prose for cell in budget.found.texts[name]).split()
    if sum(word.lower() in ENGLISH_WORDS for word in words) < MIN_ENGLISH_SHARE * len(words):
        model = "paraphrase-multilingual-MiniLM-L12-v2"
    else:
        model = "all-mpnet-base-v2" if budget.is_best else "all-MiniLM-L6-v2"
    embed = {"columns": budget.prose, "model": f"sentence-transformers/{model}"}
    kept = ["*_embedding_*", *(["*_cosine"] if len(budget.prose) > 1 else [])]
    return [
        ({"embed": embed}, "Sentence embeddings. The first run downloads the model."),
        ({"select": kept}, ""),
    ]
