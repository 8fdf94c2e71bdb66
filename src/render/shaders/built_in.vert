// The vertex stage of every built-in shader. It uses only the inputs that custom shaders get.
in vec4 position;
in vec3 normal;
in vec2 uv;
in mat4 m2w;

uniform float tiles = 1.0;

layout(std140) uniform OK_Matrices {
    mat4 projection;
    mat4 view;
    vec4 view_position;
};

out Surface {
    vec3 position;
    vec3 normal;
    vec3 to_eye;
    vec2 uv;
} surface;

void main()
{
    vec4 world = m2w * position;
    mat3 axes = mat3(m2w);
    mat3 cofactors = mat3(cross(axes[1], axes[2]), cross(axes[2], axes[0]), cross(axes[0], axes[1]));
    surface.position = world.xyz;
    surface.normal = normalize(sign(dot(axes[0], cofactors[0]) + 1e-30) * (cofactors * normal));
    surface.to_eye = view_position.xyz - world.xyz;
    surface.uv = tiles * uv;
#ifdef SKYBOX
    gl_Position = projection * vec4(mat3(view) * world.xyz, 1);
#else
    gl_Position = projection * view * world;
#endif
}
