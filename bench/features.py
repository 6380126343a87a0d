"""Every feature through each interface that has it, on the production server with its workers.

python -m bench.features --designs 30 --designs 2861 --designs 28610

Seven designs in ten are approved, and the release holds those. A quick step that can be repeated shows a median; any
other is timed once. A job's time runs from the request until it is done. It prints a Markdown table.
"""

import os
import tempfile
import time
from collections import defaultdict
from concurrent.futures import ProcessPoolExecutor

import click

from bench import steps
from bench.seed import PAPER_DESIGNS, open_installation, seed_pairs, seed_project, serving
from bench.stopwatch import Stopwatch

COUNTED = {"Design list": f"{steps.P}/designs/", "Dashboard": f"{steps.P}/dashboard/", "Inbox": "/"}


def query_counts(manager):
    from django.db import connection
    from django.test import Client
    from django.test.utils import CaptureQueriesContext

    client = Client(headers={"host": "localhost"})
    client.force_login(manager)
    for feature, url in COUNTED.items():
        with CaptureQueriesContext(connection) as queries:
            assert client.get(url).status_code == 200
        yield feature, len(queries)


def measure(designs, with_start_up):
    open_installation()
    from annotator.actions.accounts import create_token

    project, manager = seed_project(designs)
    seed_pairs(project, designs // 10)
    os.environ["LAYERMARK_TOKEN"] = create_token(manager, "bench")[1]
    counts = dict(query_counts(manager))
    with tempfile.TemporaryDirectory() as scratch, serving(manager, "serve") as http:
        bench = Stopwatch(http, scratch)
        time.sleep(3)  # The workers start after the web server.
        if with_start_up:
            steps.starting(bench)
        for step in steps.STEPS:
            step(bench, project)
    return bench.figures, counts


@click.command(help=__doc__)
@click.option("--designs", "sizes", multiple=True, type=click.IntRange(30), default=[30, PAPER_DESIGNS])
def main(sizes):
    columns, counts = [], []
    for size in sizes:
        with ProcessPoolExecutor(1, max_tasks_per_child=1) as fresh:  # Django opens one installation in a process.
            figures, queries = fresh.submit(measure, size, size == sizes[0]).result()
        columns.append(figures)
        counts.append(queries)
    interfaces = defaultdict(list)
    for feature, interface in dict.fromkeys(row for column in columns for row in column):
        interfaces[feature].append(interface)
    print("| Feature | Through |", *(f"{size:,} designs |" for size in sizes))
    print("| --- | --- |" + " ---: |" * len(sizes))
    for feature, names in interfaces.items():
        cells = ([column.get((feature, name), "") for name in names] for column in columns)
        print(f"| {feature} | {' / '.join(names)} |", *(f"{' / '.join(filter(None, cell))} |" for cell in cells))
    fixed = all(queries == counts[0] for queries in counts)
    print(f"\nTarget, the same number of queries at every size: {'met' if fixed else 'MISSED'}", *counts)


if __name__ == "__main__":
    main()
