"""YAML as params.yaml is laid out."""

from ruamel.yaml import YAML


def styled_yaml() -> YAML:
    yaml = YAML()
    yaml.indent(mapping=2, sequence=4, offset=2)
    yaml.preserve_quotes = True
    yaml.width = 4096
    return yaml
