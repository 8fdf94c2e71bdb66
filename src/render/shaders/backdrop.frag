// Turns the frame so far back into linear light, for transmissive materials to sample. The
// background was not tone mapped, and has an alpha of 0 here even if it will be opaque.
uniform sampler2D frame;
uniform bool is_opaque;

out vec4 pixel;

void main()
{
    vec4 shown = texelFetch(frame, ivec2(gl_FragCoord.xy), 0);
    if (is_opaque) {
        vec3 color = from_srgb(shown.rgb);
        pixel = vec4(mix(color / exposure, undo_tone_map(color), shown.a), 1);
    } else {
        pixel = shown.a * vec4(undo_tone_map(from_srgb(shown.rgb / max(shown.a, 1e-3))), 1);
    }
}
