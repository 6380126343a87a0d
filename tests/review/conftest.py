import pytest

from review.actions.agreement import double_annotate
from review.models import Pair
from tests.review.steps import submit
from tests.samples import ENTRIES


@pytest.fixture
def draft(cast, make_annotation):
    return make_annotation(entries=ENTRIES, assignee=cast.annotator)


@pytest.fixture
def waiting(draft):
    """The first round of `draft`, which nobody has opened."""
    return submit(draft)


@pytest.fixture
def pair(cast, project, make_annotation):
    """Nobody has begun either side."""
    design = make_annotation("twice").design
    double_annotate(cast.manager, project, project.designs.filter(pk=design.pk), 1, cast.annotator, cast.annotator2)
    return Pair.objects.get(design=design)
