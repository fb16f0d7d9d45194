"""A workspace, from Python."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from leadline.api.attempts import Attempts
from leadline.api.base import PathLike, isolated
from leadline.api.modelling import Modelling
from leadline.api.results import ReportPage, RunResults, read_results
from leadline.api.running import run_pipeline
from leadline.core import layout
from leadline.core.errors import UserError
from leadline.project.editing import Setting, as_plain, edit_params, read_params

# Messages name the command line's commands and options.
IN_PYTHON = {
    "Run `leadline run`": "Call `run()`",
    "Run `leadline upgrade`": "Call `upgrade()`",
    "add --set-aside": "pass `set_aside=True`",
    "with --again": "with `again=True`",
    " --add FILE": " `add=`",
    " --add ": " `add=` ",
    "with -m.": "with `message=`.",
    "with -c SLUG": "with `competition=SLUG`",
}


class Workspace(Modelling, Attempts):
    """The workspace that is, or holds, the folder `path`.

    Its methods work in a process of their own, and raise `UserError` for what you can fix.
    """

    @property
    def params(self) -> dict[str, Any]:
        """A copy of the settings in params.yaml. `edit` changes them."""
        return read_params(root=self.path)

    def edit(
        self, changes: Mapping[Any, Any] | None = None, *, remove: str | Iterable[Setting] = ()
    ) -> None:
        """Set and remove settings, such as "models.xgboost.params.max_depth", in params.yaml.

        A number indexes a list. Where a key holds a dot, give the keys as a tuple. If the settings
        would then be wrong, none changes.
        """
        values = {setting: as_plain(value) for setting, value in (changes or {}).items()}
        self._edit(values, [remove] if isinstance(remove, str) else list(remove))

    def run(self, *, quiet: bool = False) -> RunResults:
        """Run the stages that are out of date."""
        run_pipeline(self.path, quiet=quiet)
        return self._read_results(show=not quiet)

    @isolated
    def repro(self, *arguments: str) -> int:
        """Run `dvc repro` with these arguments and its own output. Returns its exit status."""
        from leadline.project.repro import reproduce

        return reproduce(list(arguments))

    @isolated
    def results(self) -> RunResults:
        """Those of the last run, unless they are out of date."""
        self._require_fresh()
        return read_results()

    @isolated
    def report(self) -> ReportPage:
        """The last run's report, which a notebook shows in the cell."""
        self._require_fresh(with_report=True)
        return ReportPage(self.path / layout.REPORT, layout.REPORT.read_text("utf-8"))

    @isolated
    def export(self, folder: PathLike, *, wheels: str | None = None) -> list[str]:
        """Write a folder whose predict.py needs no workspace. Returns what it holds, in words.

        `wheels` is a version of Python, such as "3.12", for which to add the libraries.
        """
        from leadline.project.export.writing import export

        self._require_fresh(any_patch=True)
        self._put_own_code_first()
        return export(self._resolve(folder), wheels)

    @isolated
    def pin(self, model: str) -> dict[str, Any]:
        """Replace a model's search in params.yaml by its winner, which it returns."""
        from leadline.project.pin import pin_winner

        self._require_fresh(only_models=True)
        return pin_winner(model)

    @isolated
    def upgrade(self) -> list[str]:
        """Bring an older workspace's pipeline files and pins up to date. Returns what was done."""
        from leadline.project.upgrade import upgrade_workspace

        if done := upgrade_workspace():
            # Older attempts get their backups and tags. If git cannot, `history --mend` does later.
            with suppress(UserError):
                self.repair_history()
        return done

    @isolated
    def _edit(self, changes: dict[Setting, Any], removals: list[Setting]) -> None:
        edit_params(changes, removals)

    @isolated
    def _read_results(self, show: bool) -> RunResults:
        return read_results(show)


def enter(origin: Path) -> Workspace:
    """The working directory's workspace, for a process that does nothing else."""
    return Workspace()._enter(origin)


def enter_and_call(origin: Path, method: str, arguments: Any, options: dict[str, Any]) -> Any:
    try:
        return getattr(enter(origin), method)(*arguments, **options)
    except UserError as error:
        message = str(error)
        for option, argument in IN_PYTHON.items():
            message = message.replace(option, argument)
        raise UserError(message) from None
