const float PI = 3.14159265;

uniform vec3 colors[3]; // top, horizon and bottom
uniform bool has_panorama;
uniform sampler2D panorama; // its middle lies along -Z

in vec3 ray;
out vec4 pixel;

void main()
{
    vec3 direction = normalize(ray);
    vec3 color = mix(colors[1], direction.y > 0.0 ? colors[0] : colors[2], 1.0 - pow(1.0 - min(abs(direction.y), 1.0), 3.0));
    if (has_panorama) {
        color = textureLod(panorama, vec2(0.5 + atan(direction.x, -direction.z) / (2.0 * PI), acos(clamp(direction.y, -1.0, 1.0)) / PI), 0.0).rgb;
    }
    pixel = vec4(color, 1);
}
