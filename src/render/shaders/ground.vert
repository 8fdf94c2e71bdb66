// A horizontal rectangle, as a strip of four vertices.
uniform mat4 map_to_clip;
uniform vec4 rectangle; // the part of the map that has any shadow

out vec2 uv;
out vec3 clip;

void main()
{
    uv = vec2(gl_VertexID % 2 == 0 ? rectangle.x : rectangle.z, gl_VertexID < 2 ? rectangle.y : rectangle.w);
    gl_Position = map_to_clip * vec4(uv, 0, 1);
    clip = gl_Position.xyw;
    gl_Position.z = 0.0;
}
