// What is seen through a transmissive surface: the frame behind it, refracted, blurred and absorbed.
uniform sampler2D backdrop; // linear light, premultiplied by alpha
uniform mat4 world_to_clip;

vec4 backdrop_at(vec3 point, float level)
{
    vec4 clip = world_to_clip * vec4(point, 1);
    vec2 uv = 0.5 + 0.5 * clip.xy / clip.w;
    vec2 a = 0.5 * (exp2(level) - 1.0) / vec2(textureSize(backdrop, 0));
    vec2 b = vec2(a.x, -a.y);
    return 0.25 * (textureLod(backdrop, uv + a, level) + textureLod(backdrop, uv - a, level) +
                   textureLod(backdrop, uv + b, level) + textureLod(backdrop, uv - b, level));
}

// `ray` receives the light's path through the volume.
vec4 refracted_backdrop(vec3 view, vec3 normal, float roughness, out vec3 ray)
{
    float ior = max(factor_ior, 1.0);
    vec3 thickness = factor_thickness * value_thickness * world_scale;
    float level = log2(float(textureSize(backdrop, 0).x)) * roughness * min(2.0 * ior - 2.0, 1.0);
    ray = thickness * refract(-view, normal, 1.0 / ior);
    vec4 seen = backdrop_at(world_position + ray, level);
#ifdef DISPERSION
    float spread = 0.025 * (ior - 1.0) * factor_dispersion;
    seen.r = backdrop_at(world_position + thickness * refract(-view, normal, 1.0 / max(ior - spread, 1.0)), level).r;
    seen.b = backdrop_at(world_position + thickness * refract(-view, normal, 1.0 / (ior + spread)), level).b;
#endif
    return seen;
}

// Beer's law.
vec3 volume_transmittance(float path)
{
    float distance = factor_attenuation_distance;
    return distance > 0.0 ? pow(max(factor_attenuation_color, 1e-9), vec3(path / distance)) : vec3(1);
}
