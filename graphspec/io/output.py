"""Output that is written whole or not at all."""

import os
import shutil
import sys
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from importlib import import_module
from pathlib import Path
from typing import BinaryIO

from graphspec.io.input import COMPRESSORS, FilePath
from graphspec.runtime.errors import GraphspecError, InputError

# gzip's default, 9, takes five times as long for 2% less.
_GZIP_LEVEL = 6

# Inside `all_or_none`: each finished draft, and the file that it will replace.
_finished: ContextVar[dict[Path, Path] | None] = ContextVar("finished", default=None)


def check_output(path: FilePath, *, inputs: Iterable[FilePath | None] = ()) -> None:
    """Refuse a path that cannot be written or is one of ``inputs``. Call it before long work."""
    if path == "-":
        return
    target = _resolve(path)
    for other in inputs:
        if other is not None and _is_same_file(target, other):
            raise InputError(os.fspath(path), "this file is also an input", "choose another name")
    if not _is_stream(target):
        draft, file = _open_draft(target, path)
        file.close()
        draft.unlink()


@contextmanager
def atomic_output(path: FilePath) -> Iterator[BinaryIO]:
    """A binary file that takes the place of ``path`` only once it is complete and on disk.

    ``-`` is standard output, and a name that ends in .gz, .bz2 or .xz is compressed.
    """
    try:
        with _destination(path) as file, _compressed(file, Path(path).suffix.lower()) as packed:
            yield packed
    except BrokenPipeError:
        raise
    except OSError as error:
        raise GraphspecError(
            os.fspath(path),
            f"writing failed ({error.strerror or error}), and any earlier file is unchanged",
            "free some space or choose another folder",
        ) from error


@contextmanager
def all_or_none() -> Iterator[Mapping[Path, Path]]:
    """Let the enclosed outputs replace their files together, once all of them are complete.

    Yields each complete draft so far, with the file that it will replace.
    """
    finished: dict[Path, Path] = {}
    token = _finished.set(finished)
    try:
        yield finished
        _replace_together(finished)
    finally:
        _finished.reset(token)
        for draft in finished:
            draft.unlink(missing_ok=True)


def _replace_together(finished: Mapping[Path, Path]) -> None:
    """Rename each draft. If one rename fails, those before it are undone."""
    earlier: dict[Path, Path] = {}
    replaced: list[Path] = []
    try:
        for draft, target in finished.items():
            if target.exists() and len(finished) > 1:
                earlier[target] = draft.with_suffix(".old")
                _keep(target, earlier[target])
        for draft, target in finished.items():
            draft.replace(target)
            replaced.append(target)
    except BaseException as error:
        # A copy that cannot be put back must outlive the cleaning up.
        for undone, copy in [(path, earlier.pop(path, None)) for path in replaced]:
            copy.replace(undone) if copy else undone.unlink()
        if not isinstance(error, OSError):
            raise
        text = f"cannot be replaced ({error.strerror or error}), so no output was changed"
        raise GraphspecError(str(target), text, "close any program that has it open") from error
    finally:
        for copy in earlier.values():
            copy.unlink(missing_ok=True)


def _keep(path: Path, copy: Path) -> None:
    try:
        copy.hardlink_to(path)
    except OSError:  # some file systems have no links
        shutil.copy2(path, copy)


@contextmanager
def _destination(path: FilePath) -> Iterator[BinaryIO]:
    if path == "-":
        sys.stdout.flush()
        yield sys.stdout.buffer
        sys.stdout.buffer.flush()
        return
    target = _resolve(path)
    if _is_stream(target):
        with target.open("wb") as stream:
            yield stream
        return
    draft, file = _open_draft(target, path)
    try:
        with file:
            if target.exists():
                shutil.copymode(target, draft)
            yield file
            file.flush()
            os.fsync(file.fileno())
        if (finished := _finished.get()) is None:
            draft.replace(target)
        else:
            finished[draft] = target
    except BaseException:
        draft.unlink(missing_ok=True)
        raise


@contextmanager
def _compressed(file: BinaryIO, suffix: str) -> Iterator[BinaryIO]:
    if suffix not in COMPRESSORS:
        yield file
        return
    module = import_module(COMPRESSORS[suffix])
    # Without a name or a time in the gzip header, the same data gives the same bytes.
    gzip = suffix == ".gz"
    with (
        module.GzipFile("", "wb", _GZIP_LEVEL, file, 0) if gzip else module.open(file, "wb") as out
    ):
        yield out


def _resolve(path: FilePath) -> Path:
    """Follow links, so that the file behind a link is replaced and the link stays."""
    given = Path(path).expanduser()
    try:
        if given.is_dir() or os.fspath(path).endswith(os.sep):
            raise InputError(os.fspath(path), "this is a folder", "name a file in it")
        return given if _is_stream(given) else Path(os.path.realpath(given))
    except OSError as error:
        raise _unwritable(path, error) from None


def _is_stream(target: Path) -> bool:
    """Pipes and devices are written in place: a rename would replace the device itself."""
    return target.exists() and not target.is_file()


def _is_same_file(target: Path, other: FilePath) -> bool:
    try:
        status = os.fstat(sys.stdin.fileno()) if other == "-" else Path(other).expanduser().stat()
        return target.is_file() and os.path.samestat(target.stat(), status)
    except OSError:
        return False


def _open_draft(target: Path, path: FilePath) -> tuple[Path, BinaryIO]:
    if target.exists() and not os.access(target, os.W_OK):
        raise InputError(os.fspath(path), "the file is read-only", "choose another name")
    draft = target.with_name(f".graphspec-{os.urandom(6).hex()}.part")
    try:
        return draft, draft.open("xb")
    except FileNotFoundError:
        raise InputError(os.fspath(path), "the folder does not exist", "create it first") from None
    except OSError as error:
        raise _unwritable(path, error) from None


def _unwritable(path: FilePath, error: OSError) -> InputError:
    return InputError(
        os.fspath(path), f"cannot be written ({error.strerror})", "choose another place"
    )
