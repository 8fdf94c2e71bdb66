"""Converts cut-short and damaged copies of other people's files: damage.py MESHKILN CORPUS.

Each must convert, or be refused with a message and no output. The damage is the same on each run.
"""

import os
import random
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

EXTENSIONS = ("fbx", "dae", "obj", "glb", "gltf", "md5mesh", "md5anim", "yml")
COPIES_OF_EACH = 80
LARGEST_FILE = 400_000
NUMBERS = (b"0", b"-1", b"4294967295", b"1e39", b"65536", b"nan")


def damaged(content, chance):
    data = bytearray(content)
    way = chance.randrange(4)
    if way == 0:
        return data[:chance.randrange(len(data))]
    for _ in range(chance.choice((1, 3, 20))):
        at = chance.randrange(len(data))
        if way == 1:
            data[at] = chance.randrange(256)
        elif way == 2:
            data[at:at + 4] = chance.choice((b"\xff\xff\xff\x7f", bytes(4), b" "))
        elif data[at:at + 1].isdigit():
            data[at:at + 1] = chance.choice(NUMBERS)
    return data


def outcome(meshkiln, path, number):
    with tempfile.TemporaryDirectory() as name:
        copy, output = Path(name, path.name), Path(name, "converted.glb")
        copy.write_bytes(damaged(path.read_bytes(), random.Random(number)))
        result = subprocess.run([meshkiln, "convert", copy, "-o", output], capture_output=True,
                                text=True, errors="replace", timeout=120)
        if result.returncode == 0 and output.exists():
            return "converted"
        # A sanitizer's status is 1 too, but its last line does not start with the file.
        last_line = result.stderr.rstrip("\n").rpartition("\n")[2]
        if result.returncode == 1 and last_line.startswith(name) and not output.exists():
            return "refused"
    return f"copy {number} of {path} ended with status {result.returncode}:\n{result.stderr}"


def main(meshkiln, corpus):
    paths = []
    for extension in EXTENSIONS:
        files = sorted(path for path in Path(corpus).rglob(f"*.{extension}")
                       if 100 < path.stat().st_size < LARGEST_FILE)
        paths += random.Random(extension).choices(files, k=COPIES_OF_EACH)
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        outcomes = list(pool.map(outcome, [meshkiln] * len(paths), paths, range(len(paths))))
    faults = [each for each in outcomes if each not in ("converted", "refused")]
    print(f"damage: {outcomes.count('converted')} copies converted, "
          f"{outcomes.count('refused')} refused, {len(faults)} neither")
    sys.exit("\n".join(faults) or 0)


if __name__ == "__main__":
    main(*sys.argv[1:])
