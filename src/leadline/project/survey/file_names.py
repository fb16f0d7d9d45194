"""What a file's name says that it is."""

import re
from pathlib import Path

from leadline.project.survey.download import file_words

# Each matches a whole word of a file's name. The first role that fits is taken.
NAMES = {
    "notes": r"dictionary|descriptions?|definitions?|readme|codebook|glossary|licen[cs]e",
    "sample": r"\w*submi(ssions?|t)\w*|sub|ss",
    "labels": r"\w*(labels?|targets?)\w*|y|ytrain|ytest|outcomes?|answers?|solutions?|truth",
    "train": r"(x|data)?(train|training)(set|data|features|values)?|learn(ing)?|labell?ed",
    "test": r"(x|data)?(test|testing)(set|data|features|values)?|unlabell?ed|holdout",
    "example": r"sample|example|format|template|benchmark|baseline",
}
# Names such as trainperf.csv, with no break after the first word.
GLUED = re.compile(r"(train|test)(?!ers?$|ed$|imon)[a-z]{3,}")


def role_by_name(name: str) -> str | None:
    # A file's own name counts for more than its folder's.
    for words in (file_words(Path(name).name), file_words(name)):
        for role, pattern in NAMES.items():
            if any(
                re.fullmatch(pattern, word) for word in words if not is_labelled_data(word, role)
            ):
                return role
    return next((found[1] for word in file_words(name) if (found := GLUED.fullmatch(word))), None)


def is_labelled_data(word: str, role: str) -> bool:
    return role == "labels" and word.endswith(("labeled", "labelled"))
