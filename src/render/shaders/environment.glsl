// Image-based lighting from the atlas that prefilter.h describes.
uniform sampler2D environment;
uniform vec3 environment_size; // the sharpest level's side, and one texel's width and height
uniform mat3 world_to_environment;
uniform vec3 specular_tint, diffuse_tint, ambient;

vec2 octahedral(vec3 direction)
{
    direction = world_to_environment * direction;
    direction /= dot(abs(direction), vec3(1));
    vec2 signs = vec2(direction.x < 0.0 ? -1.0 : 1.0, direction.z < 0.0 ? -1.0 : 1.0);
    return 0.5 + 0.5 * (direction.y < 0.0 ? signs * (1.0 - abs(direction.zx)) : direction.xz);
}

vec3 atlas_at(vec2 texel)
{
    return textureLod(environment, (texel + 0.5) * environment_size.yz, 0.0).rgb;
}

vec3 level_at(vec2 uv, float level)
{
    float halvings = min(level, 3.0);
    float side = environment_size.x * exp2(-halvings);
    return atlas_at(vec2(2.0 * (environment_size.x - side) + (level - halvings) * side, 0) + uv * (side - 1.0));
}

// A rough lobe leans from the mirror direction towards the normal.
vec3 reflected_light(vec3 view, vec3 normal, float roughness)
{
    float alpha = roughness * roughness;
    vec2 uv = octahedral(mix(reflect(-view, normal), normal, alpha * alpha));
    float level = min(floor(7.0 * roughness), 6.0);
    return specular_tint * mix(level_at(uv, level), level_at(uv, level + 1.0), 7.0 * roughness - level);
}

// The irradiance over pi. The roughest GGX lobe is the cosine lobe.
vec3 diffuse_light(vec3 normal)
{
    return ambient + diffuse_tint * level_at(octahedral(normal), 7.0);
}

// The scale and the bias of F0, and the albedo of sheen.
vec3 integrated_brdf(float n_dot_v, float roughness)
{
    return atlas_at(environment_size.x * vec2(1, 0.5) + 15.0 * vec2(sqrt(n_dot_v), roughness));
}
