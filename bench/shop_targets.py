"""The entries that bench/annotate.py has to reach on the desktop shop page of Figma's Simple Design System.

They are model-labelled, from the picture alone and before any suggestion was seen. Boxes are left, top, right and
bottom in a picture 1005 pixels wide. `TEXT` stands for the first text inside the box.
"""

PICTURE_WIDTH = 1005
TEXT = object()

CARDS = [(left, top, left + 220, top + 292) for top in (183, 494) for left in (281, 520, 759)]
TAGS = [(40, 151, 115, 179), (118, 151, 190, 179), (40, 181, 123, 209)]
SORTS = [(673, 113, 789, 141), (794, 113, 918, 141), (924, 113, 979, 141)]

COMPONENTS = [
    ((345, 28, 809, 56), "Menu", {"mode": "horizontal"}),
    ((829, 28, 899, 56), "Button", {"children": TEXT}),
    ((908, 28, 979, 56), "Button", {"children": TEXT, "type": "primary"}),
    *((box, "Tag", {"children": TEXT, "closable": True}) for box in TAGS),
    *(((40, top, 215, top + 39), "Checkbox", {"checked": True}) for top in (228, 275, 322)),
    ((40, 404, 215, 419), "Slider", {"range": True}),
    *(
        ((40, top, 215, top + 20), "Checkbox", {"children": TEXT, "checked": True})
        for top in (463, 491, 520, 587, 615, 644)
    ),
    ((281, 109, 383, 144), "Input", {"placeholder": TEXT}),
    ((603, 113, 667, 141), "Tag.CheckableTag", {"children": TEXT, "checked": True}),
    *((box, "Tag.CheckableTag", {"children": TEXT, "checked": False}) for box in SORTS),
    *((box, "Card", {}) for box in CARDS),
]

HEADER, TOOLBAR, SLIDER_LABELS = (0, 0, 1005, 83), (281, 109, 979, 144), (40, 379, 215, 399)
GROUPS = [
    *(HEADER, (829, 28, 979, 56), (0, 83, 1005, 812)),
    # The filters
    *((26, 109, 228, 677), (40, 123, 215, 209), (40, 151, 215, 209), (40, 228, 215, 361)),
    *((40, 379, 215, 419), SLIDER_LABELS),
    *((40, 434, 215, 540), (40, 463, 215, 540), (40, 558, 215, 664), (40, 587, 215, 664)),
    # The results
    *((281, 109, 979, 786), TOOLBAR, (603, 113, 979, 141), (281, 183, 979, 786)),
    *((left + 13, bottom - 58, right - 13, bottom - 13) for left, _top, right, bottom in CARDS),
    # The footer
    *((0, 812, 1005, 1204), (26, 838, 247, 909), (26, 887, 148, 909), (259, 838, 945, 1070)),
    *((left, 838, left + 220, 1070) for left in (259, 492, 725)),
]
ALIGNMENTS = [(box, "row", "space-between") for box in (HEADER, TOOLBAR, SLIDER_LABELS)]
