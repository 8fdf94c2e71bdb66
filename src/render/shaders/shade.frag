// glTF's material model under an environment and punctual lights. The program's variant defines which
// layers the material has. All derivatives are taken before the alpha test, and every later lookup
// names its level.
const float MIN_ROUGHNESS = 0.05;

uniform vec4 eye;     // a point, or with w = 0 the direction to it
uniform float blends; // 1 if the output's alpha counts
uniform int light_count;
uniform vec4 lights[5 * MAX_LIGHTS]; // see render_light in frame.h

out vec4 pixel;

struct Surface {
    vec3 view;
    mat3 basis; // the tangent, bitangent and normal of the side that is seen, before normal mapping
    vec3 normal, coat_normal;
    float n_dot_v;
    float curvature; // added to roughness, against the aliasing of highlights
    vec3 diffuse, dielectric_f0, f0, film;
    float metallic, roughness, f90;
    float coat, coat_roughness, iridescence, anisotropy, sheen_roughness, transmission;
    vec3 sheen;
    mat3 grain; // the basis turned to the direction of anisotropy
} s;

vec3 unit(vec3 v)
{
    return v * inversesqrt(max(dot(v, v), 1e-30));
}

// The side that is seen is the lit one, however the faces wind. A mesh without tangents gets them from
// how its UVs change across the screen.
mat3 tangent_basis()
{
    vec3 across = dFdx(world_position);
    vec3 up = dFdy(world_position);
    vec3 normal = normalize(cross(normalize(across), normalize(up)));
    float side = 1.0;
#ifdef NORMALS
    side = dot(normalize(world_normal), normal) < -0.1 ? -1.0 : 1.0;
    normal = side * normalize(world_normal);
#endif
#ifdef TANGENTS
    vec3 tangent = unit(world_tangent.xyz);
    return mat3(side * tangent, world_tangent.w * cross(normal, tangent), normal);
#else
    float size = length(across) + length(up);
    mat2x3 gradients = mat2x3(cross(up / size, normal), cross(normal, across / size));
    vec3 tangent = unit(gradients * vec2(dFdx(uv_set0.x), dFdy(uv_set0.x)));
    vec3 bitangent = -unit(gradients * vec2(dFdx(uv_set0.y), dFdy(uv_set0.y)));
    return mat3(tangent, bitangent, normal);
#endif
}

vec3 mapped_normal(vec4 texel, float strength)
{
    return unit(s.basis * ((2.0 * texel.xyz - 1.0) * vec3(strength, strength, 1)));
}

void read_geometry()
{
    s.view = normalize(eye.xyz - eye.w * world_position);
    s.basis = tangent_basis();
    s.curvature = largest(max(abs(dFdx(s.basis[2])), abs(dFdy(s.basis[2]))));
    s.normal = s.coat_normal = s.basis[2];
#if has_normal
    s.normal = mapped_normal(map_normal, strength_normal);
#elif has_bump
    s.normal = mapped_normal(map_bump, strength_bump);
#endif
#if has_clearcoat_normal
    s.coat_normal = mapped_normal(map_clearcoat_normal, strength_clearcoat_normal);
#endif
    s.n_dot_v = clamp(dot(s.normal, s.view), 1e-3, 1.0);
}

float filtered_roughness(float roughness)
{
    return min(max(roughness, MIN_ROUGHNESS) + s.curvature, 1.0);
}

void read_material(vec3 color)
{
    float specular = factor_specular_factor * value_specular_factor;
    s.metallic = factor_metallic * value_metallic;
    s.roughness = filtered_roughness(factor_roughness * value_roughness);
    s.diffuse = color * (1.0 - s.metallic);
    s.dielectric_f0 = specular * min(reflectance_between(factor_ior, 1.0) * factor_specular_color * map_specular.rgb, 1.0);
    s.f0 = mix(s.dielectric_f0, color, s.metallic);
    s.f90 = mix(specular, 1.0, s.metallic);
    s.coat = factor_clearcoat * value_clearcoat;
    s.coat_roughness = filtered_roughness(factor_clearcoat_roughness * value_clearcoat_roughness);
    s.sheen = factor_sheen_color * map_sheen_color.rgb;
    s.sheen_roughness = max(factor_sheen_roughness * value_sheen_roughness, 0.07);
    s.transmission = factor_transmission * value_transmission;
#ifdef IRIDESCENCE
    float thickness = mix(factor_iridescence_thickness_min, factor_iridescence_thickness_max, value_iridescence_thickness);
    s.iridescence = thickness > 0.0 ? factor_iridescence * value_iridescence : 0.0;
    s.film = thin_film(factor_iridescence_ior, thickness, s.f0, s.n_dot_v);
#endif
#ifdef ANISOTROPY
    vec3 texel = has_anisotropy == 1 ? map_anisotropy.rgb * vec3(2, 2, 1) - vec3(1, 1, 0) : vec3(1, 0, 1);
    vec2 turn = vec2(cos(factor_anisotropy_rotation), sin(factor_anisotropy_rotation));
    vec3 along = s.basis * vec3(mat2(turn, -turn.y, turn.x) * texel.xy, 0);
    vec3 across = unit(cross(s.normal, along));
    s.grain = mat3(cross(across, s.normal), across, s.normal);
    s.anisotropy = factor_anisotropy * texel.z * dot(across, across);
#endif
}

