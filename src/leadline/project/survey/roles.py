"""Which file is which: by name where names say, and otherwise by their columns and rows."""

import re
from dataclasses import dataclass
from pathlib import Path

from leadline.core.errors import UserError, listing
from leadline.core.names import plain
from leadline.data.reading.cells import Cells
from leadline.project.survey.download import Download, file_words
from leadline.project.survey.keys import ID_WORDS, answer_columns

# Each matches a whole word of a file's name. The first role that fits is taken.
NAMES = {
    "notes": r"dictionary|descriptions?|definitions?|readme|codebook|glossary|licen[cs]e",
    "sample": r"\w*submi(ssions?|t)\w*|sub|ss",
    "labels": r"\w*(labels?|targets?)\w*|y|ytrain|ytest|outcomes?|answers?|solutions?|truth",
    "train": r"(x|data)?(train|training)(set|data|features|values)?|learn(ing)?|labell?ed",
    "test": r"(x|data)?(test|testing)(set|data|features|values)?|unlabell?ed|holdout",
    "example": r"sample|example|format|template|benchmark|baseline",
}


@dataclass
class Files:
    train: str
    test: str
    sample: str | None
    labels: str | None


def role_by_name(name: str) -> str | None:
    # A file's own name counts for more than its folder's.
    for words in (file_words(Path(name).name), file_words(name)):
        for role, pattern in NAMES.items():
            if any(re.fullmatch(pattern, word) for word in words if not is_unlabelled(word, role)):
                return role
    return None


def is_unlabelled(word: str, role: str) -> bool:
    return role == "labels" and word.endswith(("labeled", "labelled"))


def find_files(download: Download, given: dict[str, str | None], targets: list[str]) -> Files:
    chosen = {role: download.named(name, f"--{role}") for role, name in given.items() if name}
    roles = {n: role_by_name(n) for n in download.distinct() if n not in chosen.values()}

    def called(*wanted: str | None) -> list[str]:
        return [name for name, role in roles.items() if role in wanted]

    def candidates(role: str) -> list[str]:
        if role in chosen:
            return [chosen[role]]
        # A file that its name singles out is read here, so that a fault in it is reported.
        if len(named := called(role)) == 1 and download.cells(named[0]):
            return named
        return download.readable(named or called(None, "labels", "example"))

    samples = [chosen["sample"]] if "sample" in chosen else called("sample")
    sample_rows = download.cells(samples[0]).rows if samples else None
    train, test = find_pair(download, candidates("train"), candidates("test"), sample_rows)
    others = [
        name for name in called(None, "labels", "example", "train") if name not in (train, test)
    ]
    labels = chosen.get("labels")
    if labels is None:
        labels = find_labels(download, Files(train, test, first(samples), None), others, targets)
    if not samples:
        samples = [
            name
            for name in download.readable([name for name in others if name != labels])
            if looks_like_sample(download, name, test, labels or train, roles[name])
        ]
    if len({frozenset(download.columns(name)) for name in samples}) > 1:
        raise UserError(
            f"Any of {listing(samples)} could be the sample submission. Choose one with --sample."
        )
    # Beside a user's own submissions, the sample is the one that says so.
    samples.sort(key=lambda name: not re.search(NAMES["example"], name.lower()))
    return Files(train, test, first(samples), labels)


def find_pair(
    download: Download, trains: list[str], tests: list[str], sample_rows: int | None
) -> tuple[str, str]:
    def fit(pair: tuple[str, str]) -> tuple[int, ...]:
        train, test = map(download.cells, pair)
        return (
            test.rows == sample_rows,
            -sum(name.count("/") for name in pair),
            len(download.columns(pair[0]) & download.columns(pair[1])),
            bool(answer_columns(train, test)),
            any(could_label(download, n, pair[0]) for n in download.read_so_far if n not in pair),
            # train.csv, rather than train_sample.csv.
            -sum(len(file_words(name)) for name in pair),
        )

    pairs = [(train, test) for train in trains for test in tests if train != test]
    if len(pairs) > 1:
        fits = {pair: fit(pair) for pair in pairs if have_same_features(download, *pair)}
        pairs = [pair for pair in fits if fits[pair] == max(fits.values())]
    if len(pairs) != 1:
        raise UserError(
            f"The train and test files of {download.source} cannot be told from its tables "
            f"({listing(download.names) or 'it has none'}). Name them with --train and --test."
        )
    return pairs[0]


def have_same_features(download: Download, train: str, test: str) -> bool:
    shared = download.columns(train) & download.columns(test)
    return 2 * len(shared) > len(download.columns(test)) or download.columns(test) == shared


def find_labels(
    download: Download, files: Files, others: list[str], targets: list[str]
) -> str | None:
    """The file that holds the targets, if train does not."""
    train, test = download.cells(files.train), download.cells(files.test)
    own = set(map(plain, answer_columns(train, test))) - ID_WORDS
    wanted = set(map(plain, targets))
    if not wanted and files.sample:
        wanted = download.columns(files.sample) - download.columns(files.test) - ID_WORDS
    if wanted & download.columns(files.train) or (own and not wanted):
        return None
    named = [n for n in others if role_by_name(n) == "labels" and "test" not in n.lower()]
    if len(named) == 1 and not own:
        return named[0]
    fitting = [
        n for n in download.readable(named or others) if could_label(download, n, files.train)
    ]
    sure = [name for name in fitting if wanted & download.columns(name)]
    if len(found := sure or ([] if own else fitting)) > 1:
        raise UserError(f"Any of {listing(found)} could hold the labels. Choose with --labels.")
    return first(found)


def first(names: list[str]) -> str | None:
    return names[0] if names else None


def could_label(download: Download, name: str, train: str) -> bool:
    """Whether a file has a row for each of train's, and new columns that are no placeholders."""
    new = download.columns(name) - download.columns(train)
    cells = download.cells(name)
    return cells.rows == download.cells(train).rows and not is_uniform(cells, new)


def looks_like_sample(
    download: Download, name: str, test: str, labelled: str, role: str | None
) -> bool:
    """As long as test, and made of ids and answers: it has few of test's columns."""
    columns, in_test = download.columns(name), download.columns(test)
    answers = columns - in_test
    if download.cells(name).rows != download.cells(test).rows or not answers:
        return False
    is_familiar = len(answers) == 1 or answers <= download.columns(labelled)
    has_ids = 0 < len(columns & in_test) < max(len(in_test), 2)
    return role == "example" or (
        has_ids and (is_familiar or is_uniform(download.cells(name), answers))
    )


def is_uniform(cells: Cells, answers: set[str]) -> bool:
    return all(
        len(column.unique()) == 1
        for name, column in cells.columns.items()
        if plain(name) in answers
    )
