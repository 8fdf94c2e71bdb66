"""Seeded stages of a few layers, whose prims have random arcs and opinions."""

import random

ROOTS = "ABCD"
LAYER_COUNT = 4


def random_arcs(rng, layer, root):
    """Arcs lead to later layers or later roots, so that there are no cycles."""
    later = ROOTS[ROOTS.index(root) + 1:]
    for field in ("inherits", "specializes", "references", "payload"):
        if rng.random() > 0.22:
            continue
        child = rng.choice(["", "", "/x"])
        if field in ("references", "payload") and layer + 1 < LAYER_COUNT and rng.random() < 0.7:
            other = rng.randrange(layer + 1, LAYER_COUNT)
            target = f"@{other}.usda@</{rng.choice(root + later)}{child}>"
        elif later:
            target = f"</{rng.choice(later)}{child}>"
        else:
            continue
        yield f"{rng.choice(['prepend', 'append', ''])} {field} = {target}"


def random_body(rng, layer, root, depth):
    lines = []
    if rng.random() < 0.4:
        lines.append(f"double size = {rng.randrange(1, 1000)}")
    for name in "xy" if depth < 2 else "":
        if rng.random() < 0.5:
            lines.append(random_prim(rng, layer, root, name, depth + 1))
    return "\n".join(lines)


def random_prim(rng, layer, root, name, depth):
    metadata = list(random_arcs(rng, layer, root))
    body = random_body(rng, layer, root, depth)
    if rng.random() < 0.2:
        metadata.append('prepend variantSets = "v"')
        variants = (f'"{each}" {{\n{random_body(rng, layer, root, depth)}\n}}' for each in "ab")
        body += '\nvariantSet "v" = {\n' + "\n".join(variants) + "\n}"
    if rng.random() < 0.4:
        metadata.append(f'variants = {{ string v = "{rng.choice("ab")}" }}')
    if rng.random() < 0.1:
        metadata.append(rng.choice(["instanceable = true", "active = false"]))
    specifier = rng.choice(["def", "def", "def", "over", "class"])
    return f'{specifier} Cube "{name}" (\n' + "\n".join(metadata) + f"\n)\n{{\n{body}\n}}"


def write_stage(folder, seed):
    """Returns the root layer's path."""
    rng = random.Random(seed)
    for layer in range(LAYER_COUNT):
        has_sublayer = layer + 1 < LAYER_COUNT and rng.random() < 0.3
        sublayers = f"subLayers = [@{layer + 1}.usda@]" if has_sublayer else ""
        prims = (random_prim(rng, layer, root, root, 0) for root in ROOTS if rng.random() < 0.8)
        header = f"#usda 1.0\n(\nmetersPerUnit = 1\n{sublayers}\n)\n"
        (folder / f"{layer}.usda").write_text(header + "\n".join(prims) + "\n")
    return folder / "0.usda"
