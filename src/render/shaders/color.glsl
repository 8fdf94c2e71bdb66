// The sRGB curve, and Khronos PBR Neutral tone mapping with its inverse.
const float COMPRESSION_START = 0.76, HEADROOM = 1.0 - COMPRESSION_START, DESATURATION = 0.15;

uniform float exposure;

float smallest(vec3 v)
{
    return min(v.x, min(v.y, v.z));
}

float largest(vec3 v)
{
    return max(v.x, max(v.y, v.z));
}

vec3 to_srgb(vec3 color)
{
    return mix(1.055 * pow(max(color, 1e-6), vec3(1.0 / 2.4)) - 0.055, 12.92 * color, lessThan(color, vec3(0.0031308)));
}

vec3 from_srgb(vec3 color)
{
    return mix(pow((color + 0.055) / 1.055, vec3(2.4)), color / 12.92, lessThan(color, vec3(0.04045)));
}

vec3 tone_map(vec3 color)
{
    color = clamp(exposure * color, 0.0, 1e6);
    float low = min(smallest(color), 0.08);
    color -= low - 6.25 * low * low;
    float peak = max(largest(color), COMPRESSION_START);
    float new_peak = 1.0 - HEADROOM * HEADROOM / (peak + HEADROOM - COMPRESSION_START);
    return mix(vec3(new_peak), color * (new_peak / peak), 1.0 / (DESATURATION * (peak - new_peak) + 1.0));
}

vec3 undo_tone_map(vec3 color)
{
    float new_peak = clamp(largest(color), COMPRESSION_START, 0.99);
    float peak = HEADROOM * HEADROOM / (1.0 - new_peak) - HEADROOM + COMPRESSION_START;
    color = max(mix(vec3(new_peak), color, DESATURATION * (peak - new_peak) + 1.0), 0.0) * (peak / new_peak);
    float low = min(smallest(color), 0.04);
    return (color + sqrt(low / 6.25) - low) / exposure;
}
