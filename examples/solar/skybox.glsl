// Stars on the inside of a cube that travels with the camera.
#prop Cull front

#shader vertex
#version 330
in vec4 position;
uniform mat4 m2w;
layout(std140) uniform OK_Matrices {
    mat4 projection;
    mat4 view;
    vec4 view_position;
};
out vec3 way;

void main()
{
    way = position.xyz;
    gl_Position = projection * vec4(mat3(view) * mat3(m2w) * position.xyz, 1);
}

#shader fragment
#version 330
in vec3 way;
out vec4 pixel;

void main()
{
    vec3 place = 110.0 * normalize(way);
    float luck = fract(9137.0 * sin(dot(floor(place), vec3(12.7, 31.1, 74.3))));
    float star = smoothstep(0.3, 0.0, length(fract(place) - 0.5)) * smoothstep(0.85, 1.0, luck);
    pixel = vec4(vec3(0.01, 0.015, 0.04) + star, 1);
}
