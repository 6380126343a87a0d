"""File storage in an S3 bucket."""

import errno
from collections.abc import Iterator
from contextlib import contextmanager

from botocore import exceptions
from storages.backends.s3 import S3Storage


@contextmanager
def _reaching() -> Iterator[None]:
    """Report a bucket that is away as a failing disk is reported, so that a request is told to try again."""
    try:
        yield
    except (exceptions.ConnectionError, exceptions.HTTPClientError) as error:
        raise OSError(errno.EIO, "The bucket cannot be reached", str(error)) from error


class BucketStorage(S3Storage):
    _open = _reaching()(S3Storage._open)
    _save = _reaching()(S3Storage._save)

    @_reaching()
    def read(self, name: str) -> bytes:
        """Fetch a whole object in one request. Opening it takes three, and starts threads for a download in parts."""
        try:
            return self.bucket.Object(name).get()["Body"].read()
        except self.bucket.meta.client.exceptions.NoSuchKey as error:
            raise FileNotFoundError(name) from error
