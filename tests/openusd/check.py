"""Checks reading and writing USD against OpenUSD: check.py MESHKILN SHARED.

It needs a Python that has OpenUSD, with usdchecker beside it.
"""

import contextlib
import json
import multiprocessing
import os
import shutil
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

from pxr import Sdf, Tf, Usd

from random_stages import write_stage

MESHKILN, SHARED = (Path(argument).resolve() for argument in sys.argv[1:3])
USDCHECKER = Path(sys.executable).with_name("usdchecker")
STAGE_COUNT = 500
MOST_WARNED = 0.08
PATIENCE = 10  # seconds
MODEL_SUFFIXES = (".fbx", ".dae", ".obj", ".gltf", ".glb", ".md5mesh")


def run(*command):
    return subprocess.run(command, capture_output=True, text=True)


def convert(source, target):
    result = run(MESHKILN, "convert", source, "-o", target)
    if result.returncode:
        sys.exit(result.stderr)
    return target


def score(suite, root, command):
    result = run(SHARED / "tools" / "score", "--root", root, "--command", command, suite)
    print(result.stdout + result.stderr, end="")
    return result.returncode == 0


def json_of(glb):
    data = glb.read_bytes()
    return json.loads(data[20:20 + int.from_bytes(data[12:16], "little")])


def materials_in(glb):
    return json_of(glb).get("materials")


def cube_sizes(glb):
    """By the path of each node."""
    gltf = json_of(glb)
    sizes = {}
    pending = [("", root) for scene in gltf.get("scenes", []) for root in scene.get("nodes", [])]
    while pending:
        parent, index = pending.pop()
        node = gltf["nodes"][index]
        path = f"{parent}/{node['name']}"
        positions = gltf["meshes"][node["mesh"]]["primitives"][0]["attributes"]["POSITION"]
        sizes[path] = 2 * gltf["accessors"][positions]["max"][0]
        pending += [(path, child) for child in node.get("children", [])]
    return sizes


def composed_sizes(root):
    """OpenUSD's cubes by their paths; or None for a stage with a cycle."""
    try:
        stage = Usd.Stage.Open(str(root))
    except Tf.ErrorException:
        return None  # OpenUSD fails one of its own assertions on a few of them.
    if any("cycle" in str(error).lower() for error in stage.GetCompositionErrors()):
        return None
    return {str(prim.GetPath()): prim.GetAttribute("size").Get()
            for prim in stage.Traverse(Usd.TraverseInstanceProxies())}


def silence():
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stderr.fileno())


def expected_sizes(roots):
    """OpenUSD never finishes a few stages, so it runs in a process that can be ended."""
    pending = list(reversed(roots))
    while pending:
        with multiprocessing.Pool(1, silence) as pool:
            with contextlib.suppress(multiprocessing.TimeoutError):
                while pending:
                    root = pending.pop()
                    yield root, pool.apply_async(composed_sizes, [root]).get(PATIENCE)


def composition_matches(work, specializes):
    """Random stages must compose to the same prims, with the same opinions winning.

    A few with specializes arcs may differ, but only with the warning that says so.
    """
    roots = [write_stage(work / str(seed), seed, specializes) for seed in range(STAGE_COUNT)]
    same = warned = silent = 0
    for root, expected in expected_sizes(roots):
        if expected is None:
            continue
        result = run(MESHKILN, "convert", root, "-o", work / "out.glb")
        actual = {"error": result.stderr} if result.returncode else cube_sizes(work / "out.glb")
        if actual == expected:
            same += 1
        elif specializes and "OpenUSD may compose differently" in result.stderr:
            warned += 1
        else:
            silent += 1
            print(f"stage {root.parent.name}:", sorted(actual.items() ^ expected.items())[:4])
    print(f"Composition with{'out' * (not specializes)} specializes: {same} are the same, "
          f"{warned} differ with a warning, {silent} failed")
    return not silent and same > STAGE_COUNT / 2 and warned <= MOST_WARNED * (same + warned)


def crates_equal_text(work):
    """The corpus's text layers, rewritten by OpenUSD as crates, must give the same scenes."""
    suite = SHARED / "expected" / "usd.json"
    names = json.loads(suite.read_text())
    shutil.copytree(SHARED / "corpus" / "usd", work / "corpus" / "usd")
    run("chmod", "-R", "u+w", work)
    materials = [materials_in(convert(work / name, work / "out.glb")) for name in names]
    for path in list(work.rglob("*.usda")):
        try:
            Sdf.Layer.OpenAsAnonymous(str(path)).Export(str(work / "layer.usdc"))
        except Tf.ErrorException:
            continue  # The corpus has layers that are invalid on purpose.
        (work / "layer.usdc").replace(path)
    different = [name for name, expected in zip(names, materials)
                 if materials_in(convert(work / name, work / "out.glb")) != expected]
    for name in different:
        print(f"{name}: has other materials as a crate")
    return score(suite, work, f"'{MESHKILN}' convert {{in}} -o {{out}}") and not different


def outputs_equal_glb(work):
    """usdchecker must accept each USDZ, and OpenUSD must see in it what our GLB has."""
    models = [path for folder in ("game", "md5", "rigs")
              for path in sorted((SHARED / "corpus" / folder).rglob("*"))
              if path.suffix.lower() in MODEL_SUFFIXES]
    names = []
    rejected = 0
    for number, model in enumerate(models):
        stem = work / f"{number}-{model.stem.replace('.', '_')}"
        for suffix in (".usdz", ".usda"):
            shutil.copy(convert(model, stem.with_suffix(".glb")), f"{stem}{suffix}.glb")
            names.append(convert(model, stem.with_suffix(suffix)).name)
        checked = run(USDCHECKER, "--arkit", stem.with_suffix(".usdz"))
        if checked.returncode:
            rejected += 1
            print(model, checked.stdout, checked.stderr)
    print(f"usdchecker: {len(models) - rejected} passed, {rejected} failed")
    suite = work / "suite.json"
    left_out = run(sys.executable, SHARED / "tools" / "usd_expected.py", suite, work, *names).stdout
    print(left_out, end="")
    return score(suite, work, "sh -c 'cp \"$0.glb\" \"$1\"' {in} {out}") and not rejected


def main():
    results = []
    for check in (partial(composition_matches, specializes=False),
                  partial(composition_matches, specializes=True),
                  crates_equal_text, outputs_equal_glb):
        with tempfile.TemporaryDirectory() as folder:
            results.append(check(Path(folder)))
    sys.exit(not all(results))


if __name__ == "__main__":
    main()
