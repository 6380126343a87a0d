"""Many small contents in one stored file, since writing a file takes far longer than writing its bytes.

A content's address is `digest:start:length`, or the digest alone if it has a file to itself. A file is kept while any
address in it is, so store together only what is erased together."""

from collections.abc import Iterable, Iterator
from itertools import groupby

from annotator import blobs

FILE_BYTES = 256 * 1024
"""The most that contents take together. A bucket sends the whole file for each, and sends this much as fast as less."""
LONGEST_ADDRESS = 80


def store(contents: Iterable[bytes], put: blobs.Put) -> Iterator[str]:
    """Store the contents, and yield their addresses in the same order."""
    group: list[bytes] = []
    size = 0
    for content in contents:
        if size + len(content) > FILE_BYTES:
            yield from _store_group(group, put)
            group, size = [], 0
        group.append(content)
        size += len(content)
    yield from _store_group(group, put)


def _store_group(group: list[bytes], put: blobs.Put) -> Iterator[str]:
    digest, start = put(b"".join(group)) if group else "", 0
    for content in group:
        yield f"{digest}:{start}:{len(content)}" if len(group) > 1 else digest
        start += len(content)


def digest_of(address: str) -> str:
    return address.partition(":")[0]


def read(address: str) -> bytes:
    (content,) = read_each([address])
    return content


def read_each(addresses: Iterable[str]) -> Iterator[bytes]:
    """Yield the content at each address, and none for a blank one. Neighbours in one file share its reading."""
    for digest, neighbours in groupby(addresses, digest_of):
        whole = blobs.read(digest) if digest else b""
        for address in neighbours:
            start, length = map(int, address.split(":")[1:] or (0, len(whole)))
            yield whole[start : start + length]
