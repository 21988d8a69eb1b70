"""What the `heddle` program does with files: workloads, sweeps and their reports."""

import json
import os
import pathlib
import signal
import subprocess
import tempfile
import warnings
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from heddle import _core, checks
from heddle.config import Config, Settings
from heddle.errors import Error, Finding, InvalidResult, KernelFault
from heddle.page import Report

if TYPE_CHECKING:
    import pandas as pd

PROGRAM = str(pathlib.Path(_core.data_directory()).parents[1] / "bin/heddle")
_ERRORS = {1: InvalidResult, 3: KernelFault}  # By exit status.
_OPTIONS_OF_LISTS = ["time_launches", "grid", "block"]  # Any other is repeated for each item.
_COLUMNS_OF_TEXT = ["workload", "config", "variant", "cause", "record", "warnings", "build", "key"]


def _options(options: Mapping[str, object]) -> list[str]:
    words = [f"--plugin={path}" for path in _core.loaded_plugins()]
    for name, value in options.items():
        flag = "--" + name.replace("_", "-")
        if isinstance(value, list | tuple | range):
            items = [",".join(map(str, value))] if name in _OPTIONS_OF_LISTS else value
            words += [f"{flag}={item}" for item in items]
        elif value is not None and value is not False:
            words.append(flag if value is True else f"{flag}={value}")
    return words


def _call(words: list[str], tolerated: tuple[int, ...] = (0,)) -> str:
    """Runs the program, and returns its output."""
    pipe = subprocess.PIPE
    with subprocess.Popen(
        [PROGRAM, *words], stdout=pipe, stderr=pipe, encoding="utf-8", errors="backslashreplace"
    ) as process:
        try:
            output, messages = process.communicate()
        except BaseException:
            # A notebook interrupts only its own process. A sweep then keeps what has finished.
            process.send_signal(signal.SIGINT)
            process.communicate()
            raise
    if process.returncode not in tolerated:
        cause = messages.strip().removeprefix("heddle: ").removeprefix("error: ")
        raise _ERRORS.get(process.returncode, Error)(cause or f"status {process.returncode}")
    for line in messages.splitlines():
        if line.startswith("heddle: warning: "):
            warnings.warn(line.removeprefix("heddle: warning: "), Finding, stacklevel=3)
    return output


def run(
    workload: checks.Path,
    config: checks.Path | Config = "v100",
    settings: Settings | None = None,
    **options: object,
) -> dict[str, Any]:
    """The record of `heddle run`. Each of `options` is one of its own, as in max_cycles=1000."""
    machine = Config(config, settings)
    words = [f"--set={key}={value}" for key, value in machine.settings.items()]
    with tempfile.TemporaryDirectory() as scratch:
        saved = pathlib.Path(scratch, "record.json")
        words += _options({**options, "config": machine.name, "json": saved, "quiet": True})
        print(_call(["run", *words, "--", checks.path(workload, "a workload")]), end="")
        record: dict[str, Any] = json.loads(saved.read_bytes())
    return record


def _plain(value: Any) -> object:  # noqa: ANN401
    """For what JSON lacks: paths, ranges, and NumPy's numbers and arrays."""
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if isinstance(value, range):
        return list(value)
    if hasattr(value, "tolist"):
        return value.tolist()
    raise Error(f"a sweep cannot hold {value!r}")


def sweep(
    space: checks.Path | Mapping[str, Any], out: checks.Path | None = None, **options: object
) -> "pd.DataFrame":
    """The table of `heddle sweep`, whose column "status" shows the runs that failed.

    `space` is a file, a bundled study, or a dict with a file's keys. The runs are kept in `out`.
    """
    import pandas  # noqa: F401 (If it is missing, say so before the work.)

    if isinstance(space, Mapping):
        # A sweep's paths are relative to its file.
        with tempfile.NamedTemporaryFile("w", dir=".", prefix=".sweep-", suffix=".yaml") as file:
            json.dump(space, file, default=_plain)
            file.flush()
            return sweep(os.path.basename(file.name), out, **options)
    with tempfile.TemporaryDirectory() as scratch:
        folder = scratch if out is None else checks.path(out, "out")
        words = _options({**options, "out": folder})
        _call(["sweep", *words, "--", checks.path(space, "a sweep")], tolerated=(0, 1))
        return read_sweep(folder)


def read_sweep(path: checks.Path) -> "pd.DataFrame":
    """The table in a sweep's folder, or that in a file."""
    import pandas as pd

    given = pathlib.Path(checks.path(path, "a sweep"))
    try:
        # Only an empty cell is missing: "None" and "NA" may be names.
        return pd.read_csv(
            given / "results.csv" if given.is_dir() else given,
            keep_default_na=False,
            na_values=[""],
            dtype=dict.fromkeys(_COLUMNS_OF_TEXT, str),
        )
    except (OSError, ValueError) as error:
        raise Error(f"{given}: this is not the table of a sweep: {error}") from None


def report(source: checks.Path | Mapping[str, Any]) -> Report:
    """The page for a record, as a dict or a file, or for a sweep's folder."""
    with tempfile.TemporaryDirectory() as scratch:
        record, page = pathlib.Path(scratch, "record.json"), pathlib.Path(scratch, "page.html")
        if isinstance(source, Mapping):
            record.write_text(json.dumps(source))
            source = record
        _call(["report", "-o", str(page), "--", checks.path(source, "a report's source")])
        return Report(page.read_text(encoding="utf-8"))
