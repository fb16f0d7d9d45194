"""Imports run one way, are declared, and are all known to the plan."""

import ast
import re
import subprocess
import sys
import tomllib
from functools import cache
from importlib import metadata

import pytest
from workspaces import CHECKOUT

from leadline.core.layout import LIBRARY
from leadline.core.stage import module_file
from leadline.pipeline.plan import library
from leadline.project.pins import canonical

LAYERS = [
    *("core", "config", "metrics", "validation", "artifacts", "data", "features", "models"),
    *("ensemble", "pipeline", "experiments", "report", "pipeline.stages", "project", "api", "cli"),
]
MODULES = {
    ".".join(file.relative_to(LIBRARY.parent).with_suffix("").parts).removesuffix(".__init__"): file
    for file in sorted(LIBRARY.glob("*/**/*.py"))
}
STAGES = sorted(file.stem for file in CHECKOUT.glob("stages/[a-z]*.py"))


@cache
def nodes_of(file):
    return list(ast.walk(ast.parse(file.read_bytes())))


def imports_of(file, types_too=True):
    guards = [n for n in nodes_of(file) if isinstance(n, ast.If) and not types_too]
    skipped = [n for g in guards if ast.unparse(g.test) == "TYPE_CHECKING" for n in g.body]
    names = set()
    for node in nodes_of(file):
        if isinstance(node, ast.Import) and node not in skipped:
            names.update(alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and node not in skipped:
            assert not node.level, f"{file} has a relative import"
            names.update([node.module, *(f"{node.module}.{alias.name}" for alias in node.names)])
    return names


def packages_of(file):
    return {name.partition(".")[0] for name in imports_of(file)} - sys.stdlib_module_names


def layer_of(module):
    return max(i for i, name in enumerate(LAYERS) if f"{module}.".startswith(f"leadline.{name}."))


def test_a_module_imports_only_its_own_layer_and_lower_ones():
    upward = [
        (module, imported)
        for module, file in MODULES.items()
        for imported in imports_of(file) & MODULES.keys()
        if layer_of(imported) > layer_of(module)
    ]

    assert upward == []


def test_stage_scripts_import_only_the_public_module():
    for stage in STAGES:
        imported = imports_of(CHECKOUT / f"stages/{stage}.py") - {"sys"}
        assert imported == {"leadline", "leadline.pipeline"}, stage


def test_only_the_adapter_imports_dvc():
    importing = [
        m for m, f in MODULES.items() if packages_of(f) & {"dvc", "dvc_data", "voluptuous"}
    ]

    assert importing == ["leadline.core.dvc"]


def test_every_imported_library_is_declared_and_pinned():
    project = tomllib.loads((CHECKOUT / "pyproject.toml").read_text("utf-8"))["project"]
    extras = project["optional-dependencies"]
    lines = project["dependencies"] + [line for e in extras if e != "dev" for line in extras[e]]
    declared = {canonical(re.match(r"[\w.-]+", line)[0]) for line in lines}
    pins = re.findall(r"(?m)^([\w.-]+)==", (CHECKOUT / "constraints.txt").read_text("utf-8"))
    providers = metadata.packages_distributions()
    imported = set().union(*map(packages_of, MODULES.values())) - {"leadline"}

    def names_of(package):
        return {canonical(name) for name in [package, *providers.get(package, [])]}

    assert {package for package in imported if not names_of(package) & declared} == set()
    assert declared - set(map(canonical, pins)) == set()


def test_the_plans_quick_reading_of_imports_agrees_with_pythons():
    def essence(names):
        return {name if module_file(name) else name.partition(".")[0] for name in names} - {
            "leadline"
        }

    for module, file in MODULES.items():
        quick, exact = library.imports_of_module(module), imports_of(file, types_too=False)
        assert essence(quick) == essence(exact), module


def test_modules_are_imported_by_name_only_where_the_plan_knows_of_it():
    by_name = {m for m, f in MODULES.items() if re.search(r"import_module\(", f.read_text("utf-8"))}

    assert by_name <= {
        *("leadline.core.imports", "leadline.pipeline.running"),
        *("leadline.features.registry", "leadline.models.learner"),
    }


def test_text_is_never_read_or_written_in_the_locales_encoding():
    def is_unstated(call):
        name = getattr(call.func, "attr", None) or getattr(call.func, "id", None)
        keys = {keyword.arg for keyword in call.keywords}
        is_method, given = isinstance(call.func, ast.Attribute), len(call.args)
        modes = [a.value for a in call.args if isinstance(a, ast.Constant)]
        return "encoding" not in keys and (
            (name == "read_text" and given == 0)
            or (name == "write_text" and is_method and given == 1)
            or (name == "open" and (not given or any(m in ("r", "w", "a", "x") for m in modes)))
            or (name in ("run", "Popen", "check_output") and "text" in keys)
            or (name == "dump" and "yaml" in ast.unparse(call.func).lower() and is_to_path(call))
        )

    def is_to_path(call):
        return re.search("path|partial|layout", ast.unparse(call.args[-1]))

    unstated = [
        f"{module}:{node.lineno}"
        for module, file in MODULES.items()
        for node in nodes_of(file)
        if isinstance(node, ast.Call) and is_unstated(node)
    ]

    assert unstated == []


def loaded_by(*modules):
    code = f"import sys, {', '.join(modules)}; print(*sys.modules)"
    return set(subprocess.check_output([sys.executable, "-c", code], text=True).split())


def test_no_stage_imports_a_model_library_before_it_needs_it():
    loaded = loaded_by(*(f"leadline.pipeline.stages.{s}" for s in STAGES if s != "digest"))

    assert not {"xgboost", "lightgbm", "catboost", "torch", "sklearn", "optuna"} & loaded


@pytest.mark.parametrize("module", ["leadline.pipeline.stages.plan", "leadline.cli.main"])
def test_what_runs_every_time_imports_nothing_heavy(module):
    assert not {"numpy", "pandas", "dvc"} & loaded_by(module)
