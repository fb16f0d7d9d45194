"""Workers on a Dask cluster."""

import inspect
import pickle
import sys
import tempfile
import threading
import uuid
import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import Any

from threadpoolctl import threadpool_limits

from leadline.core import layout
from leadline.core.errors import UserError, listing
from leadline.core.files import confined, write_bytes
from leadline.core.imports import import_extra
from leadline.core.old_pandas import behave_like_pandas_3
from leadline.core.stage import Plan, hash_source
from leadline.core.versions import version_of

CONNECT_SECONDS = 5
WORKER_SECONDS = 30
SHIPPED = "leadline-shipped-code-"
# Several libraries seed a generator that the whole process shares.
one_job_at_a_time = threading.Lock()


def call(function: Callable[[Any, Any], Any], job: object, state: "SharedState") -> Any:
    """Run a job as a local worker would."""
    with one_job_at_a_time, threadpool_limits(1):
        return function(state.shared, job)


def require_same_versions(plan: Plan) -> None:
    code = {
        name: hashed for name, hashed in plan["sources"].items() if name.startswith("leadline.")
    }
    libraries = {name: version for name, version in plan["versions"].items() if name != "python"}
    differing = [name for name in code if hash_source(name) != code[name]]
    differing += [name for name in libraries if version_of(name) != libraries[name]]
    if differing:
        raise UserError(
            f"A Dask worker has another version of {listing(differing)} than this machine. "
            "Install the same versions there, and restart the workers."
        )


def forget_shipped_code() -> None:
    """A worker outlives a run, and may hold the user's modules as they were before an edit."""
    sys.path[:] = [folder for folder in sys.path if SHIPPED not in folder]
    for name, module in list(sys.modules.items()):
        if SHIPPED in repr(inspect.getattr_static(module, "__spec__", None)):
            del sys.modules[name]


@dataclass
class SharedState:
    """What the workers share, with the user's code that it may need to be unpickled."""

    plan: Plan
    own_code: dict[str, bytes]
    pickled: bytes

    @cached_property
    def shared(self) -> object:
        require_same_versions(self.plan)
        behave_like_pandas_3()
        forget_shipped_code()
        self.folder = tempfile.TemporaryDirectory(prefix=SHIPPED)
        root, folders = Path(self.folder.name), dict[Path, None]()
        for name, code in self.own_code.items():
            # A helper may lie outside the workspace, and must not be written outside the folder.
            path = confined(name)
            write_bytes(root / path, code)
            folders |= dict.fromkeys(path.parents)
        sys.path[:0] = [str(root / folder) for folder in layout.CODE_ROOTS]
        # The user's own `sys.path.append("lib")` finds nothing here.
        sys.path += [str(root / folder) for folder in folders]
        return pickle.loads(self.pickled)

    def __getstate__(self) -> dict[str, object]:
        return {"plan": self.plan, "own_code": self.own_code, "pickled": self.pickled}


@dataclass
class ClusterWorkers:
    client: Any
    state: Any

    def threads(self, jobs: int) -> list[int]:
        return [1] * jobs

    def map(self, function: Callable[[Any, Any], Any], jobs: Iterable[Any]) -> Iterator[Any]:
        futures = [
            self.client.submit(partial(call, function, job), self.state, pure=False) for job in jobs
        ]
        while futures:
            yield futures.pop(0).result()


@contextmanager
def cluster_workers(shared: object, scheduler: str, plan: Plan) -> Iterator[ClusterWorkers]:
    distributed = import_extra("distributed", "dask", "compute.scheduler")
    setting = f"params.yaml sets compute.scheduler to '{scheduler}', but"
    try:
        client = distributed.Client(scheduler, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise UserError(
            f"{setting} no scheduler answers there. Start `dask scheduler`, correct the address, "
            "or remove the setting to work on this machine."
        ) from error
    with client:
        try:
            client.wait_for_workers(1, timeout=WORKER_SECONDS)
        except TimeoutError as error:
            raise UserError(f"{setting} it has no workers. Start `dask worker`.") from error
        files = [Path(name) for name in plan["sources"] if name.endswith(".py")]
        own_code = {file.as_posix(): file.read_bytes() for file in files if file.is_file()}
        # As a task, not scattered: Dask drops spare copies of data within seconds, and can make
        # them again after the loss of a worker only if the scheduler holds the recipe.
        make_state = partial(SharedState, plan, own_code, pickle.dumps(shared))
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sending large graph")
            state = client.submit(make_state, key=f"shared-{uuid.uuid4().hex}")
        try:
            yield ClusterWorkers(client, state)
        except distributed.KilledWorker as error:
            raise UserError(
                "Several Dask workers died on the same fit, most likely for want of memory. "
                "Give them more, or fewer of them to a machine, and run again."
            ) from error
