"""Shows how time and memory grow with ten times the input: scaling.py MESHKILN FOLDER [WORD].

Inputs are generated in FOLDER. WORD chooses the rows that have it.
"""

import json
import subprocess
import sys
from pathlib import Path

import memory_inputs
import stress_inputs
import workloads
from measure import measure, peak_mebibytes

FEW = 10_000


def print_row(title: str, meshkiln: str, models: list[Path]) -> None:
    """Each has its own output, or the small one would pay for replacing the large one's."""
    commands = [[meshkiln, "convert", str(each), "-o", f"{each}.glb"] for each in models]
    small, large = measure(commands, models[0].parent, rounds=3)
    print(f"| {title} | {1000 * small.seconds:,.0f} | {1000 * large.seconds:,.0f} "
          f"| {large.seconds / small.seconds:.1f}x | {small.mebibytes:,.0f} "
          f"| {large.mebibytes:,.0f} |", flush=True)


def written_input(meshkiln: str, folder: Path, kind: str, count: int) -> Path:
    make, counted = stress_inputs.KINDS[kind]
    model = folder / f"input-{count}"
    model.write_text(make(count))
    info = subprocess.run([meshkiln, "info", "--json", model], capture_output=True, check=True)
    if counted and json.loads(info.stdout)["counts"][counted] < count:
        sys.exit(f"{kind}: fewer than {count} {counted} were read")
    return model


def print_memory(meshkiln: str, folder: Path) -> None:
    morphs = str(memory_inputs.sparse_morphs(folder, 1000))
    convert = [meshkiln, "convert", morphs, "-o", str(folder / "out.glb")]
    render = [meshkiln, "render", "-o", str(folder / "out.png")]
    rows = {
        "1,000 sparse morphs to GLB": convert,
        "The same with `--normals`": [*convert, "--normals"],
        "The same with `--tangents`": [*convert, "--tangents"],
        "Thumbnail of 100 sparse morphs": [*render, str(memory_inputs.sparse_morphs(folder, 100))],
        "Thumbnail of 100 textures of 2048 pixels":
            [*render, str(memory_inputs.many_textures(folder, 100))],
    }
    print("\n| Job | MiB |\n| --- | --: |")
    for title, command in rows.items():
        print(f"| {title} | {peak_mebibytes(command, folder):.0f} |", flush=True)


def main() -> None:
    if len(sys.argv) not in (3, 4):
        sys.exit(__doc__)
    meshkiln, folder, word = sys.argv[1], Path(sys.argv[2]), "".join(sys.argv[3:])
    folder.mkdir(parents=True, exist_ok=True)
    print("| Input | ms | ms at 10x | Growth | MiB | MiB at 10x |")
    print("| --- | --: | --: | --: | --: | --: |")
    for make in workloads.LARGE:
        title = f"`{workloads.name_of(make)}`"
        if word in title:
            print_row(title, meshkiln,
                      [workloads.written(folder / f"{size}x", make, size) for size in (1, 10)])
    for kind in stress_inputs.KINDS:
        if word in kind:
            print_row(kind, meshkiln,
                      [written_input(meshkiln, folder, kind, count) for count in (FEW, 10 * FEW)])
    if word in "memory":
        print_memory(meshkiln, folder)


if __name__ == "__main__":
    main()
