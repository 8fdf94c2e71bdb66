// One triangle that covers the picture.
uniform mat3 rays; // to the picture's right edge and top edge from its middle, and to that middle

out vec3 ray;

void main()
{
    vec2 corner = vec2(gl_VertexID == 1 ? 3 : -1, gl_VertexID == 2 ? 3 : -1);
    ray = rays * vec3(corner, 1);
    gl_Position = vec4(corner, 0, 1);
}
