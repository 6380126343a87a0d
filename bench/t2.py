"""T2 against parsing the same JSON: python -m bench.t2 [--designs 421]"""

import argparse
import json
import os
import random
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from layermark.paths import RESOURCES

TARGET = 10
REPEATS = 5


def write_inputs(folder, count):
    """The demo's designs over and over, each with its strong or its weak answer."""
    fixtures, chance = RESOURCES / "fixtures", random.Random(0)
    manifest = json.loads((fixtures / "bundle/manifest.json").read_bytes())
    samples = [
        (listing, answer)
        for listing in manifest["designs"]
        for answer in sorted(fixtures.glob(f"outputs/*-t2/{listing['id']}.json"))
    ]
    (folder / "outputs").mkdir()
    listings = []
    for number in range(count):
        listing, answer = chance.choice(samples)
        design = folder / f"bundle/designs/{number}"
        design.mkdir(parents=True)
        for name in ("layers.json", "reference.json"):
            (design / name).write_bytes((fixtures / "bundle/designs" / listing["id"] / name).read_bytes())
        (folder / f"outputs/{number}.json").write_bytes(answer.read_bytes())
        listings.append({"id": str(number), "library": listing["library"]})
    manifest = {"format": "layermark-bundle", "version": 1, "designs": listings}
    (folder / "bundle/manifest.json").write_text(json.dumps(manifest))


def parse_seconds(folder):
    paths = list(folder.rglob("*.json"))
    start = time.process_time()
    for path in paths:
        try:
            json.loads(path.read_bytes())
        except ValueError:
            continue  # Some weak answers are broken on purpose.
    return time.process_time() - start


def score(folder, *python_options):
    """The whole command, start-up included. Returns its CPU seconds and its standard error."""
    command = [sys.executable, *python_options, "-m", "layermark", "score", "bundle", "outputs", "--task=t2", "--json"]
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    environment = os.environ | {"PYTHONPATH": str(RESOURCES)}
    done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True, check=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime, done.stderr


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--designs", type=int, default=421)
    count = parser.parse_args().designs
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        write_inputs(folder, count)
        parsing = min(parse_seconds(folder) for _ in range(REPEATS))
        scoring = min(score(folder)[0] for _ in range(REPEATS))
        imported = {line.split("|")[-1].strip() for line in score(folder, "-X", "importtime")[1].splitlines()}
    print(f"{count} designs; CPU time, best of {REPEATS}")
    print(f"json.loads of the same files  {parsing:.2f} s")
    print(f"layermark score --task t2     {scoring:.2f} s")
    print(f"ratio                         {scoring / parsing:.1f} (target: at most {TARGET})")
    print(f"heavy imports                 {sorted(imported & {'django', 'torch', 'scipy', 'numpy'}) or 'none'}")


if __name__ == "__main__":
    main()
