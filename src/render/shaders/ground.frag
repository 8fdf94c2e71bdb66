// A contact shadow. It fades towards the picture's edges, which would otherwise cut it off.
uniform sampler2D occlusion;

in vec2 uv;
in vec3 clip;
out vec4 pixel;

void main()
{
    vec2 fade = smoothstep(0.02, 0.3, 1.0 - abs(clip.xy / clip.z));
    pixel = vec4(0, 0, 0, fade.x * sqrt(fade.y) * textureLod(occlusion, uv, 0.0).r);
}
