"""Stored files, each named by the SHA-256 of its content and never changed."""

import hashlib
import os
import shutil
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO, Any

from django.core.files import File
from django.core.files.storage import default_storage

WRITERS = 16
"""A write mostly waits for the disk or the network, and writes that wait together share the wait."""

Put = Callable[[bytes], str]


def storage_name(digest: str) -> str:
    return f"{digest[:2]}/{digest}"


def put(content: bytes | IO[bytes] | File) -> str:
    """Store bytes or a seekable file, and return the digest. Call it before the transaction that refers to it."""
    file = File(BytesIO(content) if isinstance(content, bytes) else content)
    checksum = hashlib.sha256()
    for chunk in file.chunks():
        checksum.update(chunk)
    _store(checksum.hexdigest(), file)
    return checksum.hexdigest()


@contextmanager
def storing() -> Iterator[Put]:
    """Gives a `put` that returns while its file is still being written. All are stored when the block ends."""
    writes: deque[Future[None]] = deque()

    def put_soon(content: bytes) -> str:
        digest = hashlib.sha256(content).hexdigest()
        writes.append(_writers(os.getpid()).submit(_store, digest, File(BytesIO(content))))
        if len(writes) > WRITERS:
            writes.popleft().result()
        return digest

    yield put_soon
    for write in writes:
        write.result()


@cache
def _writers(_pid: int) -> ThreadPoolExecutor:
    """They last as long as the process, since each new thread makes its own client for S3."""
    return ThreadPoolExecutor(WRITERS)


def _store(digest: str, file: File) -> None:
    if not default_storage.exists(storage_name(digest)):
        default_storage.save(storage_name(digest), file)


def delete(digest: str) -> None:
    """Only for a blob whose content was made its own, since equal content is shared."""
    default_storage.delete(storage_name(digest))


def open_blob(digest: str) -> Any:
    return default_storage.open(storage_name(digest))


def read(digest: str) -> bytes:
    with open_blob(digest) as file:
        return file.read()


@contextmanager
def local_path(digest: str) -> Iterator[Path]:
    """The blob as a file on this machine, for reading; a temporary copy if the storage is remote."""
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
