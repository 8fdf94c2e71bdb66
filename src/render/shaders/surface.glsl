// A material's inputs. From the tables in scene/material_table.c, programs.c defines factor_NAME for
// each factor, and for each texture slot has_NAME, map_NAME (its texel), value_NAME (its channel) and
// strength_NAME. A missing map is white. SAMPLES has one SAMPLE for each distinct texture lookup.
in vec3 world_position, world_normal, world_scale;
in vec4 world_tangent, vertex_color;
in vec2 uv_set0, uv_set1, uv_set2, uv_set3;

uniform vec4 factors[FACTOR_COUNT];
uniform vec4 slots[2 * SLOT_COUNT]; // channel weights; then an offset and the strength
uniform sampler2D maps[LOOKUP_COUNT];
uniform vec4 uv_transforms[2 * LOOKUP_COUNT];
uniform vec2 alpha_range; // fragments outside it are discarded

vec4 texels[LOOKUP_COUNT];

#define SAMPLE(i, uv) texels[i] = texture(maps[i], vec2(dot(uv_transforms[2 * i].xyz, vec3(uv, 1)), dot(uv_transforms[2 * i + 1].xyz, vec3(uv, 1))));

// Implicit derivatives are undefined after a discard, so every map is sampled before the alpha test.
void sample_maps()
{
    SAMPLES
}

vec4 base_color()
{
    vec4 color = factor_base_color * vertex_color;
#if has_opacity
    return color * vec4(map_base_color.rgb, value_opacity);
#else
    return color * map_base_color;
#endif
}

void test_alpha(float alpha)
{
#ifdef ALPHA_TEST
    if (alpha < alpha_range.x || alpha >= alpha_range.y) {
        discard;
    }
#endif
}
