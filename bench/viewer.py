"""Measures the viewer's reloads, its rest and a crowd: viewer.py MESHKILN.

tools/ must be on the path.
"""

import os
import statistics
import sys
import tempfile
import time
from pathlib import Path

from stress_inputs import scene_entities
from viewer_driver import Viewer, own_display

EMBER = Path(__file__).resolve().parent.parent / "examples" / "ember"
RELOADS = 500
WARM_UP = 20
REST_SECONDS = 3
CROWD = 10_000
CROWD_FRAMES = 30
EDITED_ENTITIES = 1000
EDITS = 20


def process_facts(viewer: Viewer) -> tuple[float, float]:
    """Its CPU seconds so far, and its resident MiB."""
    fields = Path(f"/proc/{viewer.process.pid}/stat").read_text().rpartition(")")[2].split()
    return ((int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK"),
            int(fields[21]) * os.sysconf("SC_PAGE_SIZE") / 2**20)


def time_reload(viewer: Viewer, model: Path, content: bytes) -> float:
    loads = viewer.state["models"][0]["loads"]
    start = time.perf_counter()
    model.write_bytes(content)
    viewer.wait_until(lambda state: state["models"][0]["loads"] > loads)
    elapsed = time.perf_counter() - start
    viewer.wait_until(lambda state: not state["loading"])
    return elapsed


def measure_reloads(viewer: Viewer, model: Path) -> None:
    content = model.read_bytes()
    viewer.wait_until(lambda state: state["models"] and state["models"][0]["loads"])
    viewer.send("mousemove", 700, 300, "key", "p")
    viewer.wait_until(lambda state: not state["models"][0]["playing"])
    for _ in range(WARM_UP):
        time_reload(viewer, model, content)
    objects, (_, memory) = viewer.state["gl_objects"], process_facts(viewer)
    times = [time_reload(viewer, model, content) for _ in range(RELOADS)]
    time.sleep(1)
    busy, later_memory = process_facts(viewer)
    time.sleep(REST_SECONDS)
    print("| Viewer | |\n| --- | --- |")
    print(f"| From a save to the new frame | median {1000 * statistics.median(times):.0f} ms, "
          f"worst {1000 * max(times):.0f} ms |")
    print(f"| Memory over {RELOADS} reloads | {memory:.0f} to {later_memory:.0f} MiB |")
    print(f"| GL objects over those | {objects} to {viewer.state['gl_objects']} |")
    print(f"| CPU for a still scene | {(process_facts(viewer)[0] - busy) / REST_SECONDS:.1%} |")


def measure_crowd(viewer: Viewer, _scene: Path) -> None:
    viewer.wait_until(lambda state: state["draws"])
    start = time.perf_counter()
    state = viewer.wait_frames(CROWD_FRAMES)
    frame = (time.perf_counter() - start) / CROWD_FRAMES
    print(f"| {CROWD:,} spinning cubes of one prefab | meshes {state['meshes_made']}, "
          f"draw calls {state['draws']}, {1000 * frame:.0f} ms a frame |")


def measure_edits(viewer: Viewer, _scene: Path) -> None:
    """The time includes starting xdotool."""
    state = viewer.wait_until(lambda state: state["entities"] and not state["loading"])
    viewer.send("mousemove", *map(int, state["entities"][-1]["on_screen"]), "click", 1)
    viewer.wait_until(lambda state: state["handles"])
    times = []
    for edit in range(EDITS):
        loads = viewer.state["models"][0]["loads"]
        start = time.perf_counter()
        viewer.send("key", "--delay", 0, "Next" if edit % 2 else "Prior")
        viewer.wait_until(lambda state: state["models"][0]["loads"] > loads)
        times.append(time.perf_counter() - start)
        time.sleep(0.3)
    print(f"| From an edit of {EDITED_ENTITIES:,} entities to the new frame | "
          f"median {1000 * statistics.median(times):.0f} ms, worst {1000 * max(times):.0f} ms |")


def main() -> None:
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as name, own_display() as display:
        folder = Path(name)
        for file in ("ember.dae", "ember.png"):
            (folder / file).write_bytes((EMBER / file).read_bytes())
        (folder / "crowd.yaml").write_text(scene_entities(CROWD))
        (folder / "town.yaml").write_text("meshkiln: 1\nentities:\n" + "".join(
            f"  - {{shape: cube, position: [{i % 40 * 2}, 0, {i // 40 * 2}]}}\n"
            for i in range(EDITED_ENTITIES)))
        for file, measure in (("ember.dae", measure_reloads), ("crowd.yaml", measure_crowd),
                              ("town.yaml", measure_edits)):
            viewer = Viewer(str(Path(sys.argv[1]).resolve()), display, folder, [file])
            try:
                measure(viewer, folder / file)
            finally:
                viewer.close()


if __name__ == "__main__":
    main()
