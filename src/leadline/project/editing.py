"""Changing settings in params.yaml, with its comments kept."""

from collections.abc import Iterable, Mapping
from pathlib import Path, PurePath
from typing import Any

from ruamel.yaml import YAML, CommentedMap, CommentedSeq, YAMLError

from leadline.core import layout
from leadline.core.errors import UserError, suggest
from leadline.core.files import write_text, yaml_text

# "models.xgboost.params.max_depth", or a tuple where a key holds a dot. A number indexes a list.
Setting = str | tuple[str | int, ...]


def as_plain(value: Any) -> Any:
    """A notebook's value in YAML's types."""
    if isinstance(value, Mapping):
        return {as_plain(key): as_plain(inner) for key, inner in value.items()}
    if isinstance(value, list | tuple | range):
        return list(map(as_plain, value))
    if hasattr(value, "tolist"):
        return as_plain(value.tolist())
    if isinstance(value, PurePath):
        return value.as_posix()
    if value is None or type(value) in (str, int, float, bool):
        return value
    raise UserError(
        f"params.yaml cannot hold {value!r}. Give text, numbers, lists and dicts. Put a function "
        "or a class in a file in the workspace, and give its import path, as in 'my_steps.ratio'."
    )


def edit_params(changes: Mapping[Setting, Any], removals: Iterable[Setting]) -> None:
    from leadline.config.load import parse_params, styled_yaml

    yaml = styled_yaml()
    params = read_params(yaml)
    for setting, value in changes.items():
        put(*section_of(params, setting, must_exist=False), value)
    remove(params, removals)
    text = yaml_text(params, yaml)
    try:
        parse_params(YAML(typ="safe").load(text))
    except UserError as error:
        raise UserError(f"Nothing was changed, since the result would be wrong. {error}") from error
    write_text(layout.PARAMS, text)


def remove(params: Any, settings: Iterable[Setting]) -> None:
    places = (section_of(params, setting, must_exist=True) for setting in settings)
    distinct = {(id(section), key): (section, key) for section, key in places}.values()
    # A list's later items go first, so that no removal moves another's position.
    for section, key in sorted(distinct, key=lambda p: -p[1] if isinstance(p[0], list) else 0):
        del section[key]


def read_params(yaml: YAML | None = None, root: Path = Path()) -> Any:
    try:
        return (yaml or YAML(typ="safe")).load(root / layout.PARAMS)
    except (OSError, YAMLError) as error:
        raise UserError(f"{layout.PARAMS} cannot be read. Correct it:\n{error}") from error


def section_of(params: Any, setting: Setting, must_exist: bool) -> tuple[Any, Any]:
    """The mapping or list that holds a setting, and the setting's key in it."""
    *outer, last = setting.split(".") if isinstance(setting, str) else setting
    section = params
    for name in outer:
        key = key_in(section, name, setting, must_exist)
        is_new = key == len(section) if isinstance(section, list) else section.get(key) is None
        inner = {} if is_new else section[key]
        if isinstance(inner, CommentedMap | CommentedSeq) and is_shared(inner, params):
            inner = own_copy(inner)
        put(section, key, inner)
        section = inner
    return section, key_in(section, last, setting, must_exist)


def key_in(section: Any, name: str | int, setting: Setting, must_exist: bool) -> str | int:
    place = f"params.yaml has no {setting}"
    if isinstance(section, list):
        last = len(section) - 1 if must_exist else len(section)
        if not str(name).isdecimal() or int(name) > last:
            raise UserError(f"{place}: '{name}' is in a list, so give a position from 0 to {last}.")
        return int(name)
    if not isinstance(section, dict):
        raise UserError(f"{place}: '{name}' would lie under {section!r}. Replace that as a whole.")
    if must_exist and name not in section:
        raise UserError(f"{place}. {suggest(name, map(str, section))}")
    return name


def put(section: Any, key: Any, value: Any) -> None:
    if isinstance(section, list) and key == len(section):
        section.append(value)
    else:
        section[key] = value


def is_shared(node: CommentedMap | CommentedSeq, params: Any) -> bool:
    """Whether an anchor gives it to another model or recipe, where it must stay as it is."""
    from leadline.pipeline.plan.references import nested

    uses = sum(value is node for value in nested(params))
    return uses > 1 or bool(node.anchor.value or getattr(node, "merge", None))


def own_copy(node: CommentedMap | CommentedSeq) -> CommentedMap | CommentedSeq:
    copy = CommentedMap(node.items()) if isinstance(node, dict) else CommentedSeq(node)
    copy.ca.items.update(node.ca.items)
    if node.fa.flow_style():
        copy.fa.set_flow_style()
    return copy