// The light that leaves each layer.
struct Radiance {
    vec3 diffuse; // before the diffuse colour
    vec3 behind;  // the same from the other side, for diffuse transmission
    vec3 specular, sheen, coat;
};

// `albedo` receives the share of light that the specular layer of a non-metal reflects.
Radiance environment_radiance(out vec3 albedo)
{
    vec3 bent = s.normal;
#ifdef ANISOTROPY
    bent = unit(s.view - s.grain[1] * dot(s.grain[1], s.view));
    bent = normalize(mix(bent, s.normal, square(square(1.0 - s.anisotropy * (1.0 - s.roughness)))));
#endif
    vec2 brdf = integrated_brdf(s.n_dot_v, s.roughness).xy;
    vec3 single = s.f0 * brdf.x + s.f90 * brdf.y;
#ifdef IRIDESCENCE
    single = mix(single, s.film * (brdf.x + brdf.y), s.iridescence);
#endif
    vec3 multiple = multiple_scattering(single, s.f0, brdf);
    albedo = mix(single + multiple, s.dielectric_f0 * brdf.x + s.f90 * brdf.y, s.metallic);
    vec3 irradiance = diffuse_light(s.normal);
    Radiance sum = Radiance(irradiance * (1.0 - albedo), vec3(0),
                            single * reflected_light(s.view, bent, s.roughness) + multiple * irradiance, irradiance, vec3(0));
#ifdef DIFFUSE_TRANSMISSION
    sum.behind = diffuse_light(-s.normal) * (1.0 - albedo);
#endif
#ifdef SHEEN
    sum.sheen *= integrated_brdf(s.n_dot_v, s.sheen_roughness).z;
#endif
#ifdef CLEARCOAT
    vec2 coat_brdf = integrated_brdf(clamp(dot(s.coat_normal, s.view), 0.0, 1.0), s.coat_roughness).xy;
    sum.coat = dot(coat_brdf, vec2(0.04, 1)) * reflected_light(s.view, s.coat_normal, s.coat_roughness);
#endif
#if has_occlusion
    // Specular occlusion follows Lagarde and de Rousiers, "Moving Frostbite to PBR" (2014).
    float open = max(mix(1.0, value_occlusion, strength_occlusion), 0.0);
    float specular_open = clamp(pow(s.n_dot_v + open, exp2(-16.0 * s.roughness - 1.0)) - 1.0 + open, 0.0, 1.0);
    sum = Radiance(open * sum.diffuse, open * sum.behind, specular_open * sum.specular, open * sum.sheen, open * sum.coat);
#endif
    return sum;
}

void add_light(inout Radiance sum, vec3 light, vec3 color, float visibility)
{
    vec3 halfway = unit(light + s.view);
    float n_dot_l = max(dot(s.normal, light), 0.0);
    float n_dot_h = clamp(dot(s.normal, halfway), 0.0, 1.0);
    float grazing = schlick_weight(clamp(dot(halfway, s.view), 0.0, 1.0));
    float alpha = max(s.roughness * s.roughness, 0.01);
    vec3 fresnel = mix(s.f0, vec3(s.f90), grazing);
#ifdef IRIDESCENCE
    fresnel = mix(fresnel, s.film, s.iridescence);
#endif
#ifdef ANISOTROPY
    vec3 view = vec3((s.view * s.grain).xy, s.n_dot_v);
    float lobe = anisotropic_ggx(vec2(mix(alpha, 1.0, square(s.anisotropy)), alpha), halfway * s.grain, view, light * s.grain);
#else
    float lobe = ggx(alpha, n_dot_h, s.n_dot_v, n_dot_l);
#endif
    sum.behind += color * max(-dot(s.normal, light), 0.0) / PI;
    color *= visibility;
    sum.diffuse += color * n_dot_l / PI * (1.0 - mix(s.dielectric_f0, vec3(s.f90), grazing));
    sum.specular += color * n_dot_l * lobe * fresnel;
#ifdef SHEEN
    sum.sheen += color * n_dot_l * charlie(square(s.sheen_roughness), n_dot_h, s.n_dot_v, n_dot_l);
#endif
#ifdef CLEARCOAT
    vec3 cosines = clamp(s.coat_normal * mat3(halfway, s.view, light), 0.0, 1.0);
    sum.coat += color * cosines.z * mix(0.04, 1.0, grazing) * ggx(max(square(s.coat_roughness), 0.01), cosines.x, cosines.y, cosines.z);
#endif
}

