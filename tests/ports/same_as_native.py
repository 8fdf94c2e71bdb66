#!/usr/bin/python3
"""Scores a port on the game corpus, and compares its outputs with those of the native command.

    same_as_native.py build/meshkiln 'npx meshkiln convert {in} -o {out}'

Each output must have the same bytes, or differ only in the last bits of floats, as it may with
another maths library. The port's command runs in the current folder.
"""

import argparse
import json
import shlex
import struct
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

SCORE = Path(__file__).resolve().parents[3] / "shared" / "tools" / "score"
SUITES = SCORE.parents[1] / "expected"
FLOAT = 5126
WIDTHS = {"SCALAR": 1, "VEC2": 2, "VEC3": 3, "VEC4": 4, "MAT2": 4, "MAT3": 9, "MAT4": 16}
# Eight units in the last place of an array's largest number. A small component of a vector carries
# the rounding of the large ones.
TOLERANCE = 8 * 2.0**-23


def are_close(a, b):
    a, b = np.asarray(a, float), np.asarray(b, float)
    return a.shape == b.shape and bool(np.all(abs(a - b) <= TOLERANCE * abs(a).max(initial=0)))


def json_difference(a, b, place=""):
    """The JSON pointer of the first real difference, or None."""
    if a == b:
        return None
    if isinstance(a, dict) and isinstance(b, dict) and a.keys() == b.keys():
        keys = a.keys()
    elif isinstance(a, list) and isinstance(b, list) and len(a) == len(b):
        if {type(item) for item in a + b} in ({float}, {float, int}):
            return None if are_close(a, b) else place
        keys = range(len(a))
    else:
        is_float = {type(a), type(b)} in ({float}, {float, int})
        return None if is_float and are_close(a, b) else place
    return next(filter(None, (json_difference(a[k], b[k], f"{place}/{k}") for k in keys)), None)


def split_glb(data):
    (size,) = struct.unpack_from("<I", data, 12)
    return json.loads(data[20:20 + size]), bytearray(data[28 + size:])


def float_arrays(document, chunk):
    """Yields each float accessor's number, and its values as a view of the chunk."""
    for number, accessor in enumerate(document.get("accessors", [])):
        if accessor["componentType"] != FLOAT:
            continue
        width, sparse = WIDTHS[accessor["type"]], accessor.get("sparse")
        parts = [(accessor, accessor["count"])] if "bufferView" in accessor else []
        for part, count in parts + ([(sparse["values"], sparse["count"])] if sparse else []):
            view = document["bufferViews"][part["bufferView"]]
            start = view.get("byteOffset", 0) + part.get("byteOffset", 0)
            strides = (view.get("byteStride", 4 * width), 4)
            yield number, np.ndarray((count, width), "<f4", chunk, start, strides)


def difference(native, port):
    """How two GLB files differ beyond the last bits of floats, or None."""
    (document, chunk), (other_document, other_chunk) = split_glb(native), split_glb(port)
    if (place := json_difference(document, other_document)) is not None:
        return f"the JSON differs at {place or '/'}"
    if len(chunk) != len(other_chunk):
        return "the binary chunks differ in size"
    for (number, a), (_, b) in zip(float_arrays(document, chunk),
                                   float_arrays(document, other_chunk)):
        if not are_close(a, b):
            return f"accessor {number} differs by up to {abs(a - b).max():.3g}"
        b[:] = a
    return None if chunk == other_chunk else "bytes that are not floats differ"


def convert_natively(meshkiln, name, case, output):
    inputs = [SUITES.parent / path for path in [name, *case.get("with", [])]]
    subprocess.run([meshkiln, "convert", *inputs, "-o", output], check=True, capture_output=True)
    return output.read_bytes()


def main():
    parser = argparse.ArgumentParser(description=__doc__,
                                     formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("native", type=Path, help="the native meshkiln")
    parser.add_argument("command", help="the port's command line, with {in} and {out}")
    parser.add_argument("--suite", action="append", help="another suite than game; may be repeated")
    args = parser.parse_args()
    if not SCORE.exists():
        print("Skipped the comparison with the native command: there is no ../shared.")
        return 0

    suites = args.suite or ["game"]
    cases = {name: case for suite in suites
             for name, case in json.loads((SUITES / f"{suite}.json").read_text()).items()}
    same = close = different = 0
    with tempfile.TemporaryDirectory() as scratch:
        print("score", shlex.join(suites), end=": ", flush=True)
        score = subprocess.run([SCORE, "--command", args.command, "--keep", scratch, *suites])
        for name, case in cases.items():
            output = Path(scratch, name.replace("/", "__") + ".glb")
            if not output.exists():
                continue  # the score has judged the refusal
            native = convert_natively(args.native.resolve(), name, case, Path(scratch, "a.glb"))
            if native == output.read_bytes():
                same += 1
            elif found := difference(native, output.read_bytes()):
                different += 1
                print(f"{name}: {found}")
            else:
                close += 1
    print(f"{same} outputs have the native bytes, {close} differ in the last bits of floats, "
          f"{different} differ more")
    return 1 if score.returncode or different or not same + close else 0


if __name__ == "__main__":
    sys.exit(main())
