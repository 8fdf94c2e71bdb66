// Morphs and skins a vertex. The program's variant defines what the mesh has.
layout(location = 0) in vec3 position;
layout(location = 1) in vec3 normal;
layout(location = 2) in vec2 uv0;
layout(location = 3) in vec4 color;
layout(location = 4) in vec4 tangent;
layout(location = 5) in vec2 uv1;
layout(location = 6) in vec2 uv2;
layout(location = 7) in vec2 uv3;
layout(location = 8) in mat4 node_to_world;

uniform mat4 world_to_clip;        // for a capture, to the node's space
uniform samplerBuffer pose;        // three rows for each joint, and two morph deltas for each vertex
uniform usamplerBuffer influences; // a joint in the low half, and its weight in the high half
uniform ivec3 deformation;         // the first joint's texel, influences per vertex, the first delta's texel

out vec3 world_position, world_normal, world_scale;
out vec4 world_tangent, vertex_color;
out vec2 uv_set0, uv_set1, uv_set2, uv_set3;

#ifdef CAPTURE
out vec3 captured_position, captured_normal;
out vec4 captured_tangent;
#endif

mat4 skin_matrix()
{
    mat4 rows = mat4(vec4(0), vec4(0), vec4(0), vec4(0, 0, 0, 1));
    for (int i = 0; i < deformation.y; i++) {
        uint influence = texelFetch(influences, gl_VertexID * deformation.y + i).r;
        int joint = deformation.x + 3 * int(influence & 0xFFFFu);
        float weight = float(influence >> 16) / 65535.0;
        if (weight == 0.0) {
            break;
        }
        rows[0] += weight * texelFetch(pose, joint);
        rows[1] += weight * texelFetch(pose, joint + 1);
        rows[2] += weight * texelFetch(pose, joint + 2);
    }
    return transpose(rows);
}

void main()
{
    vec3 point = position;
    vec3 direction = normal;
#ifdef MORPHS
    point += texelFetch(pose, deformation.z + 2 * gl_VertexID).xyz;
    direction += texelFetch(pose, deformation.z + 2 * gl_VertexID + 1).xyz;
#endif
#ifdef SKIN
    mat4 model_matrix = skin_matrix();
#else
    mat4 model_matrix = node_to_world;
#endif
    mat3 axes = mat3(model_matrix);
    world_scale = vec3(length(axes[0]), length(axes[1]), length(axes[2]));
    axes /= max(max(world_scale.x, world_scale.y), max(world_scale.z, 1e-30));
    mat3 cofactors = mat3(cross(axes[1], axes[2]), cross(axes[2], axes[0]), cross(axes[0], axes[1]));
    float handedness = dot(axes[0], cofactors[0]) < 0.0 ? -1.0 : 1.0;

    world_position = (model_matrix * vec4(point, 1)).xyz;
    world_normal = handedness * normalize(cofactors * direction);
    world_tangent = vec4(normalize(axes * tangent.xyz), handedness * sign(tangent.w));
    vertex_color = color;
    uv_set0 = uv0;
    uv_set1 = uv1;
    uv_set2 = uv2;
    uv_set3 = uv3;
    gl_Position = world_to_clip * vec4(world_position, 1);
#ifdef CAPTURE
    captured_position = gl_Position.xyz;
    captured_normal = normalize(world_normal * mat3(node_to_world));
    captured_tangent = vec4(normalize(mat3(world_to_clip) * world_tangent.xyz), sign(tangent.w));
#endif
}
