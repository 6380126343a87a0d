"""The dashboard and the inbox at the paper's size and beyond: their queries, and their time on the real server."""

import click

from bench.seed import PAPER_DESIGNS, median_ms, open_installation, seed_project, serving


@click.command()
@click.option("--designs", "sizes", multiple=True, default=[300, PAPER_DESIGNS], help="Repeat it to compare sizes.")
def main(sizes):
    """For ten times the paper's size: --designs 2861 --designs 28610."""
    open_installation()
    from django.db import connection
    from django.test import Client
    from django.test.utils import CaptureQueriesContext

    from annotator.models import Project, User

    counts = {}
    for size in sizes:
        Project.objects.update(deleted_at="2000-01-01T00:00Z")  # The inbox spans all of a person's projects.
        project, manager = seed_project(size, slug=f"bench-{size}")
        author = User.objects.get(username="annotator0")
        for name, user, url in (("dashboard", manager, f"/projects/{project.slug}/dashboard/"), ("inbox", author, "/")):
            client = Client(headers={"host": "localhost"})
            client.force_login(user)
            with CaptureQueriesContext(connection) as queries:
                assert client.get(url).status_code == 200
            counts.setdefault(name, set()).add(len(queries))
            with serving(user) as http:
                spent = median_ms(lambda http=http, url=url: http.get(url).raise_for_status(), times=5)
            print(f"{name:<10}{size:>7,} designs{len(queries):>4} queries{spent:>8.0f} ms")
    for name, found in counts.items():
        print(f"Target, the same queries for the {name} at every size: {'met' if len(found) == 1 else 'MISSED'}")


if __name__ == "__main__":
    main()
