"""Build Ember, the example character, as COLLADA, FBX and a PNG texture.

blender --background --factory-startup --python tools/make_example.py -- examples/ember
"""

import sys
from pathlib import Path

# Blender does not put a script's own directory on the module path.
sys.path.insert(0, str(Path(__file__).resolve().parent))
sys.dont_write_bytecode = True

from example_character import clips, export, paint, scene, shape  # noqa: E402


def main() -> None:
    arguments = sys.argv[sys.argv.index("--") + 1:] if "--" in sys.argv else []
    if len(arguments) != 1:
        sys.exit(__doc__)
    directory = Path(arguments[0]).resolve()
    directory.mkdir(parents=True, exist_ok=True)

    parts = shape.build_parts()
    export.write_png(directory / "ember.png", paint.paint_atlas(parts))
    armature = scene.build_character(parts, directory / "ember.png")
    export.write_collada(directory / "ember.dae", armature, clips.CLIPS)
    export.write_fbx(directory / "ember.fbx", armature, clips.CLIPS)


if __name__ == "__main__":
    main()
