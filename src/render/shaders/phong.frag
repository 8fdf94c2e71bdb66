// Phong's ambient, diffuse and specular terms, with no gamma, in the amounts that Overkill's scenes
// were lit for. Light from behind follows Barre-Brisebois and Bouchard, "Approximating
// Translucency" (GDC 2011).
const int POINT_LIGHTS = 8;
const float POINT_AMBIENT = 0.1;
#if defined(STANDARD)
const float SUN_AMBIENT = 0.6, SUN_SHARE = 1.0;
#elif defined(OBJ)
const float SUN_AMBIENT = 0.9, SUN_SHARE = 1.0;
#elif defined(BASE) && defined(DIM_SUN)
const float SUN_AMBIENT = 0.2, SUN_SHARE = 0.2;
#else
const float SUN_AMBIENT = 0.2, SUN_SHARE = 1.0;
#endif

in Surface {
    vec3 position;
    vec3 normal;
    vec3 to_eye;
    vec2 uv;
} surface;

struct PointLight {
    vec4 position;
    vec4 intensities;
    vec4 falloff;
};

layout(std140) uniform OK_Lights {
    PointLight points[POINT_LIGHTS];
    vec4 sun_direction;
    vec4 sun_intensities;
};

uniform vec4 base_color = vec4(1);
uniform float specularity = 1.0;
uniform float intensity = 1.0;
uniform float bumpiness = 1.0;
uniform float distortion = 1.0;
uniform float scatterPower = 1.0;
uniform float scatterScale = 1.0;
uniform float scatterThickness = 1.0;
uniform sampler2D mainTex, bumpTex, specTex, map_ambient;
uniform sampler2DShadow shadow_map;
uniform mat4 world_to_shadow;
uniform float shadow_texel;
uniform float ambient_level;

out vec4 pixel;

vec3 unit(vec3 offset)
{
    return offset * inversesqrt(max(dot(offset, offset), 1e-30));
}

// The map's axes come from how the UVs change across the screen, so a model needs no tangents.
vec3 bumped(vec3 normal)
{
    vec3 across = cross(dFdy(surface.position), normal);
    vec3 along = cross(normal, dFdx(surface.position));
    vec2 uv_across = dFdx(surface.uv);
    vec2 uv_along = dFdy(surface.uv);
    vec3 right = unit(across * uv_across.x + along * uv_along.x);
    vec3 up = -unit(across * uv_across.y + along * uv_along.y);
    vec3 local = 2.0 * texture(bumpTex, surface.uv).xyz - 1.0;
    return unit(bumpiness * (local.x * right + local.y * up) + local.z * normal);
}

float sun_visibility(vec3 normal)
{
    vec4 place = world_to_shadow * vec4(surface.position + 2.5 * shadow_texel * normal, 1);
    return shadow_texel > 0.0 ? texture(shadow_map, place.xyz * 0.5 + 0.5) : 1.0;
}

vec3 response(vec3 to_light, vec3 normal, vec3 to_eye, vec3 shine)
{
    vec3 result = max(dot(normal, to_light), 0.0) + shine * pow(max(dot(to_eye, reflect(-to_light, normal)), 0.0), 32.0);
#if defined(SCATTER) || defined(BASE)
    float through = clamp(dot(to_eye, -(to_light + distortion * normal)), 1e-6, 1.0);
    result += pow(through, scatterPower) * scatterScale * scatterThickness;
#endif
    return result;
}

void main()
{
    vec3 smooth_normal = unit(surface.normal);
    vec3 normal = smooth_normal;
    vec3 to_eye = unit(surface.to_eye);
    vec3 color = base_color.rgb;
    vec3 shine = vec3(specularity);
#if defined(BASE)
    normal = bumped(normal);
    color *= intensity * texture(mainTex, surface.uv).rgb;
    shine *= texture(specTex, surface.uv).rgb;
#elif defined(OBJ)
    color *= texture(map_ambient, surface.uv).rgb;
#endif
    vec3 direct = sun_visibility(smooth_normal) * response(-unit(sun_direction.xyz), normal, to_eye, shine);
    vec3 light = SUN_SHARE * sun_intensities.rgb * (ambient_level * SUN_AMBIENT + direct);
    for (int i = 0; i < POINT_LIGHTS; i++) {
        vec3 offset = points[i].position.xyz - surface.position;
        float attenuation = dot(points[i].falloff.xyz, vec3(1, length(offset), dot(offset, offset))) + 1e-16;
        light += points[i].intensities.rgb * (ambient_level * POINT_AMBIENT + response(unit(offset), normal, to_eye, shine)) / attenuation;
    }
    pixel = vec4(light * color, base_color.a);
}