void add_lights(inout Radiance sum)
{
#if CASCADE_COUNT > 0
    float visibility = sun_visibility(s.basis[2]);
#else
    float visibility = 1.0;
#endif
#if defined(ONLY_SUN)
    add_light(sum, lights[0].xyz, lights[1].rgb, visibility);
#elif defined(LIGHTS)
    for (int i = 0; i < 5 * light_count; i += 5) {
        vec3 to_light = lights[i].xyz - lights[i].w * world_position;
        vec3 light = unit(to_light);
        float squared = dot(to_light, to_light);
        float cone = clamp(lights[i + 1].w - lights[i + 4].w * dot(lights[i + 2].xyz, light), 0.0, 1.0);
        float window = max(1.0 - square(squared * lights[i + 3].w), 0.0);
#ifdef LOCAL_SHADOWS
        if (lights[i + 4].y > 0.0) {
            mat3 basis = mat3(lights[i + 3].xyz, cross(lights[i + 3].xyz, lights[i + 2].xyz), -lights[i + 2].xyz);
            visibility = local_visibility(-to_light, s.basis[2], basis, lights[i + 4].xyz);
        }
#endif
        add_light(sum, light, lights[i + 1].rgb * (cone * cone * window / (squared + lights[i + 2].w)), visibility);
        visibility = 1.0;
    }
#endif
}

// Returns linear light, and how much of a transparent background it covers.
vec4 shade(vec3 base)
{
    read_material(base);
    vec3 albedo;
    Radiance sum = environment_radiance(albedo);
    add_lights(sum);
    vec3 color = s.diffuse * sum.diffuse;
    float coverage = 1.0;
#ifdef DIFFUSE_TRANSMISSION
    vec3 tint = (1.0 - s.metallic) * factor_diffuse_transmission_color * map_diffuse_transmission_color.rgb;
    color = mix(color, tint * sum.behind, factor_diffuse_transmission * value_diffuse_transmission);
#endif
#ifdef TRANSMISSION
    vec3 ray;
    vec4 behind = refracted_backdrop(s.view, s.normal, s.roughness, ray);
    vec3 passed = s.diffuse * (1.0 - albedo) * volume_transmittance(length(ray));

    // Alpha can only stand for the grey part of the filter. Its tint is shown as if on light grey.
    float grey = smallest(passed);
    color = mix(color, passed * behind.rgb + 0.6 * (1.0 - behind.a) * (passed - grey), s.transmission);
    coverage -= s.transmission * grey * (1.0 - behind.a);
#endif
    color += sum.specular;
#ifdef SHEEN
    color = color * (1.0 - largest(s.sheen) * min(integrated_brdf(s.n_dot_v, s.sheen_roughness).z, 1.0)) + s.sheen * sum.sheen;
#endif
    color += factor_emissive * map_emissive.rgb;
#ifdef CLEARCOAT
    float coat_fresnel = mix(0.04, 1.0, schlick_weight(clamp(dot(s.coat_normal, s.view), 0.0, 1.0)));
    color = color * (1.0 - s.coat * coat_fresnel) + s.coat * sum.coat;
#endif
    return vec4(color, coverage);
}

#if CHANNEL > 0
vec3 uv_pattern(vec2 uv)
{
    return vec3(fract(uv), 0.25 + 0.5 * mod(dot(floor(8.0 * uv), vec2(1)), 2.0));
}

// In the order of kiln_render_channel. Data is shown as it is stored, without the sRGB curve.
vec3 channel_color(vec4 base)
{
    vec3 channels[10] = vec3[](to_srgb(base.rgb), vec3(factor_metallic * value_metallic),
                               vec3(factor_roughness * value_roughness), 0.5 + 0.5 * s.normal, vec3(value_occlusion),
                               to_srgb(factor_emissive * map_emissive.rgb), vec3(base.a), to_srgb(vertex_color.rgb),
                               uv_pattern(uv_set0), uv_pattern(uv_set1));
    return channels[CHANNEL - 1];
}
#endif

void main()
{
    sample_maps();
    read_geometry();
    vec4 base = base_color();
    test_alpha(base.a);
#if CHANNEL > 0
    pixel = vec4(channel_color(base), 1);
#else
#ifdef UNLIT
    vec4 light = vec4(base.rgb, 1);
#else
    vec4 light = shade(base.rgb);
#endif
#ifdef TRANSMISSION
    // A reflection on clear glass needs at least its own brightness as alpha.
    light.a = clamp(max(light.a, exposure * largest(light.rgb)), 1e-3, 1.0);
    light.rgb /= light.a;
#endif
#ifndef EXACT_COLOR
    light.rgb = tone_map(light.rgb);
#endif
    pixel = vec4(to_srgb(light.rgb), 1) * light.a * mix(1.0, base.a, blends);
#endif
}
