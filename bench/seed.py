"""A throwaway installation of any size, for the benchmarks that need a database."""

import atexit
import os
import random
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from io import BytesIO
from itertools import cycle, islice

import httpx
from msgspec.structs import replace
from PIL import Image

from layermark.bootstrap import open_database
from layermark.paths import RESOURCES
from tests.services import free_port, wait_until

LAYERMARK = [sys.executable, "-m", "layermark"]
PAPER_DESIGNS = 2861
PAPER_ENTRIES = 97_652
TREES = 300
"""Far more than a process keeps in memory, so that a pass over the designs reads each tree, as with real ones."""


def open_installation():
    """Start Django on a new data folder, which is deleted at exit. Import models only after this."""
    os.environ["LAYERMARK_DATA"] = tempfile.mkdtemp(prefix="layermark-bench-")
    atexit.register(shutil.rmtree, os.environ["LAYERMARK_DATA"], ignore_errors=True)
    open_database()


def seed_project(designs=PAPER_DESIGNS, slug="bench", approved=0.7):
    """A project with the paper's number of entries a design, on the demo's layer trees, with a round for all
    submitted work. Returns it with its manager; its other people are annotator0 to 4 and reviewer0 to 1."""
    from django.db import transaction
    from django.db.models import OuterRef

    from annotator.models import Annotation, Collection, Design, DesignVersion, Event, Membership, Project, Tag, User
    from review.models import Round

    chance = random.Random(designs)
    samples = _samples(min(designs, TREES))
    with transaction.atomic():
        project = Project.objects.create(name=slug, slug=slug)

        def person(name, role):
            user = User.objects.get_or_create(username=name)[0]
            Membership.objects.create(project=project, user=user, role=role)
            return user

        manager = person("manager", "manager")
        authors = [person(f"annotator{n}", "annotator") for n in range(5)]
        reviewers = [person(f"reviewer{n}", "reviewer") for n in range(2)]
        collections = [Collection.objects.create(project=project, name=f"Batch {n}") for n in range(8)]
        for first in range(0, designs, 1000):
            numbers = range(first, min(designs, first + 1000))
            rows = Design.objects.bulk_create(
                Design(
                    project=project,
                    key=f"design-{n:05}",
                    folded_key=f"design-{n:05}",
                    name=f"Screen {n}",
                    library=samples[n % len(samples)][0],
                    collection=chance.choice(collections),
                )
                for n in numbers
            )
            annotations = []
            for n, design in zip(numbers, rows, strict=True):
                _library, fields, entries = samples[n % len(samples)]
                design.version = DesignVersion(design=design, number=1, **fields)
                state = "approved" if chance.random() < approved else chance.choice(["draft", "submitted", "returned"])
                annotation = Annotation(design=design, design_version=design.version, state=state)
                annotation.assignee, annotation.reviewer = chance.choice(authors), chance.choice(reviewers)
                size = PAPER_ENTRIES * (n + 1) // PAPER_DESIGNS - PAPER_ENTRIES * n // PAPER_DESIGNS
                annotation.set_entries(chance.sample(entries, min(size, len(entries))))
                annotations.append(annotation)
            DesignVersion.objects.bulk_create(design.version for design in rows)
            Annotation.objects.bulk_create(annotations)
            Tag.objects.bulk_create(Tag(design=design, name="domain", value=chance.choice("BC")) for design in rows)
            submitted = [annotation for annotation in annotations if annotation.state != "draft"]
            Round.objects.bulk_create(
                Round(
                    annotation=each,
                    number=1,
                    author=each.assignee,
                    reviewer=each.reviewer,
                    design_version=each.design_version,
                    entries=each.entries,
                    verdict="pending" if each.state == "submitted" else each.state,
                )
                for each in submitted
            )
            Event.objects.bulk_create(Event.about(each.assignee, "submitted", each) for each in submitted)
            decided = [each for each in submitted if each.state != "submitted"]
            Event.objects.bulk_create(Event.about(each.reviewer, each.state, each) for each in decided)
        project.designs.update(version=DesignVersion.objects.filter(design=OuterRef("pk")).values("pk"))
    return project, manager


def seed_pairs(project, count):
    """Give this many approved designs a settled blind pair, whose sides agree on all but one entry of each kind."""
    from annotator.design.entries import KINDS
    from annotator.models import Annotation
    from review.models import Pair

    firsts = list(Annotation.objects.filter(design__project=project, state="approved")[:count])
    seconds = Annotation.objects.bulk_create(
        Annotation(
            design_id=first.design_id,
            design_version_id=first.design_version_id,
            assignee_id=first.reviewer_id,
            entries=first.entries,
            state="settled",
            for_release=False,
        )
        for first in firsts
    )
    Pair.objects.bulk_create(
        Pair(
            design_id=first.design_id,
            first=first,
            second=second,
            settled_at=first.updated_at,
            counts={kind: [n := getattr(first, f"{kind}_count"), n, max(0, n - 1)] for kind in KINDS},
        )
        for first, second in zip(firsts, seconds, strict=True)
    )


def _samples(count):
    from annotator import blobs
    from annotator.design.bundle import open_bundle
    from annotator.design.layers import encode_layers

    found = []
    with open_bundle(RESOURCES / "fixtures/bundle") as bundle:
        for design in bundle:
            if len(design.entries) <= PAPER_ENTRIES // PAPER_DESIGNS:
                continue
            thumbnail = BytesIO()
            Image.open(BytesIO(design.image)).resize((128, 88)).save(thumbnail, "WEBP")
            fields = {
                "image": blobs.put(design.image),
                "thumbnail": blobs.put(thumbnail.getvalue()),
                "width": design.root.rect.width,
                "height": design.root.rect.height,
                "layer_count": len(design.tree.layers),
                "live_count": len(design.tree.boxes),
            }
            found.append((design.library.name, fields, design.entries, design.root))
    return [
        (library, {**fields, "layers": blobs.put(encode_layers(replace(root, name=f"Screen {n}")))}, entries)
        for n, (library, fields, entries, root) in enumerate(islice(cycle(found), count))
    ]


@contextmanager
def serving(user, command="web"):
    """The production server on this installation, and an HTTP client that is signed in to it as the user."""
    from django.conf import settings
    from django.test import Client

    from tests.processes import answers

    session = Client()
    session.force_login(user)
    port, csrf = free_port(), "b" * 32
    server = subprocess.Popen([*LAYERMARK, command, "--port", str(port)], stdout=subprocess.DEVNULL)
    try:
        url = f"http://127.0.0.1:{port}"
        wait_until(lambda: answers(url))
        cookies = {settings.SESSION_COOKIE_NAME: session.session.session_key, "csrftoken": csrf}
        with httpx.Client(base_url=url, cookies=cookies, headers={"X-CSRFToken": csrf}, timeout=600) as client:
            yield client
    finally:
        server.terminate()
        server.wait()


def median_ms(action, times=15):
    """After two runs that warm both server processes up."""
    spans = []
    for _ in range(times + 2):
        start = time.perf_counter()
        action()
        spans.append((time.perf_counter() - start) * 1000)
    return statistics.median(spans[2:])
