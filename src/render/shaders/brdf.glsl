// The terms of glTF's material model and its KHR_materials extensions.
const float PI = 3.14159265;

float square(float x)
{
    return x * x;
}

float schlick_weight(float cosine)
{
    return square(square(1.0 - cosine)) * (1.0 - cosine);
}

float reflectance_between(float ior, float outer_ior)
{
    return square((ior - outer_ior) / (ior + outer_ior));
}

// GGX times Smith's height-correlated visibility.
float ggx(float alpha, float n_dot_h, float n_dot_v, float n_dot_l)
{
    float squared = alpha * alpha;
    float lobe = n_dot_h * n_dot_h * (squared - 1.0) + 1.0;
    float masking = n_dot_l * sqrt(mix(n_dot_v * n_dot_v, 1.0, squared)) + n_dot_v * sqrt(mix(n_dot_l * n_dot_l, 1.0, squared));
    return squared / (2.0 * PI * lobe * lobe * masking + 1e-12);
}

// The same with a roughness along each tangent. The vectors are in tangent space.
float anisotropic_ggx(vec2 alpha, vec3 halfway, vec3 view, vec3 light)
{
    vec3 stretched = halfway / vec3(alpha, 1);
    float masking = light.z * length(vec3(alpha, 1) * view) + view.z * length(vec3(alpha, 1) * light);
    return 1.0 / (2.0 * PI * alpha.x * alpha.y * square(dot(stretched, stretched)) * max(masking, 1e-6));
}

// Estevez and Kulla's Charlie distribution, with Neubelt and Pettineo's visibility.
float charlie(float alpha, float n_dot_h, float n_dot_v, float n_dot_l)
{
    float distribution = (2.0 + 1.0 / alpha) * pow(max(1.0 - n_dot_h * n_dot_h, 1e-4), 0.5 / alpha) / (2.0 * PI);
    return distribution / (4.0 * (n_dot_l + n_dot_v - n_dot_l * n_dot_v));
}

// What is reflected after more than one bounce between microfacets (Fdez-Aguera, 2019).
vec3 multiple_scattering(vec3 single, vec3 f0, vec2 brdf)
{
    vec3 bounce = (1.0 - brdf.x - brdf.y) * (f0 + (1.0 - f0) / 21.0);
    return single * bounce / (1.0 - bounce);
}

// The Fourier transform of the XYZ colour matching functions, as Belcour and Barla fit it with
// Gaussians (2017), in linear sRGB. `path` is the optical path difference in micrometres.
vec3 spectral_response(float path, vec3 shift)
{
    const vec4 WEIGHTS = vec4(0.8466, 1.0002, 1.0012, 0.1539);
    const vec4 FREQUENCIES = vec4(1.6810, 1.7953, 2.2084, 2.2399);
    const vec4 VARIANCES = vec4(0.0043278, 0.0093046, 0.0066121, 0.0045282);
    const mat3 XYZ_TO_RGB = mat3(3.2405, -0.9693, 0.0556, -1.5371, 1.8760, -0.2040, -0.4985, 0.0416, 1.0572);
    float phase = 2.0 * PI * path;
    vec4 lobes = WEIGHTS * cos(FREQUENCIES * phase + shift.xyzx) * exp(-VARIANCES * phase * phase);
    return XYZ_TO_RGB * (lobes.xyz + vec3(lobes.w, 0, 0));
}

// The reflectance of a thin film, `thickness` nanometres thick, over a base: an Airy sum to the
// second order.
vec3 thin_film(float ior, float thickness, vec3 base_f0, float n_dot_v)
{
    ior = mix(1.0, ior, smoothstep(0.0, 0.03, thickness));
    float inner_cosine = sqrt(max(1.0 - (1.0 - n_dot_v * n_dot_v) / (ior * ior), 0.0));
    vec3 root = sqrt(clamp(base_f0, 0.0, 0.9999));
    vec3 base_ior = (1.0 + root) / (1.0 - root);
    vec3 base_ratio = (base_ior - ior) / (base_ior + ior);
    float top = mix(reflectance_between(ior, 1.0), 1.0, schlick_weight(n_dot_v));
    vec3 bottom = mix(base_ratio * base_ratio, vec3(1), schlick_weight(inner_cosine));
    vec3 round_trip = clamp(top * bottom, 1e-5, 0.9999);
    vec3 returned = square(1.0 - top) * bottom / (1.0 - round_trip);
    vec3 shift = PI + PI * vec3(lessThan(base_ior, vec3(ior)));
    float path = 2e-3 * ior * thickness * inner_cosine;
    vec3 first_order = 2.0 * (returned - (1.0 - top)) * sqrt(round_trip);
    return max(top + returned + first_order * (spectral_response(path, shift) +
                                               sqrt(round_trip) * spectral_response(2.0 * path, 2.0 * shift)), 0.0);
}
