"""File storage in an S3 bucket."""

import errno
from collections.abc import Iterator
from contextlib import contextmanager
from http import HTTPStatus

from botocore import exceptions
from s3transfer.exceptions import RetriesExceededError
from storages.backends.s3 import S3File, S3Storage

BROKEN = (exceptions.ConnectionError, exceptions.HTTPClientError, exceptions.IncompleteReadError, RetriesExceededError)


@contextmanager
def _reaching() -> Iterator[None]:
    """Report a bucket that is away or failing as a failing disk is reported, so that a request is told to try again."""
    try:
        yield
    except BROKEN as error:
        raise _unavailable(error) from error
    except exceptions.ClientError as error:
        if error.response["ResponseMetadata"]["HTTPStatusCode"] < HTTPStatus.INTERNAL_SERVER_ERROR:
            raise
        raise _unavailable(error) from error


def _unavailable(error: Exception) -> OSError:
    return OSError(errno.EIO, "The bucket is unavailable", str(error))


class BucketStorage(S3Storage):
    _save = _reaching()(S3Storage._save)
    delete = _reaching()(S3Storage.delete)
    exists = _reaching()(S3Storage.exists)
    listdir = _reaching()(S3Storage.listdir)
    get_modified_time = _reaching()(S3Storage.get_modified_time)

    @_reaching()
    def _open(self, name: str, mode: str = "rb") -> S3File:
        file = super()._open(name, mode)
        file.seek(0)  # This downloads it, which would otherwise happen, and could fail, at the first read.
        return file

    @_reaching()
    def read(self, name: str) -> bytes:
        """Fetch a whole object in one request. Opening it takes three, and starts threads for a download in parts."""
        try:
            return self.bucket.Object(name).get()["Body"].read()
        except self.bucket.meta.client.exceptions.NoSuchKey as error:
            raise FileNotFoundError(name) from error
