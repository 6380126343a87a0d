"""Content-addressed storage: each file is named by the SHA-256 of its content and never changes."""

import hashlib
import os
import shutil
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, nullcontext, suppress
from datetime import datetime
from functools import cache
from io import BytesIO
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO, Any, TypeVar

from django.core.files import File
from django.core.files.storage import default_storage

from annotator.base import limits

WRITERS = 16
"""The number of threads that write blobs. Writes mostly wait for the disk or network, so they overlap well."""
WAITING_BYTES = 16 * limits.MIB

Put = Callable[[bytes], str]
T = TypeVar("T")


def storage_name(digest: str) -> str:
    return f"{digest[:2]}/{digest}"


def put(content: bytes | IO[bytes] | File) -> str:
    """Store bytes or a seekable file and return the digest. Call it just before the transaction that refers to it."""
    file = File(BytesIO(content) if isinstance(content, bytes) else content)
    checksum = hashlib.sha256()
    for chunk in file.chunks():
        checksum.update(chunk)
    _store(checksum.hexdigest(), file)
    return checksum.hexdigest()


@contextmanager
def storing() -> Iterator[Put]:
    """Yield a `put` function that writes many files at once. Every file is stored by the time the block ends.

    The caller waits while they are written. If it went on computing, each writer would wait for the interpreter."""
    waiting: dict[str, File] = {}
    size = 0

    def write() -> None:
        nonlocal size
        list(in_parallel(lambda digest: _store(digest, waiting[digest]), waiting))
        waiting.clear()
        size = 0

    def put_soon(content: bytes) -> str:
        nonlocal size
        waiting[digest := hashlib.sha256(content).hexdigest()] = File(BytesIO(content))
        if (size := size + len(content)) > WAITING_BYTES:
            write()
        return digest

    yield put_soon
    write()


@cache
def _writers(_pid: int) -> ThreadPoolExecutor:
    """Return this process's pool of writer threads. It is long-lived, because each new thread creates an S3 client."""
    return ThreadPoolExecutor(WRITERS)


def in_parallel(work: Callable[[str], T], names: Iterable[str]) -> Iterator[T]:
    """Do some storage work for each name on the writer threads, and yield the results in order."""
    waiting = iter(names)
    while batch := list(islice(waiting, 1000)):
        yield from _writers(os.getpid()).map(work, batch)


def _store(digest: str, file: File) -> None:
    """Write a file, or renew the date of an equal one. The sweep leaves a recent file to the work that wrote it."""
    renew = getattr(default_storage, "renew", None)  # In a bucket, only writing an object again renews its date.
    if not (renew and renew(storage_name(digest))):
        default_storage.save(storage_name(digest), file)


def delete_if_written(name: str, when: Callable[[datetime], bool]) -> bool:
    """Delete a stored file if the time of its last writing meets a condition. Return whether the file is gone."""
    with suppress(FileNotFoundError), getattr(default_storage, "locked", nullcontext)(name):
        if default_storage.exists(name):
            if not when(default_storage.get_modified_time(name)):
                return False
            default_storage.delete(name)
    return True


def delete(digest: str) -> None:
    """Delete a blob. Equal content shares one blob, so call this only for content that was made unique."""
    default_storage.delete(storage_name(digest))


def open_blob(digest: str) -> Any:
    return default_storage.open(storage_name(digest))


def read(digest: str) -> bytes:
    if hasattr(default_storage, "read"):
        return default_storage.read(storage_name(digest))
    with open_blob(digest) as file:
        return file.read()


@contextmanager
def local_path(digest: str) -> Iterator[Path]:
    """Yield a local path from which the blob can be read. With remote storage it is a temporary copy."""
    try:
        path = Path(default_storage.path(storage_name(digest)))
    except NotImplementedError:
        path = None
    if path:
        yield path
        return
    with TemporaryDirectory() as folder, open_blob(digest) as source:
        with Path(folder, digest).open("wb") as copy:
            shutil.copyfileobj(source, copy)
        yield Path(folder, digest)
