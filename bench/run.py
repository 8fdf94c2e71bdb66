"""Times meshkiln beside its peers, and prints a Markdown table: run.py MESHKILN FOLDER [WORD].

FOLDER holds the inputs, and missing ones are generated there. WORD chooses the rows that have it.
"""

import os
import sys
from dataclasses import dataclass
from pathlib import Path

import workloads
from measure import measure, run

HERE = Path(__file__).resolve().parent
CORPUS = HERE.parent.parent / "shared" / "corpus"
FBX2GLTF = HERE / "node_modules" / "fbx2gltf" / "bin" / "Linux" / "FBX2glTF"

Command = list[str]


@dataclass
class Row:
    title: str
    own: Command
    peers: dict[str, Command]


def conversion(meshkiln: str, model: Path, folder: Path) -> Row:
    source, output = str(model), str(folder / "out.glb")
    peers = {"assimp": ["assimp", "export", source, output, "-fglb2", "-tri", "-jiv"]}
    if model.suffix == ".obj":
        peers["gltfpack"] = ["gltfpack", "-noq", "-i", source, "-o", output]
    if model.suffix == ".fbx":
        peers["FBX2glTF"] = [str(FBX2GLTF), "--binary", "--input", source, "--output", output]
    return Row(f"`{model.name}` to GLB", [meshkiln, "convert", source, "-o", output], peers)


def thumbnail(meshkiln: str, model: Path, folder: Path) -> Row:
    output = str(folder / "out.png")
    return Row(f"`{model.name}` thumbnail", [meshkiln, "render", str(model), "-o", output],
               {"f3d": ["f3d", str(model), "--resolution=512,512", f"--output={output}"]})


def corpus_rows(meshkiln: str, folder: Path) -> list[Row]:
    character = conversion(meshkiln, CORPUS / "mixamo" / "testMan.fbx", folder)
    clips = [str(path) for path in sorted((CORPUS / "mixamo" / "clips").glob("*.fbx"))]
    bundle = str(folder / "out.cbor")
    return [
        character,
        conversion(meshkiln, CORPUS / "game" / "quaternius" / "Male_Casual.fbx", folder),
        Row(f"`testMan.fbx` and {len(clips)} clips to GLB", character.own + clips,
            {"FBX2glTF, without the clips": character.peers["FBX2glTF"]}),
        Row(f"{len(clips)} clips baked", [meshkiln, "bake", *clips, bundle],
            {"three.js": ["node", str(HERE / "bake_with_three.mjs"), *clips, bundle]}),
        thumbnail(meshkiln, CORPUS / "gltf" / "cesium_man.gltf", folder),
    ]


def batch_rows(meshkiln: str, folder: Path) -> list[Row]:
    """Assimp fails on some of these files, and gets two seconds for each."""
    models, output = str(CORPUS / "fbx"), str(folder / "batch")
    own = [meshkiln, "batch", models, "-o", output]
    each = f'xargs -0 -P {len(os.sched_getaffinity(0))} -I @ sh -c "$2" "$1" @'
    one = 'timeout 2 assimp export "$1" "$0.$$.glb" -fglb2 -tri -jiv; rm -f "$0.$$.glb"'
    assimp = ["sh", "-c", f'find "$0" -name "*.fbx" -print0 | {each}', models, output, one]
    return [
        Row("`batch` of the FBX corpus", [*own, "--force"], {"assimp on each": assimp}),
        Row("`batch` of it, unchanged", own, {"the first run": [*own, "--force"]}),
    ]


def many_files_row(meshkiln: str, folder: Path) -> Row:
    def batch(count: int) -> Command:
        cubes = workloads.copies_of(folder / "cube.obj", count)
        return [meshkiln, "batch", str(cubes), "-o", f"{cubes}-out", "--force"]

    return Row("`batch` of 10,000 cubes", batch(10_000), {"100 cubes": batch(100)})


def overkill_row(meshkiln: str, folder: Path) -> Row:
    """No other tool reads the format, so assimp gets the same mesh as OBJ."""
    model, twin = str(workloads.written(folder, workloads.overkill_yml)), str(folder / "twin.obj")
    run([meshkiln, "convert", model, "-o", twin])
    return Row("`info` of an Overkill model", [meshkiln, "info", model],
               {"assimp, on it as OBJ": ["assimp", "info", twin, "--raw"]})


def print_row(row: Row, folder: Path) -> None:
    own, *peers = measure([row.own, *row.peers.values()], folder)
    start = f"| {row.title} | {1000 * own.seconds:.1f} | {own.mebibytes:.0f} "
    for name, peer in zip(row.peers, peers):
        print(f"{start}| {name} | {1000 * peer.seconds:.0f} | {peer.mebibytes:.0f} "
              f"| {peer.seconds / own.seconds:.3g}x | {own.mebibytes / peer.mebibytes:.2f} |",
              flush=True)
        start = "| | | "


def main() -> None:
    if len(sys.argv) not in (3, 4):
        sys.exit(__doc__)
    meshkiln, folder = str(Path(sys.argv[1]).resolve()), Path(sys.argv[2]).resolve()
    makers = (workloads.scan_obj, workloads.textured_obj, workloads.textured_dae,
              workloads.cube_obj)
    rows = [conversion(meshkiln, workloads.written(folder, make), folder) for make in makers]
    rows += [overkill_row(meshkiln, folder), many_files_row(meshkiln, folder)]
    if CORPUS.is_dir():
        rows += corpus_rows(meshkiln, folder) + batch_rows(meshkiln, folder)
    else:
        print("Skipped the rows with real characters: there is no ../shared beside the project.\n")
    print("| Job | ms | MiB | Peer | ms | MiB | Speed | Memory |")
    print("| --- | --: | --: | --- | --: | --: | --: | --: |")
    for row in rows:
        if "".join(sys.argv[3:]) in row.title:
            print_row(row, folder)


if __name__ == "__main__":
    main()
