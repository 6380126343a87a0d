"""Saves under load, and recovery from faults: python -m bench.load [--sqlite]"""

import statistics
import time

import click

from tests.installation import FAULTS, Installation, wait_for_saves


def load(cluster):
    with Installation(cluster=cluster) as installation:
        installation.seed(annotators=50, released=40)
        installation.start("worker")
        installation.start_web()
        with installation.annotating(pause=1) as people:
            began = time.monotonic()
            installation.report(installation.submit())
            scoring = time.monotonic() - began
        spans = [1000 * seconds for person in people for seconds in person.seconds]
        later = [1000 * seconds for person in people for seconds in person.seconds[1:]]
        errors, lost = sum(len(person.errors) for person in people), sum(len(person.lost()) for person in people)
        print(
            f"{'cluster' if cluster else 'SQLite'}: 50 annotators, a save a second each, while 40 pages are scored: "
            f"{len(spans)} saves, median {statistics.median(spans):.0f} ms, "
            f"95% within {statistics.quantiles(spans, n=20)[-1]:.0f} ms, {errors} errors, {lost} lost "
            f"(targets: 50 ms, 250 ms, 0, 0); scoring took {scoring:.0f} s. "
            f"Without the first saves, which all come at once, 95% are within "
            f"{statistics.quantiles(later, n=20)[-1]:.0f} ms."
        )


def faults():
    with Installation(cluster=True) as cluster:
        del cluster.environment["LAYERMARK_LEASE_SECONDS"]
        cluster.seed(annotators=5, released=12)
        cluster.start("worker")
        cluster.start_web()
        cluster.report(cluster.submit())
        with cluster.annotating() as people:
            for name, fault in {"no fault": lambda cluster: None, **FAULTS}.items():
                run = cluster.submit()
                time.sleep(1)
                began = time.monotonic()
                fault(cluster)
                wait_for_saves(people, 1)
                saving = time.monotonic() - began
                scored = len(cluster.report(run)["designs"])
                lost = sum(len(person.lost()) for person in people)
                print(
                    f"{name}: all save again after {saving:.1f} s, {scored} of 12 pages are scored after "
                    f"{time.monotonic() - began:.1f} s, {lost} edits lost"
                )


@click.command(help=__doc__)
@click.option("--sqlite", is_flag=True, help="Time only the saves on SQLite.")
def main(sqlite):
    load(cluster=False)
    if not sqlite:
        load(cluster=True)
        faults()


if __name__ == "__main__":
    main()
