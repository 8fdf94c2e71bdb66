// One triangle that covers the viewport.
out vec2 corner;

void main()
{
    corner = vec2(gl_VertexID == 1 ? 3 : -1, gl_VertexID == 2 ? 3 : -1);
    gl_Position = vec4(corner, 0, 1);
}
