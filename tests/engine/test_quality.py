"""The eight code-quality ratios, on pages small enough to count by hand."""

import pytest

from tests.engine.pages import folder, html, react
from tests.engine.test_pages import TAILWIND_3, TAILWIND_4

pytestmark = pytest.mark.slow

CSS = """
.page { display: flex; width: 50%; gap: 8px; border: 1px solid; margin: 0 }
.item { height: 2rem }
.unused { width: 9px }
@media (max-width: 600px) { .item { color: red } }
@media (min-width: 80em) { .item { color: blue } }
"""
# Five elements. Lengths: 50%, 8px, 2rem twice, and 4px inline. `main` and `div` hold elements, and `main` is flex.
EXPECTED = {"rur": 3 / 5, "apr": 1 / 5, "fu": 1 / 2, "bc": 2 / 4, "str": 3 / 5, "avu": 0, "isr": 1 / 5, "ccr": 1 / 2}
BODY = """<main class="page"><p class="item">A</p><div class="item"><a href="#">B</a></div>
<span style="position: absolute; top: 4px">C</span><p hidden>D</p></main>"""
JSX = """<main className={s.page}><p className={s.item}>A</p><div className={s.item}><a href="#">B</a></div>
<span style={{position: 'absolute', top: 4}}>C</span><L.Pagination total={50} /></main>"""


@pytest.mark.parametrize(
    "page",
    [
        html(BODY, f"<style>{CSS}</style>"),
        folder(
            {"index.html": f'<link rel="stylesheet" href="a.css">{BODY}', "a.css": "@import 'b.css';", "b.css": CSS}
        ),
        react(JSX, css=CSS, before="import 'antd/dist/reset.css';"),
    ],
    ids=["style element", "linked sheets", "CSS Modules beside a library"],
)
def test_a_page_has_the_same_ratios_wherever_its_css_is(score, page):
    assert score(page).result.quality == pytest.approx(EXPECTED)


@pytest.mark.parametrize("tag", [TAILWIND_3, TAILWIND_4], ids=["v3", "v4"])
def test_what_tailwind_makes_counts_and_its_reset_does_not(score, tag):
    body = '<nav class="flex w-[120px] md:h-4 card"><small class="m-0 p-2 card">A</small><b class="note">B</b></nav>'
    # Lengths: 120px, 1rem and 0.5rem. Eight class tokens; `card` and `note` are custom.
    expected = {"rur": 2 / 3, "apr": 0, "fu": 1, "bc": 1 / 4, "str": 2 / 3, "avu": 1 / 8, "isr": 0, "ccr": 1 / 2}
    assert score(html(body, tag)).result.quality == pytest.approx(expected)


def test_a_ratio_with_nothing_to_divide_by_is_null(score):
    assert score(html("")).result.quality == dict.fromkeys(EXPECTED) | {"bc": 0}
