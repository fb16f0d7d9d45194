"""Which file is which: by name where names say, and otherwise by their columns and rows."""

import re
from dataclasses import dataclass, replace

from leadline.core.errors import UserError, listing
from leadline.core.names import as_list, plain
from leadline.data.reading.cells import Cells
from leadline.data.reading.formats import text_frame
from leadline.data.reading.ids import is_unique
from leadline.project.survey.download import Download, differ_only_in_digits, file_words, in_order
from leadline.project.survey.file_names import NAMES, role_by_name
from leadline.project.survey.keys import ID_WORDS, answer_columns
from leadline.project.survey.options import Options
from leadline.project.survey.parts import find_parts


@dataclass
class Files:
    train: list[str]
    test: list[str]  # Empty if train's table holds test's rows too.
    sample: str | None
    labels: list[str]

    @property
    def used(self) -> list[str]:
        return [*self.train, *self.test, *as_list(self.sample), *self.labels]


def find_files(download: Download, options: Options) -> Files:
    if not download.names:
        raise UserError(
            f"{download.source} holds no table. Give --from the folder or zip with the train and "
            "test files, with endings such as .csv, .parquet, .jsonl or .xlsx."
        )
    chosen = chosen_files(download, options)
    taken = [name for names in chosen.values() for name in names]
    roles = {name: role_by_name(name) for name in download.distinct() if name not in taken}

    def called(*wanted: str | None) -> list[str]:
        return [name for name, role in roles.items() if role in wanted]

    def candidates(role: str) -> dict[str, list[str]]:
        """Each table that may have the role, as its parts under the name of the first."""
        if role in chosen:
            return {chosen[role][0]: chosen[role]}
        # Files that their names single out are read here, so that a fault in them is reported.
        named = called(role)
        if differ_only_in_digits(named):
            return find_parts(download, named, sample_rows if role == "test" else None)
        tables = download.readable(named or called(None, "labels", "example"))
        needed = 2 if role == "train" and not named else 1
        if len(tables) < needed and (unread := named or called(None)):
            download.cells(max(unread, key=lambda name: (download.raw / name).stat().st_size))
        if named or (differ_only_in_digits(tables) and role == "train" and is_sure):
            return find_parts(download, tables, None)
        return {name: [name] for name in tables}

    is_sure = bool(chosen.get("test") or called("test"))
    samples = chosen.get("sample") or called("sample")
    if not (samples or is_sure) and len(called(None, "train")) == 1:
        samples = called("example")  # Beside one table, sample.csv is not the test file.
    for name in samples:
        roles.pop(name, None)
    # Beside a user's own submissions, the sample is the one that says so.
    samples.sort(key=lambda name: not re.search(NAMES["example"], name.lower()))
    samples = [] if options.no_sample else samples
    sample_rows = download.cells(samples[0]).rows if samples else None
    targets = as_list(options.target)
    answers = set(map(plain, targets)) or (download.columns(samples[0]) if samples else set())
    trains = candidates("train")
    is_one_file = options.test_flag or chosen.get("test") == chosen.get("train", [])
    tests = {} if is_one_file else candidates("test")
    train, test = find_pair(download, list(trains), list(tests), sample_rows, answers, is_sure)
    main = Files(
        trains[train], tests[test] if test else [], first(samples), chosen.get("labels", [])
    )
    if test is None:
        return main
    others = [name for name in called(None, "labels", "example", "train") if name not in main.used]
    labels = main.labels or find_labels(download, main, others, targets)
    if not samples and not options.no_sample:
        samples = [
            name
            for name in download.readable([name for name in others if name not in labels])
            if looks_like_sample(download, name, main, first(labels) or train, roles[name])
        ]
    if len({frozenset(download.columns(name)) for name in samples}) > 1:
        raise UserError(
            f"Any of {listing(samples)} could be the sample submission. Choose one with --sample."
        )
    if len(labels) == 1 and samples and has_rows_of_events(download, train, labels[0]):
        # Train and test then join them as side tables.
        return Files(labels, samples[:1], samples[0], [])
    return replace(main, sample=first(samples), labels=labels)


def has_rows_of_events(download: Download, train: str, labels: str) -> bool:
    """Whether train has several rows for each labelled id, as it has statements of a customer."""
    events, labelled = download.cells(train), download.cells(labels)
    keys = [name for name in labelled.columns if name in events.columns]
    if not (keys and labelled.has_header) or events.rows <= labelled.rows:
        return False
    return is_unique(text_frame(labelled, keys)) and not is_unique(text_frame(events, keys))


