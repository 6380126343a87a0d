import random
from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from annotator.design.geometry import EMPTY, Rect, bounds
from annotator.design.layers import Layer, Style
from annotator.design.members import LayerTree
from tests import sketches

HALVES = st.integers(0, 160).map(lambda number: number / 2)
RECTS = st.builds(Rect, HALVES.map(lambda x: x - 10), HALVES.map(lambda y: y - 10), HALVES, HALVES)


def layers(children):
    return st.builds(
        Layer,
        id=st.just(""),
        type=st.sampled_from(["frame", "group", "text", "shape"]),
        rect=RECTS,
        visible=st.sampled_from([True, True, True, False]),
        clips=st.booleans(),
        style=st.sampled_from([Style(), Style(fill="red"), Style(shadow="0 0 1px red"), Style(opacity=0)]),
        children=children,
    )


def layer(layer_id, *box, type="shape", **fields):
    return Layer(id=layer_id, type=type, rect=Rect(*box), **fields)


def tree_of(*children):
    return LayerTree(layer("root", 0, 0, 100, 100, type="frame", style=Style(fill="white"), children=list(children)))


def members_by_the_rules(tree, rect):
    """The rules as written, layer by layer, in exact fractions."""
    found = set()
    for one in list(tree.root.walk())[1:]:
        above = list(tree.ancestors(one.id))
        box = one.rect.cut(tree.root.rect)
        for ancestor in above:
            box = box.cut(ancestor.rect) if ancestor.clips else box
        live = box.area > 0 and all(other.visible and other.style.opacity for other in [one, *above])
        paints = one.type in ("text", "shape") or one.style.fill or one.style.shadow
        if live and paints and Fraction(box.cut(rect.grown(0.5)).area) >= Fraction(9, 10) * Fraction(box.area):
            found.add(one.id)
    return found


@settings(max_examples=150, derandomize=True, deadline=None)
@given(st.lists(layers(st.lists(layers(st.lists(layers(st.builds(list)), max_size=2)), max_size=2)), max_size=3), RECTS)
def test_members_are_those_that_the_rules_give_layer_by_layer(children, rect):
    for number, one in enumerate(below for child in children for below in child.walk()):
        one.id = str(number)
    tree = tree_of(*children)

    for region in (rect, tree.root.rect, *tree.boxes.values()):
        assert tree.members_in(region) == members_by_the_rules(tree, region)
    assert tree.members_under(["root"]) == members_by_the_rules(tree, tree.root.rect)


@pytest.mark.parametrize(("width", "members"), [(62.5, {"bar"}), (62.49, set())])
def test_exactly_ninety_percent_with_half_a_pixel_of_slack_is_inside(width, members):
    assert tree_of(layer("bar", 0.1, 0, 70, 0.3)).members_in(Rect(0.1, 0, width, 10)) == members


def test_a_flat_wrapper_that_does_not_clip_leaves_its_children_live():
    tree = tree_of(layer("wrapper", 0, 0, 0, 0, type="group", children=[layer("dot", 5, 5, 4, 4)]))

    assert tree.members_under(["wrapper"]) == tree.members_under(["dot"]) == {"dot"}


def test_an_unknown_id_stays_and_a_hidden_one_goes():
    assert tree_of(layer("ghost", 0, 0, 5, 5, visible=False)).members_under(["ghost", "9:99"]) == {"9:99"}


@settings(derandomize=True, deadline=None)
@given(RECTS, RECTS)
def test_iou_is_symmetric_and_bounds_hold_both(first, second):
    assert 0 <= first.iou(second) == second.iou(first) <= 1
    assert bounds([first, second]).contains(first)
    assert bounds([first, second]).contains(second)


def test_iou_of_known_rects():
    assert Rect(0, 0, 10, 10).iou(Rect(0, 0, 7, 10)) == 0.7
    assert EMPTY.iou(EMPTY) == 0
    assert bounds([]) == EMPTY


def test_a_region_in_a_crowded_row_holds_only_its_own_layers():
    cells = [sketches.shape((10 * x, 10 * y, 8, 8), id=f"{x},{y}") for x in range(500) for y in range(3)]
    tree = sketches.page(*cells, width=5000)
    assert tree.members_in(Rect(70, 10, 18, 8)) == {"7,1", "8,1"}


def test_members_in_a_pile_follow_the_same_rules():
    chance = random.Random(0)
    boxes = [(chance.randint(0, 20), chance.randint(0, 20), *chance.choices(range(50, 80), k=2)) for _ in range(1100)]
    tree = tree_of(*(layer(str(number), *box) for number, box in enumerate(boxes)))
    for box in boxes[:4]:
        assert tree.members_in(Rect(*box)) == members_by_the_rules(tree, Rect(*box)) != set()
