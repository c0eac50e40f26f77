"""`--import`: runs a user's file or module, so that its games are registered."""

import argparse
import importlib
import importlib.util
import os
import sys
from pathlib import Path

from boardgame_envs.support.errors import OptionError, brief
from boardgame_envs.support.files import as_path


def add_flag(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--import",
        action="append",
        default=[],
        dest="imports",
        metavar="FILE_OR_MODULE",
        help="Python code that registers a game of your own; may be repeated",
    )


def import_code(name: str) -> None:
    is_module = all(part.isidentifier() for part in name.split(".")) and not name.endswith(".py")
    if not is_module:
        return _import_file(as_path(name))
    try:
        importlib.import_module(name)
    except ModuleNotFoundError as error:
        if not f"{name}.".startswith(f"{error.name}."):
            raise
        raise OptionError(f"--import: there is no module or .py file {brief(name)}") from None
    return None


def _import_file(given: Path) -> None:
    path = given.resolve()
    if not (path.is_file() and path.suffix == ".py"):
        raise OptionError(f"--import: there is no .py file at {given}")
    files = (vars(module).get("__file__") for module in list(sys.modules.values()) if module)
    if any(isinstance(file, str) and os.path.realpath(file) == str(path) for file in files):
        return
    # As for a script, it can import the files beside it.
    if str(path.parent) not in sys.path:
        sys.path.append(str(path.parent))
    name = path.stem.replace(".", "_")
    while name in sys.modules or _finds_another(name, path):
        name += "_"
    spec = importlib.util.spec_from_file_location(name, path)
    assert spec and spec.loader
    sys.modules[name] = importlib.util.module_from_spec(spec)
    try:
        spec.loader.exec_module(sys.modules[name])
    except BaseException:
        del sys.modules[name]
        raise


def _finds_another(name: str, path: Path) -> bool:
    spec = importlib.util.find_spec(name)
    return bool(spec and spec.origin and Path(spec.origin).resolve() != path)