def chosen_files(download: Download, options: Options) -> dict[str, list[str]]:
    """The files that options name, by role. It also notes which files have no header."""
    chosen = {
        role: list(dict.fromkeys(n for each in given for n in download.named(each, f"--{role}")))
        for role in ("train", "test", "sample", "labels")
        if (given := as_list(getattr(options, role)))
    }
    if options.header or options.no_header:
        given_roles = {name: role for role, names in chosen.items() for name in names}
        for name in download.names:
            role = given_roles.get(name) or role_by_name(name)
            download.has_header[name] = role not in as_list(options.no_header)
    return chosen


def find_pair(
    download: Download,
    trains: list[str],
    tests: list[str],
    sample_rows: int | None,
    answers: set[str],
    is_sure: bool,
) -> tuple[str, str | None]:
    """`answers` may be the targets' names. `is_sure` says that `tests` are named as such."""

    def fit(pair: tuple[str, str]) -> tuple[int, ...]:
        train, test = map(download.cells, pair)
        only_train = download.columns(pair[0]) - download.columns(pair[1])
        return (
            test.rows == sample_rows,
            bool(answers & only_train),
            len({re.sub("train|test", "", name.lower()) for name in pair}) == 1,
            -sum(name.count("/") for name in pair),
            len(download.columns(pair[0]) & download.columns(pair[1])),
            bool(answer_columns(train, test)),
            any(
                could_label(download, n, train.rows, pair[0])
                for n in download.read_so_far
                if n not in pair
            ),
            # train.csv, rather than train_sample.csv.
            -sum(len(file_words(name)) for name in pair),
        )

    pairs = [(train, test) for train in trains for test in tests if train != test]
    if len(pairs) > 1 or not is_sure:
        fits = {pair: fit(pair) for pair in pairs if have_same_features(download, *pair)}
        pairs = [pair for pair in fits if fits[pair] == max(fits.values())]
    if len(pairs) == 1:
        return pairs[0]
    # One table may hold both: the only one, or the only one with the sample's columns.
    holders = [name for name in trains if len(trains) == 1 or answers & download.columns(name)]
    if not pairs and not (is_sure and tests) and len(holders) == 1:
        return holders[0], None
    raise UserError(
        f"The train and test files of {download.source} cannot be told from its tables "
        f"({listing(download.names)}). Name them with --train and --test. "
        "Repeat either for a table in parts, and give --train alone if one table holds both."
    )


def have_same_features(download: Download, train: str, test: str) -> bool:
    shared = download.columns(train) & download.columns(test)
    return 2 * len(shared) > len(download.columns(test)) or download.columns(test) == shared


def find_labels(
    download: Download, files: Files, others: list[str], targets: list[str]
) -> list[str]:
    """The files that hold the targets, if train does not."""
    train_name, test_name = files.train[0], files.test[0]
    train, test = download.cells(train_name), download.cells(test_name)
    rows = sum(download.cells(name).rows for name in files.train)
    own = set(map(plain, answer_columns(train, test))) - ID_WORDS
    wanted = set(map(plain, targets))
    if not wanted and files.sample and download.cells(files.sample).has_header:
        wanted = download.columns(files.sample) - download.columns(test_name) - ID_WORDS
    if wanted & download.columns(train_name) or (own and not wanted):
        return []
    named = [n for n in others if role_by_name(n) == "labels" and "test" not in n.lower()]
    is_one_table = len(named) == 1 or (
        differ_only_in_digits(named) and sum(download.cells(name).rows for name in named) == rows
    )
    if is_one_table and not own:
        return in_order(named)
    fitting = [
        n for n in download.readable(named or others) if could_label(download, n, rows, train_name)
    ]
    sure = [name for name in fitting if wanted & download.columns(name)]
    if len(found := sure or ([] if own else fitting)) > 1:
        raise UserError(f"Any of {listing(found)} could hold the labels. Choose with --labels.")
    return found


def first(names: list[str]) -> str | None:
    return names[0] if names else None


def could_label(download: Download, name: str, rows: int, train: str) -> bool:
    """Whether a file has a row for each of train's, and new columns that are no placeholders."""
    new = download.columns(name) - download.columns(train)
    cells = download.cells(name)
    return cells.rows == rows and not is_uniform(cells, new)


def looks_like_sample(
    download: Download, name: str, main: Files, labelled: str, role: str | None
) -> bool:
    """As long as test, and made of ids and answers: it has few of test's columns."""
    columns, in_test = download.columns(name), download.columns(main.test[0])
    answers = columns - in_test
    if (
        download.cells(name).rows != sum(download.cells(part).rows for part in main.test)
        or not answers
    ):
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
