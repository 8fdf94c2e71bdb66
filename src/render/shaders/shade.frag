// Metallic-roughness shading as glTF defines it, under punctual lights and a sky.
const float PI = 3.14159265;
const int MAX_LIGHTS = 16;

uniform vec3 factors; // metallic, roughness, and 1 if alpha blends
uniform vec3 emissive;
uniform vec4 eye; // a point, or with w = 0 the direction to it
uniform vec3 sky, ground, sky_up;
uniform int light_count;
uniform vec4 lights[3 * MAX_LIGHTS]; // place as for the eye; colour and cone offset; axis times cone scale, and softening
uniform sampler2DShadow shadow_map;   // of the first light
uniform mat4 world_to_shadow;
uniform float shadow_texel; // in the world; 0 without shadows

out vec4 pixel;

vec3 shading_normal(vec3 smooth_normal)
{
#ifdef NORMAL_MAP
    vec3 local = 2.0 * TEXEL(NORMAL).xyz - 1.0;
    local.xy *= strength_of(NORMAL);
    vec3 bitangent = surface.tangent.w * cross(surface.normal, surface.tangent.xyz);
    return normalize(mat3(surface.tangent.xyz, bitangent, surface.normal) * local);
#else
    return smooth_normal;
#endif
}

// The point is lifted off its surface, which must not shade itself.
float sunshine(vec3 normal)
{
    vec3 place = (world_to_shadow * vec4(surface.position + 2.5 * shadow_texel * normal, 1)).xyz * 0.5 + 0.5;
    vec2 spread = vec2(0.9, 0.4) / vec2(textureSize(shadow_map, 0));
    return 0.25 * (texture(shadow_map, place + vec3(spread, 0)) + texture(shadow_map, place - vec3(spread, 0)) +
                   texture(shadow_map, place + vec3(-spread.y, spread.x, 0)) +
                   texture(shadow_map, place + vec3(spread.y, -spread.x, 0)));
}

// GGX, with Smith's height-correlated visibility.
float highlight(float alpha, float to_half, float to_eye, float to_light)
{
    float squared = alpha * alpha;
    float lobe = to_half * to_half * (squared - 1.0) + 1.0;
    float masking = to_light * sqrt(mix(to_eye * to_eye, 1.0, squared)) + to_eye * sqrt(mix(to_light * to_light, 1.0, squared));
    return squared / (2.0 * PI * lobe * lobe * masking + 1e-9);
}

vec3 shade(vec3 color)
{
    float metallic = factors.x;
    float roughness = factors.y;
    float openness = 1.0;
#ifdef METALLIC_MAP
    metallic *= value_of(METALLIC, TEXEL(METALLIC));
#endif
#ifdef ROUGHNESS_MAP
    roughness *= value_of(ROUGHNESS, TEXEL(ROUGHNESS));
#endif
#ifdef OCCLUSION_MAP
    openness = mix(1.0, TEXEL(OCCLUSION).r, strength_of(OCCLUSION));
#endif
    vec3 view = normalize(eye.xyz - eye.w * surface.position);

    // The side that is seen is the lit one, however the faces wind.
    vec3 face = normalize(cross(normalize(dFdx(surface.position)), normalize(dFdy(surface.position))));
#ifdef NORMALS
    vec3 smooth_normal = normalize(surface.normal);
    float side = dot(smooth_normal, face) < -0.1 ? -1.0 : 1.0;
    vec3 normal = side * shading_normal(smooth_normal);
    face = side * smooth_normal;
#else
    vec3 normal = face;
#endif
    float to_eye = clamp(dot(normal, view), 1e-3, 1.0);
    float alpha = max(roughness * roughness, 0.01);
    vec3 diffuse = color * (1.0 - metallic);
    vec3 head_on = mix(vec3(0.04), color, metallic);

    float mirrored = dot(normalize(mix(reflect(-view, normal), normal, alpha)), sky_up);
    float horizon = 0.15 + 0.85 * roughness;
    vec3 reflected = mix(ground, 1.5 * sky, smoothstep(-horizon, horizon, mirrored));
    vec3 grazing = head_on + (max(vec3(1.0 - roughness), head_on) - head_on) * pow(1.0 - to_eye, 5.0);
    vec3 result = openness * (diffuse * mix(ground, sky, 0.5 + 0.5 * dot(normal, sky_up)) + grazing * reflected);

    float shadow = shadow_texel > 0.0 ? sunshine(face) : 1.0;
    for (int i = 0; i < light_count; i++) {
        vec3 way = lights[3 * i].xyz - lights[3 * i].w * surface.position;
        vec3 light = normalize(way);
        vec3 halfway = normalize(light + view);
        float to_light = max(dot(normal, light), 0.0);
        float cone = clamp(lights[3 * i + 1].w - dot(lights[3 * i + 2].xyz, light), 0.0, 1.0);
        vec3 fresnel = mix(head_on, vec3(1), pow(1.0 - clamp(dot(halfway, view), 0.0, 1.0), 5.0));
        vec3 response = (1.0 - fresnel) * diffuse / PI + fresnel * highlight(alpha, max(dot(normal, halfway), 0.0), to_eye, to_light);
        result += response * lights[3 * i + 1].rgb * (shadow * to_light * cone * cone / (dot(way, way) + lights[3 * i + 2].w));
        shadow = 1.0;
    }
    vec3 glow = emissive;
#ifdef EMISSIVE_MAP
    glow *= TEXEL(EMISSIVE).rgb;
#endif
    return result + glow;
}

// Colours up to the knee stay as they are, and brighter ones approach white.
vec3 compress(vec3 color)
{
    const float KNEE = 0.75;
    vec3 excess = max(color - KNEE, 0.0);
    return min(color, KNEE) + excess / (1.0 + excess / (1.0 - KNEE));
}

void main()
{
    vec4 color = surface_color();
#ifndef UNLIT
    color.rgb = compress(shade(color.rgb));
#endif
    vec3 encoded = mix(1.055 * pow(color.rgb, vec3(1.0 / 2.4)) - 0.055, 12.92 * color.rgb, lessThan(color.rgb, vec3(0.0031308)));
    pixel = vec4(encoded, 1) * mix(1.0, color.a, factors.z);
}
