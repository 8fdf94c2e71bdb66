// A gas giant, lit by the scene's first point light.
#shader vertex
#version 330
in vec4 position;
in vec3 normal;
uniform mat4 m2w;
layout(std140) uniform OK_Matrices {
    mat4 projection;
    mat4 view;
    vec4 view_position;
};
out vec3 world_position, world_normal;
out float height;

void main()
{
    world_position = (m2w * position).xyz;
    world_normal = mat3(m2w) * normal;
    height = position.y;
    gl_Position = projection * view * vec4(world_position, 1);
}

#shader fragment
#version 330
struct Light {
    vec4 position, intensities, falloff;
};
layout(std140) uniform OK_Lights {
    Light light[1];
    vec4 sun_direction, sun_intensities;
};
uniform vec4 base_color;
uniform vec3 band_color = vec3(0.5);
uniform float band_count = 5.0;
in vec3 world_position, world_normal;
in float height;
out vec4 pixel;

void main()
{
    vec3 color = mix(base_color.rgb, band_color, 0.5 + 0.5 * sin(6.283 * band_count * height));
    float lit = dot(normalize(world_normal), normalize(light[0].position.xyz - world_position));
    pixel = vec4(color * (0.15 + 0.85 * sqrt(max(lit, 0.0))), 1);
}
