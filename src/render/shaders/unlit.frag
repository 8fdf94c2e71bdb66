// The sky box, and the error patterns for a broken shader, material or texture.
in Surface {
    vec3 position;
    vec3 normal;
    vec3 to_eye;
    vec2 uv;
} surface;

uniform sampler2D skyTexture;
uniform vec4 base_color = vec4(1);
uniform float intensity = 1.0;
uniform float time;

out vec4 pixel;

void main()
{
#if defined(SKYBOX)
    vec3 color = texture(skyTexture, surface.uv).rgb * base_color.rgb * intensity;
#elif defined(RINGS)
    vec3 color = vec3(1, 0, 1) * (0.7 + 0.3 * sin(0.8 * length(gl_FragCoord.xy) - 6.0 * time));
#elif defined(CHECKS)
    vec3 color = vec3(1, 0, 1) * mod(dot(floor(gl_FragCoord.xy / 8.0), vec2(1)), 2.0);
#else
    vec3 color = mod(gl_FragCoord.x + gl_FragCoord.y, 12.0) < 6.0 ? vec3(1, 0, 1) : vec3(1, 1, 0);
#endif
    pixel = vec4(color, 1);
}
