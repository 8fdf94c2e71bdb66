// Two tones and an outline. It knows nothing of skins: the vertices come already posed.
#shader vertex
#version 330
in vec4 position;
in vec3 normal;
in vec2 uv;
uniform mat4 m2w;
layout(std140) uniform OK_Matrices {
    mat4 projection;
    mat4 view;
    vec4 view_position;
};
out vec3 world_normal, to_eye;
out vec2 texture_place;

void main()
{
    vec4 world = m2w * position;
    world_normal = mat3(m2w) * normal;
    to_eye = view_position.xyz - world.xyz;
    texture_place = uv;
    gl_Position = projection * view * world;
}

#shader fragment
#version 330
layout(std140) uniform OK_Lights {
    vec4 sun_direction, sun_intensities;
};
uniform sampler2D mainTex;
in vec3 world_normal, to_eye;
in vec2 texture_place;
out vec4 pixel;

void main()
{
    vec3 normal = normalize(world_normal);
    float tone = dot(normal, -normalize(sun_direction.xyz)) > 0.3 ? 1.0 : 0.6;
    float outline = step(0.3, dot(normal, normalize(to_eye)));
    pixel = vec4(texture(mainTex, texture_place).rgb * tone * outline, 1);
}
