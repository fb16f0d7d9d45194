"""Cores, memory and the GPU: what the work is given, and that it changes no result."""

import pickle
from types import SimpleNamespace

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from models.test_arguments import TABLE, VALUES
from models.test_kinds import QUICK, TABULAR, awkward, spec_of
from models.training_data import refitted, training_data
from workspaces import Workspace, made_up_tables

from leadline.config.load import load_params
from leadline.core.errors import UserError
from leadline.core.parallel import container, local
from leadline.core.parallel.local import Demand, LocalWorkers, local_workers, pool_size
from leadline.core.stage import read_plan
from leadline.models.fit import Fit
from leadline.models.kinds import catboost
from leadline.models.learner import LearnerConfig, make_learner
from leadline.models.matrix import Matrix, Sample
from leadline.models.training.cross_validation import fit_splits
from leadline.models.training.jobs import demand_of
from leadline.models.training.search import SearchResult
from leadline.pipeline.running import call_stage
from leadline.validation.folds import FULL_REFIT

GB = 10**9
THREADED = ["lightgbm", "catboost", "random_forest", "extra_trees", "kernel", "local_kernel"]


@pytest.mark.parametrize(
    ("membership", "files", "cores", "memory"),
    [
        (
            "0::/",
            {"cpu.max": "max 100000", "memory.max": "max", "memory.stat": "anon 5"},
            np.inf,
            np.inf,
        ),
        (  # cgroups v2, with the limits on a parent.
            "0::/jobs/one",
            {
                "jobs/one/cpu.max": "max 100000",
                "jobs/cpu.max": "250000 100000",
                "jobs/memory.max": "800",
                "jobs/memory.stat": "anon 100\nfile 600",
            },
            2.5,
            700,
        ),
        (  # cgroups v1 in Docker, which mounts the container's group as the root.
            "4:memory:/docker/a1\n3:cpu,cpuacct:/docker/a1\n2:cpuset:/",
            {
                "cpu,cpuacct/cpu.cfs_quota_us": "400000",
                "cpu,cpuacct/cpu.cfs_period_us": "100000",
                "memory/memory.limit_in_bytes": "800",
                "memory/memory.stat": "cache 600\ntotal_rss 50",
            },
            4,
            750,
        ),
        ("1:cpu:/", {"cpu/cpu.cfs_quota_us": "-1", "cpu/cpu.cfs_period_us": "9"}, np.inf, np.inf),
    ],
)
def test_a_containers_limits_are_read(tmp_path, monkeypatch, membership, files, cores, memory):
    for name, text in (files | {"membership": membership}).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text + "\n")
    monkeypatch.setattr(container, "MEMBERSHIP", tmp_path / "membership")
    monkeypatch.setattr(container, "CGROUPS", tmp_path)

    assert (container.cpu_quota(), container.memory_left()) == (cores, memory)


def test_the_pool_fits_in_memory_unless_the_user_chose_its_size(monkeypatch, capsys):
    monkeypatch.setattr(local.psutil, "virtual_memory", lambda: SimpleNamespace(available=64 * GB))
    monkeypatch.setattr(local, "memory_left", lambda: 16 * GB)
    monkeypatch.setattr(local, "START_METHOD", "fork")

    assert [pool_size(Demand(9, size * GB), 16, False) for size in (1, 4, 99)] == [9, 3, 1]
    assert "Running 3 at a time, not 9" in capsys.readouterr().out
    assert pool_size(Demand(9, 99 * GB), 4, True) == 4


def test_workers_are_spawned_only_for_work_that_repays_them(monkeypatch):
    monkeypatch.setattr(local, "START_METHOD", "spawn")
    monkeypatch.setattr(local, "processes_in_memory", lambda _: 99)
    demands = [
        demand_of(training_data(TABLE, VALUES, kind="lightgbm", params={"n_estimators": rounds}))
        for rounds in (100, 100_000)
    ]

    assert [pool_size(demand, 16, False) for demand in demands] == [1, 4]


def test_an_argument_that_spoils_the_estimates_is_left_for_the_library_to_refuse():
    data = training_data(TABLE, VALUES, kind="random_forest", params={"max_depth": "deep"})

    with pytest.raises(UserError, match="'max_depth' parameter"):
        results_on(data, 1)


def test_windows_gets_no_more_processes_than_it_can_wait_for(monkeypatch):
    monkeypatch.setattr(local, "sys", SimpleNamespace(platform="win32"))

    assert pool_size(Demand(1000), 128, True) == 61


@given(cores=st.integers(1, 64), processes=st.integers(1, 64), jobs=st.integers(1, 200))
def test_every_wave_of_jobs_takes_about_all_the_cores(cores, processes, jobs):
    processes = min(processes, cores)

    threads = LocalWorkers(None, cores, processes, max_threads=99).threads(jobs)

    waves = [sum(threads[start : start + processes]) for start in range(0, jobs, processes)]
    assert len(threads) == jobs and all(2 / 3 <= wave / cores <= 4 / 3 for wave in waves)


def learner_of(kind):
    return make_learner(spec_of(kind), LearnerConfig("classes", 3, 0))


