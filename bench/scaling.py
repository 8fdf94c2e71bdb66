"""Shows how time and memory grow with ten times the input: scaling.py MESHKILN FOLDER [WORD].

Inputs are generated in FOLDER. WORD chooses the rows that have it.
"""

import json
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

import crowds
import workloads
from measure import Cost, measure

FEW = 10_000


def cost_of(meshkiln: str, model: Path) -> Cost:
    output = model.with_name("out.glb")
    return measure([meshkiln, "convert", str(model), "-o", str(output)], model.parent, patience=0)


def print_row(title: str, small: Cost, large: Cost) -> None:
    print(f"| {title} | {1000 * small.seconds:,.0f} | {1000 * large.seconds:,.0f} "
          f"| {large.seconds / small.seconds:.1f}x | {small.mebibytes:,.0f} "
          f"| {large.mebibytes:,.0f} |", flush=True)


def crowd_cost(meshkiln: str, model: Path, kind: str, count: int) -> Cost:
    make, counted = crowds.KINDS[kind]
    model.write_text(make(count))
    info = subprocess.run([meshkiln, "info", "--json", model], capture_output=True, check=True)
    if json.loads(info.stdout)["counts"][counted] < count:
        sys.exit(f"{kind}: fewer than {count} {counted} arrived")
    return cost_of(meshkiln, model)


def mesh_cost(meshkiln: str, folder: Path, make: Callable[[int], str], size: int) -> Cost:
    return cost_of(meshkiln, workloads.written(folder / f"{size}x", make, size))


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
            print_row(title, *(mesh_cost(meshkiln, folder, make, size) for size in (1, 10)))
    for kind in crowds.KINDS:
        if word in kind:
            print_row(kind, *(crowd_cost(meshkiln, folder / "crowd", kind, count)
                              for count in (FEW, 10 * FEW)))


if __name__ == "__main__":
    main()
