"""Seeded stages of a few layers, whose prims have random arcs and opinions."""

import random

ROOTS = "ABCD"
LAYER_COUNT = 4


def random_arcs(rng, layer, path, rate):
    """Arcs lead to later layers, later roots or a later sibling, so that cycles are rare."""
    root = path[1]
    later = ROOTS[ROOTS.index(root) + 1:]
    for field in ("inherits", "specializes", "references", "payload"):
        if rng.random() > rate:
            continue
        child = rng.choice(["", "", "/x"])
        if field in ("references", "payload") and layer + 1 < LAYER_COUNT and rng.random() < 0.7:
            other = rng.randrange(layer + 1, LAYER_COUNT)
            target = f"@{other}.usda@</{rng.choice(root + later)}{child}>"
        elif path[2:] == "/x" and rng.random() < 0.4:
            target = f"<{path[:-1]}y>"
        elif later:
            target = f"</{rng.choice(later)}{child}>"
        else:
            continue
        yield f"{rng.choice(['prepend', 'append', ''])} {field} = {target}"


def random_body(rng, layer, path):
    lines = []
    if rng.random() < 0.4:
        lines.append(f"double size = {rng.randrange(1, 1000)}")
    for name in "xy" if path.count("/") < 3 else "":
        if rng.random() < 0.5:
            lines.append(random_prim(rng, layer, f"{path}/{name}"))
    return "\n".join(lines)


def block(title, metadata, body):
    return "\n".join((f"{title} (", *metadata, ")", "{", body, "}"))


def random_prim(rng, layer, path):
    metadata = list(random_arcs(rng, layer, path, 0.22))
    body = random_body(rng, layer, path)
    if rng.random() < 0.2:
        metadata.append('prepend variantSets = "v"')
        variants = (block(f'"{each}"', random_arcs(rng, layer, path, 0.1),
                          random_body(rng, layer, path)) for each in "ab")
        body += '\nvariantSet "v" = {\n' + "\n".join(variants) + "\n}"
    if rng.random() < 0.4:
        metadata.append(f'variants = {{ string v = "{rng.choice("ab")}" }}')
    if rng.random() < 0.1:
        metadata.append(rng.choice(["instanceable = true", "active = false"]))
    specifier = rng.choice(["def", "def", "def", "over", "class"])
    return block(f'{specifier} Cube "{path[-1]}"', metadata, body)


def write_stage(folder, seed, specializes):
    """Returns the root layer's path."""
    folder.mkdir()
    rng = random.Random(seed)
    for layer in range(LAYER_COUNT):
        has_sublayer = layer + 1 < LAYER_COUNT and rng.random() < 0.3
        sublayers = f"subLayers = [@{layer + 1}.usda@]" if has_sublayer else ""
        prims = (random_prim(rng, layer, f"/{root}") for root in ROOTS if rng.random() < 0.8)
        header = f"#usda 1.0\n(\nmetersPerUnit = 1\n{sublayers}\n)\n"
        lines = "\n".join(prims).split("\n")
        kept = (f"{line}\n" for line in lines if specializes or "specializes" not in line)
        (folder / f"{layer}.usda").write_text(header + "".join(kept))
    return folder / "0.usda"
