layout(location = 0) in vec3 position;

uniform mat4 world_to_clip;
uniform vec3 origin;

void main()
{
    gl_Position = world_to_clip * vec4(position - origin, 1);
}
