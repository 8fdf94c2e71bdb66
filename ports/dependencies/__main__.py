"""Brings a target's cache up to date, and prints its prefix."""

import argparse
import fcntl
import hashlib
import os
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

from .build import COMMON_FLAGS, build
from .debian import Sources, installed_versions
from .recipes import RECIPES, Recipe
from .targets import TARGETS


def key_of(recipe: Recipe, target: str, version: str, keys: dict[str, str]) -> str:
    """Changes with whatever this target's build depends on. `version` is that of the same package
    on this machine, so that an upgrade here also reaches the other platforms."""
    own = replace(recipe, targets="", extra_flags={target: recipe.extra_flags.get(target, "")})
    inputs = (own, TARGETS[target], COMMON_FLAGS, version, [keys[n] for n in recipe.needs.split()])
    return hashlib.sha256(repr(inputs).encode()).hexdigest()


def update(target: str, prefix: Path, work: Path) -> None:
    sources = Sources(work / "apt")
    versions = installed_versions()
    keys: dict[str, str] = {}
    for recipe in RECIPES:
        if recipe.targets and target not in recipe.targets.split():
            continue
        keys[recipe.name] = key_of(recipe, target, versions.get(recipe.package, ""), keys)
        stamp = prefix / "stamps" / recipe.name
        if stamp.exists() and stamp.read_text() == keys[recipe.name]:
            continue
        print(f"Building {recipe.name} for {target}", file=sys.stderr)
        stamp.unlink(missing_ok=True)
        if recipe.is_installed:
            build(recipe, target, Path("/"), "", prefix)
        else:
            root = work / recipe.name
            version = sources.unpack(recipe.package, recipe.has_patches, root)
            build(recipe, target, root, version, prefix)
        stamp.write_text(keys[recipe.name])


def main() -> None:
    parser = argparse.ArgumentParser("build-dependencies", description=__doc__)
    parser.add_argument("target", choices=TARGETS)
    target = parser.parse_args().target
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    prefix = cache.absolute() / "meshkiln" / target
    (prefix / "stamps").mkdir(parents=True, exist_ok=True)
    with open(prefix / "lock", "w") as lock, tempfile.TemporaryDirectory() as work:
        fcntl.flock(lock, fcntl.LOCK_EX)
        try:
            update(target, prefix, Path(work))
        except (OSError, RuntimeError) as error:
            sys.exit(f"build-dependencies: {error}")
    print(prefix)


main()
