const float PI = 3.14159265;

uniform mat3 rays;      // from the picture's centre to its right and top edges, and to that centre
uniform vec3 colors[3]; // top, horizon and bottom
uniform bool has_panorama;
uniform sampler2D panorama; // its middle lies along -Z

in vec2 corner;
out vec4 pixel;

void main()
{
    vec3 direction = normalize(rays * vec3(corner, 1));
    vec3 color = mix(colors[1], direction.y > 0.0 ? colors[0] : colors[2], 1.0 - pow(1.0 - min(abs(direction.y), 1.0), 3.0));
    if (has_panorama) {
        vec2 uv = vec2(0.5 + atan(direction.x, -direction.z) / (2.0 * PI), acos(clamp(direction.y, -1.0, 1.0)) / PI);
        color = textureLod(panorama, uv, 0.0).rgb;
    }
    pixel = vec4(color, 1);
}
