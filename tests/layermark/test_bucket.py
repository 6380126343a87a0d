"""A bucket behaves as a folder does, also when it fails."""

from contextlib import contextmanager

import pytest
from botocore.exceptions import ClientError
from django.core.files.base import ContentFile
from django.urls import reverse

from annotator import blobs
from layermark.bucket import BucketStorage
from tests import samples
from tests.exports import serving
from tests.services import S3, S3_KEYS, free_port

USES = {
    "read": lambda storage: storage.read("here"),
    "open": lambda storage: storage.open("here"),
    "save": lambda storage: storage.save("here", ContentFile(b"a design")),
    "delete": lambda storage: storage.delete("here"),
    "exists": lambda storage: storage.exists("here"),
    "list": lambda storage: storage.listdir(""),
    "date": lambda storage: storage.get_modified_time("here"),
}


@pytest.fixture(autouse=True)
def keys(monkeypatch):
    for name, value in (S3_KEYS | {"aws_max_attempts": "1", "aws_ec2_metadata_disabled": "true"}).items():
        monkeypatch.setenv(name.upper(), value)


def bucket_at(url):
    return BucketStorage(bucket_name="layermark", endpoint_url=url, region_name="us-east-1")


@contextmanager
def answering(status, length=0):
    """A bucket that gives every request this status, and announces a body that never comes."""
    with serving(lambda request: (status, b"", {"Content-Length": length})) as store:
        yield bucket_at(store.url)


@pytest.mark.slow
def test_a_bucket_gives_a_file_back_and_lacks_one_as_a_folder_does():
    with S3() as store:
        storage = bucket_at(store.url)
        storage.bucket.create()
        name = storage.save("here", ContentFile(b"a design"))
        with storage.open(name) as file:
            assert file.read() == storage.read(name) == b"a design"
        for use in (storage.read, storage.open):
            with pytest.raises(FileNotFoundError):
                use("elsewhere")


@pytest.mark.parametrize("use", USES)
def test_a_bucket_that_is_away_or_failing_is_unavailable(use):
    with answering(503) as failing:
        for storage in (failing, bucket_at(f"http://127.0.0.1:{free_port()}")):
            with pytest.raises(OSError, match="bucket is unavailable"):
                USES[use](storage)


@pytest.mark.parametrize("use", ["read", "open"])
def test_a_download_that_breaks_off_is_unavailable(use):
    with answering(200, length=100) as storage, pytest.raises(OSError, match="bucket is unavailable"):
        USES[use](storage)


def test_wrong_keys_are_not_taken_for_a_passing_fault():
    with answering(403) as storage, pytest.raises(ClientError, match="403"):
        storage.read("here")


def test_a_request_that_needs_a_failing_bucket_is_told_to_try_again(cast, make_annotation, api_for, monkeypatch):
    uncached = make_annotation(root=samples.LAYERS | {"name": "Read by no other test"})
    url = reverse("api-layers", args=[uncached.design_version_id])

    with answering(503) as storage:
        monkeypatch.setattr(blobs, "default_storage", storage)
        response = api_for(cast.manager).get(url)

    assert (response.status_code, response.json()["error"]["code"]) == (503, "unavailable")
