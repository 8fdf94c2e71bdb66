// What both fragment shaders know of a material. The variant defines which maps it has.
in Surface {
    vec3 position;
    vec3 normal;
    vec4 tangent;
    vec4 color;
    vec2 uvs[4];
} surface;

const int BASE = 0, OPACITY = 1, METALLIC = 2, ROUGHNESS = 3, NORMAL = 4, OCCLUSION = 5, EMISSIVE = 6;

uniform sampler2D maps[7];
uniform vec4 placements[14]; // two rows for each map; the first ends with its UV set, the second with its strength
uniform vec4 channels[7];    // weighs a texel into one value; a negative sum inverts it
uniform vec4 base_color;
uniform vec2 alpha_range; // fragments outside it are dropped

vec2 uv_of(int map)
{
    vec4 first = placements[2 * map];
    vec2 low = first.w < 0.5 ? surface.uvs[0] : surface.uvs[1];
    vec2 high = first.w < 2.5 ? surface.uvs[2] : surface.uvs[3];
    vec3 uv = vec3(first.w < 1.5 ? low : high, 1);
    return vec2(dot(first.xyz, uv), dot(placements[2 * map + 1].xyz, uv));
}

float strength_of(int map)
{
    return placements[2 * map + 1].w;
}

float value_of(int map, vec4 texel)
{
    return dot(channels[map], texel) + (dot(channels[map], vec4(1)) < 0.0 ? 1.0 : 0.0);
}

#define TEXEL(map) texture(maps[map], uv_of(map))

vec4 surface_color()
{
    vec4 result = base_color * surface.color;
#ifdef BASE_MAP
    result *= TEXEL(BASE);
#endif
#ifdef OPACITY_MAP
    result.a = base_color.a * surface.color.a * value_of(OPACITY, TEXEL(OPACITY));
#endif
#ifdef ALPHA_TEST
    if (result.a < alpha_range.x || result.a >= alpha_range.y) {
        discard;
    }
#endif
    return result;
}
