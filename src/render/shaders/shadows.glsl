// Lookups in the shadow atlas, which shadows.c fills. A point is first moved along its normal by a few
// texels, so that a surface does not shadow itself.
uniform sampler2DShadow shadow_map;
uniform vec2 shadow_texel_size;

// `texel` is in the atlas's texels.
float filtered_shadow(vec2 texel, float depth)
{
    vec3 centre = vec3(texel * shadow_texel_size, depth);
    vec3 a = vec3(vec2(0.9, 0.4) * shadow_texel_size, 0);
    vec3 b = vec3(vec2(-0.4, 0.9) * shadow_texel_size, 0);
    return 0.25 * (textureLod(shadow_map, centre + a, 0.0) + textureLod(shadow_map, centre - a, 0.0) +
                   textureLod(shadow_map, centre + b, 0.0) + textureLod(shadow_map, centre - b, 0.0));
}

#if CASCADE_COUNT > 0
uniform mat4 world_to_sun;            // to metres across the light, and depth from 0 to 1
uniform vec3 cascades[CASCADE_COUNT]; // the lower left corner, and the size of a texel; finest first
uniform float cascade_side;           // in texels; the tiles lie in two columns

float sun_visibility(vec3 normal)
{
    vec3 point = (world_to_sun * vec4(world_position, 1)).xyz;
    vec3 cascade = cascades[CASCADE_COUNT - 1];
    vec2 tile = CASCADE_COUNT > 1 ? vec2(cascade_side, cascade_side) : vec2(0);
    for (int i = CASCADE_COUNT - 2; i >= 0; i--) {
        vec2 offset = abs((point.xy - cascades[i].xy) / cascades[i].z - 0.5 * cascade_side);
        bool is_inside = max(offset.x, offset.y) < 0.5 * cascade_side - 6.0;
        cascade = is_inside ? cascades[i] : cascade;
        tile = is_inside ? cascade_side * vec2(i % 2, i / 2) : tile;
    }
    point += 2.5 * cascade.z * (mat3(world_to_sun) * normal);
    vec2 texel = (point.xy - cascade.xy) / cascade.z;
    vec2 inside = clamp(texel, 2.0, cascade_side - 2.0);
    return max(filtered_shadow(tile + inside, point.z), float(inside != texel));
}
#endif

#ifdef LOCAL_SHADOWS
uniform vec3 local_tiles; // their side, how many lie in a row, and the first row's bottom

// A point light has six tiles, for -Z, +Z, -X, +X, -Y and +Y of `basis`, and a narrow spot has only the
// first. `shadow` is the first tile, the cotangent of half a tile's view, and the near plane.
float local_visibility(vec3 from_light, vec3 normal, mat3 basis, vec3 shadow)
{
    from_light += 5.0 * length(from_light) / (shadow.y * local_tiles.x) * normal;
    vec3 v = from_light * basis * vec3(shadow.y, shadow.y, 1);
    vec3 size = shadow.y > 1.0 ? vec3(0, 0, 1) : abs(v);
    vec4 face = size.z >= max(size.x, size.y) ? vec4(v, 0) : size.x >= size.y ? vec4(v.yzx, 2) : vec4(v.zxy, 4);
    float tile = shadow.x + face.w + float(face.z > 0.0 && shadow.y <= 1.0);
    float row = floor((tile + 0.5) / local_tiles.y);
    vec2 origin = local_tiles.x * vec2(tile - row * local_tiles.y, row) + vec2(0, local_tiles.z);
    vec2 texel = 0.5 * local_tiles.x + (0.5 * local_tiles.x - 2.0) * clamp(face.xy / abs(face.z), -1.0, 1.0);
    return filtered_shadow(origin + texel, 1.0 - shadow.z / abs(face.z));
}
#endif
