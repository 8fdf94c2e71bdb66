// A glowing, churning surface that needs no light.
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
out vec3 place;
out float facing;

void main()
{
    vec4 world = m2w * position;
    place = position.xyz;
    facing = dot(normalize(mat3(m2w) * normal), normalize(view_position.xyz - world.xyz));
    gl_Position = projection * view * world;
}

#shader fragment
#version 330
uniform float time;
uniform vec4 base_color;
in vec3 place;
in float facing;
out vec4 pixel;

void main()
{
    vec3 waves = sin(26.0 * place + 2.0 * sin(17.0 * place.yzx + time));
    float heat = facing + 0.08 * (waves.x + waves.y + waves.z);
    pixel = vec4(base_color.rgb * vec3(1, 0.55, 0.2) + vec3(0.6, 0.55, 0.45) * heat, 1);
}
