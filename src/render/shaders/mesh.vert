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
uniform samplerBuffer pose;        // three rows for each joint; and each active morph's start and weight
uniform usamplerBuffer influences; // a joint in the low half, and its weight in the high one
uniform samplerBuffer deltas;      // of the position and the normal, by morph and vertex
uniform ivec4 deformation;         // the first joint, influences a vertex, the first morph, morphs
uniform int vertex_count;

out Surface {
    vec3 position;
    vec3 normal;
    vec4 tangent;
    vec4 color;
    vec2 uvs[4];
} surface;

#ifdef CAPTURE
out vec3 captured_position;
out vec3 captured_normal;
#endif

mat4 skinning()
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
    for (int i = 0; i < deformation.w; i++) {
        vec2 morph = texelFetch(pose, deformation.z + i).xy;
        int first = 2 * (int(morph.x) * vertex_count + gl_VertexID);
        point += morph.y * texelFetch(deltas, first).xyz;
        direction += morph.y * texelFetch(deltas, first + 1).xyz;
    }
#endif
#ifdef SKIN
    mat4 placement = skinning();
#else
    mat4 placement = node_to_world;
#endif
    mat3 axes = mat3(placement);
    axes /= max(max(length(axes[0]), length(axes[1])), max(length(axes[2]), 1e-30));
    mat3 cofactors = mat3(cross(axes[1], axes[2]), cross(axes[2], axes[0]), cross(axes[0], axes[1]));
    float handedness = dot(axes[0], cofactors[0]) < 0.0 ? -1.0 : 1.0;

    surface.position = (placement * vec4(point, 1)).xyz;
    surface.normal = handedness * normalize(cofactors * direction);
    surface.tangent = vec4(normalize(axes * tangent.xyz), handedness * sign(tangent.w));
    surface.color = color;
    surface.uvs = vec2[4](uv0, uv1, uv2, uv3);
    gl_Position = world_to_clip * vec4(surface.position, 1);
#ifdef CAPTURE
    captured_position = gl_Position.xyz;
    captured_normal = normalize(surface.normal * mat3(node_to_world));
#endif
}