@pytest.mark.parametrize("kind", THREADED)
def test_threads_change_no_prediction(kind):
    # Enough rows for the libraries to split them among threads.
    random = np.random.default_rng(0)
    table = TABLE.sample(12_000, replace=True, random_state=0).assign(a=random.normal(size=12_000))
    features, labels = Matrix.of(table), np.digitize(table.a + random.normal(size=12_000), [0, 1])
    rows = Sample(features, labels.astype(float), random.lognormal(size=12_000))
    spec = spec_of(kind, **{"subsample": 0.7} if kind == "lightgbm" else {})

    one, four = (Fit(spec, LearnerConfig("classes", 3, 0, n), rows) for n in (1, 4))
    np.testing.assert_array_equal(one.predict(features), four.predict(features))


def test_no_other_kind_asks_for_threads():
    threaded = {kind for kind in TABULAR if learner_of(kind).cells_per_thread < np.inf}

    assert threaded == set(THREADED)


def two_targets():
    settings = {"seeds": 2, "early_stopping": {"patience": 3}, "log_target": True}
    params = {"subsample": 0.5, "learning_rate": 0.3}
    data = training_data(TABLE, np.exp(VALUES), kind="lightgbm", params=params, **settings)
    data.task.scorers *= 2
    data.task.labels = np.column_stack([np.exp(VALUES), TABLE.a[:300] ** 2])
    return data


def results_on(data, cores):
    with local_workers(data, demand_of(data)._replace(threads=9), cores) as workers:
        return list(fit_splits(data, workers, SearchResult(), {FULL_REFIT: 1.0}, save=True))


@pytest.mark.parametrize(("cores", "method"), [(5, "fork"), (2, "spawn")])
def test_targets_and_seeds_are_jobs_that_add_up_to_the_whole_fit(cores, method, monkeypatch):
    monkeypatch.setattr(local, "START_METHOD", method)
    data = two_targets()
    refitted(data, threads=2)  # After this, OpenMP would hang in a plain fork.

    (*folds, (job, refit)), alone = results_on(data, cores), results_on(data, 1)

    assert demand_of(data).jobs == (3 + 1) * 2 * 2 and len(job.options.sizes) == 2
    for (_, many), (_, one) in zip(folds, alone[:-1], strict=True):
        np.testing.assert_array_equal(many.prediction("scored"), one.prediction("scored"))
    whole = refitted(data, sizes=job.options.sizes, refit=True)[1]
    saved = pickle.loads(refit.pickled()).predict(data.matrix(FULL_REFIT))[300:]
    np.testing.assert_array_equal(refit.prediction("test"), whole)
    np.testing.assert_array_equal(saved, whole)


def on_gpu(root, **models):
    models = {name: model | {"recipe": "plain"} for name, model in models.items()}
    return Workspace.holding(root, *made_up_tables(), models=models, training={"device": "cuda"})


def test_one_setting_moves_every_model_that_can_use_a_gpu(tmp_path):
    workspace = on_gpu(
        tmp_path / "w",
        trees={"kind": "lightgbm", "boost_from": {"kind": "tabm"}},
        cat={"kind": "catboost"},
        stays={"kind": "xgboost", "device": "cpu"},
        bag={"kind": "bagging", "params": {"estimator": {"kind": "xgboost"}}},
    )

    with workspace.entered():
        models = load_params().models
        call_stage("plan")
        assert read_plan("train", "cat")["model"]["device"] == "cuda"
    assert {name: [each.device for each in model.walk()] for name, model in models.items()} == {
        "trees": ["cpu", "cuda"],
        "cat": ["cuda"],
        "stays": ["cpu"],
        "bag": ["cpu", "cuda"],
    }


def test_a_gpu_that_no_model_can_use_is_refused(tmp_path):
    with (
        on_gpu(tmp_path / "w", trees={"kind": "lightgbm"}).entered(),
        pytest.raises(UserError, match="no model is of a kind that can use it: xgboost"),
    ):
        load_params()


@pytest.mark.skipif(torch.cuda.is_available(), reason="There is a GPU.")
@pytest.mark.parametrize("kind", ["xgboost", "catboost", "network", "tabm", "realmlp", "tabicl"])
def test_a_missing_gpu_is_an_error(kind):
    with pytest.raises(UserError, match="finds no CUDA device"):
        learner_of(kind).check_device()


def test_fits_take_turns_on_a_gpu():
    assert demand_of(training_data(TABLE, VALUES, kind="xgboost", device="cuda")).jobs == 1


def test_catboost_gets_only_arguments_that_it_has_on_a_gpu(monkeypatch):
    given, native = [], catboost.catboost.CatBoostClassifier

    def on_cpu(**params):
        given.append(params)
        return native(**params | {"task_type": "CPU"})

    monkeypatch.setattr(catboost.CatBoost, "estimator_class", lambda _: on_cpu)
    spec = spec_of("catboost", **QUICK["catboost"], colsample_bylevel=0.5, subsample=0.5)
    Fit(spec.on_cuda(), LearnerConfig("classes", 2, 0), awkward(2)[0])

    [params] = given
    assert (params["task_type"], params["bootstrap_type"]) == ("GPU", "Bernoulli")
    assert "rsm" not in params
