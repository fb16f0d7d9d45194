"""A name means one thing, is the field's usual word, and is public where it is a library's."""

import ast
import re
from collections import Counter

from leadline.core.layout import LIBRARY

SOURCES = {
    file.relative_to(LIBRARY).as_posix(): file.read_text("utf-8") for file in LIBRARY.rglob("*.py")
}
NODES = [(name, node) for name, text in SOURCES.items() for node in ast.walk(ast.parse(text))]
# Each is an adapter, with a test that fails when what it uses moves.
MAY_USE_INTERNALS = {"core/dvc.py", "experiments/kaggle/client.py", "models/kinds/lightgbm.py"}
PUBLIC_DESPITE_UNDERSCORE = {"_replace", "_asdict", "_fields", "_exit"}
RETIRED_WORDS = re.compile(
    r"\b(MOST|FEWEST)_|\b(Goal|Entry|Brief|Workload|Judge|Tournament|Standing|Typist|WHOLE)\b"
    r"|\b(?i:honest|flatter|jumpy|likeness|litter|mending|shift check|strays|most telling)"
)


def is_private(name):
    return name.startswith("_") and not name.endswith("__")


def test_no_two_classes_share_a_name():
    names = Counter(node.name for _, node in NODES if isinstance(node, ast.ClassDef))

    assert [name for name, count in names.items() if count > 1] == []


def test_only_the_adapters_use_what_a_library_keeps_private():
    own = {node.name for _, node in NODES if isinstance(node, ast.FunctionDef)}

    def names_in(node):
        if isinstance(node, ast.Import | ast.ImportFrom):
            return re.findall(r"\w+", ast.unparse(node))
        is_others = isinstance(node, ast.Attribute) and ast.unparse(node.value) != "self"
        return {node.attr} - own - PUBLIC_DESPITE_UNDERSCORE if is_others else []

    using = {name for name, node in NODES if any(map(is_private, names_in(node)))}

    assert using <= MAY_USE_INTERNALS


def test_the_source_uses_the_fields_words():
    found = {
        name: word[0] for name, text in SOURCES.items() if (word := RETIRED_WORDS.search(text))
    }

    assert found == {}
