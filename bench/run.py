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
GLTF_TRANSFORM = HERE / "node_modules" / ".bin" / "gltf-transform"
NPM_CLI = HERE.parent / "build-wasm" / "package" / "src" / "cli.cjs"
USDCAT = Path(os.environ.get("USD_PREFIX", "build-usd")) / "bin" / "usdcat"
SMALL_FILE_OPTIONS = "--optimize --quantize --compress --tolerance 1"
TRANSFORM_OPTIONS = ("--compress meshopt --texture-compress webp --texture-size 1024 "
                     "--simplify false")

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


def converted(meshkiln: str, model: Path, output: Path) -> Path:
    if not output.exists():
        run([meshkiln, "convert", str(model), "-o", str(output)])
    return output


def thumbnail(meshkiln: str, model: Path, folder: Path) -> Row:
    output = str(folder / "out.png")
    return Row(f"`{model.name}` thumbnail", [meshkiln, "render", str(model), "-o", output],
               {"f3d": ["f3d", str(model), "--resolution=512,512", f"--output={output}"]})


def corpus_rows(meshkiln: str, folder: Path) -> list[Row]:
    character = conversion(meshkiln, CORPUS / "mixamo" / "testMan.fbx", folder)
    clips = [str(path) for path in sorted((CORPUS / "mixamo" / "clips").glob("*.fbx"))]
    bundle = str(folder / "out.cbor")
    three = {"three.js": ["node", str(HERE / "bake_with_three.mjs"), *clips, bundle]}
    return [
        character,
        conversion(meshkiln, CORPUS / "game" / "quaternius" / "Male_Casual.fbx", folder),
        Row(f"`testMan.fbx` and {len(clips)} clips to GLB", character.own + clips,
            {"FBX2glTF, without the clips": character.peers["FBX2glTF"]}),
        Row(f"{len(clips)} clips baked", [meshkiln, "bake", *clips, bundle], three),
        Row(f"{len(clips)} clips baked under Node", ["node", str(NPM_CLI), "bake", *clips, bundle],
            three),
        thumbnail(meshkiln, CORPUS / "gltf" / "cesium_man.gltf", folder),
    ]


def gltf_rows(meshkiln: str, folder: Path) -> list[Row]:
    knight, output = str(CORPUS / "rigs" / "Knight.glb"), str(folder / "out.glb")
    own = [meshkiln, "convert", knight, "-o", output]
    gltfpack = ["gltfpack", "-i", knight, "-o", output]
    rows = [Row("`Knight.glb` to GLB", own, {"gltfpack": [*gltfpack, "-noq"]}),
            Row("`Knight.glb` with the small-file options", own + SMALL_FILE_OPTIONS.split(),
                {"gltfpack -cc": [*gltfpack, "-cc"]})]
    # gltf-transform cannot read COLLADA, so it gets our plain GLB of each model.
    for model in (CORPUS / "mixamo" / "dae" / "Idle.dae",
                  CORPUS / "khronos" / "GlamVelvetSofa" / "glTF" / "GlamVelvetSofa.gltf"):
        plain = converted(meshkiln, model, folder / f"{model.stem}.glb")
        rows.append(Row(f"`{model.name}` with `--web`",
                        [meshkiln, "convert", str(model), "-o", output, "--web"],
                        {"gltf-transform": [str(GLTF_TRANSFORM), "optimize", str(plain), output,
                                            *TRANSFORM_OPTIONS.split()]}))
    return rows


def retargeting_rows(meshkiln: str, folder: Path) -> list[Row]:
    """The cost of retargeting is the difference between a row's two commands."""
    clips = [str(path) for path in sorted((CORPUS / "mixamo" / "clips").glob("*.fbx"))]
    knight, mixamo = CORPUS / "rigs" / "Knight.glb", CORPUS / "mixamo" / "testMan.fbx"
    jobs = [(f"{len(clips)} clips", clips, knight), (f"{len(clips)} clips", clips, mixamo),
            ("`01_01.bvh`", [str(CORPUS / "rigs" / "01_01.bvh")], knight)]
    convert = [meshkiln, "convert", "-o", str(folder / "out.glb")]
    return [Row(f"{title} retargeted onto `{model.name}`", [*convert, str(model), *inputs],
                {"the character alone": [*convert, str(model)]}) for title, inputs, model in jobs]


def fbx_writing_row(meshkiln: str, folder: Path) -> Row:
    model, output = str(CORPUS / "mixamo" / "testMan.fbx"), str(folder / "out.fbx")
    script = ("import bpy; "
              f"bpy.ops.import_scene.fbx(filepath={model!r}); "
              f"bpy.ops.export_scene.fbx(filepath={output!r})")
    blender = ["env", "PATH=/usr/bin:/bin", "blender", "-b", "--factory-startup",
               "--python-exit-code", "1", "--python-expr", script]
    return Row("`testMan.fbx` to FBX", [meshkiln, "convert", model, "-o", output],
               {"Blender": blender})


def thumbnails_row(meshkiln: str, folder: Path) -> Row:
    """F3D fails on some of these files, which only makes it faster."""
    models, output = str(CORPUS / "game"), str(folder / "thumbnails")
    each = ('find "$0" -iregex ".*\\.\\(fbx\\|dae\\|obj\\|gltf\\|glb\\)" '
            '-exec f3d {} --resolution=512,512 --output="$1.png" ";"')
    return Row("`batch --to png` of the game assets",
               [meshkiln, "batch", models, "-o", output, "--to", "png", "--force"],
               {"f3d on each": ["sh", "-c", each, models, output]})


def usd_rows(meshkiln: str, folder: Path) -> list[Row]:
    crate = folder / "crate.usdc"
    if not crate.exists():
        run([str(USDCAT), str(workloads.written(folder, workloads.crate_usda)), "-o", str(crate)])
    return [Row(f"`{model.name}` to GLB",
                [meshkiln, "convert", str(model), "-o", str(folder / "out.glb")],
                {"usdcat to a crate": [str(USDCAT), str(model), "-o", str(folder / "out.usdc")]})
            for model in (workloads.written(folder, workloads.text_usda), crate)]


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
    os.environ.pop("NODE_EXTRA_CA_CERTS", None)  # Node would parse them at every start
    makers = (workloads.scan_obj, workloads.textured_obj, workloads.textured_dae,
              workloads.cube_obj)
    rows = [conversion(meshkiln, workloads.written(folder, make), folder) for make in makers]
    rows += [conversion(meshkiln, converted(meshkiln, folder / "scan.obj", folder / name), folder)
             for name in ("scan.stl", "scan.ply")]
    if USDCAT.exists():
        rows += usd_rows(meshkiln, folder)
    else:
        print("Skipped the USD rows: `make usd-test` installs their peer.\n")
    rows += [overkill_row(meshkiln, folder), many_files_row(meshkiln, folder)]
    if CORPUS.is_dir():
        rows += corpus_rows(meshkiln, folder) + batch_rows(meshkiln, folder)
        rows += gltf_rows(meshkiln, folder) + retargeting_rows(meshkiln, folder)
        rows += [fbx_writing_row(meshkiln, folder), thumbnails_row(meshkiln, folder)]
    else:
        print("Skipped the rows with real characters: there is no ../shared beside the project.\n")
    print("| Job | ms | MiB | Peer | ms | MiB | Speed | Memory |")
    print("| --- | --: | --: | --- | --: | --: | --: | --: |")
    for row in rows:
        if "".join(sys.argv[3:]) in row.title:
            print_row(row, folder)


if __name__ == "__main__":
    main()
