"""The design list beside Label Studio's task list, each showing 30 designs.

python -m bench.design_list [--designs 2861]

Label Studio's figure is the API call that fills its table; its page adds scripts and more calls. Our page is complete.
"""

import click

from bench import label_studio as ls
from bench.seed import PAPER_DESIGNS, median_ms, open_installation, seed_project, serving

REPORTED_MS = 58
TARGET = 2
TIMES = 41


def label_studio_ms(annotations):
    with ls.label_studio() as client:
        project = ls.make_project(client)
        results = [ls.regions(each.get_entries(), each.design_version) for each in annotations]
        ls.add_tasks(client, project, results)
        query = {"project": project, "page": 1, "page_size": 30}
        listed = client.get("/api/tasks/", params=query).json()
        assert (listed["total"], len(listed["tasks"])) == (len(results), 30)
        return median_ms(lambda: client.get("/api/tasks/", params=query), TIMES)


@click.command(help=__doc__)
@click.option("--designs", type=click.IntRange(30), default=PAPER_DESIGNS)
def main(designs):
    open_installation()
    from annotator.models import Annotation

    project, manager = seed_project(designs)
    page = f"/projects/{project.slug}/designs/"
    with serving(manager) as client:
        ours = {
            name: median_ms(lambda url=url: client.get(url).raise_for_status(), TIMES)
            for name, url in (("page", page), ("API", f"/api/v1{page}?page_size=30"))
        }
    if ls.ENVIRONMENT:
        theirs, source = label_studio_ms(Annotation.objects.select_related("design_version")), "measured now"
    else:
        print(ls.MISSING)
        theirs, source = REPORTED_MS, f"an earlier figure for {PAPER_DESIGNS} tasks"
    print(f"Label Studio: {theirs:.1f} ms ({source})")
    for name, spent in ours.items():
        print(f"Our {name}: {spent:.1f} ms, {theirs / spent:.1f}x as fast; the target is {TARGET}x")


if __name__ == "__main__":
    main()
