#version 300 es
uniform mat4 u_modelViewProjectionMatrix, u_modelMatrix;
in vec3 a_position, a_normal;
in vec2 a_uv;
out vec3 v_normal;
out vec2 v_uv;

void main() {
    v_normal = transpose(inverse(mat3(u_modelMatrix))) * a_normal;
    v_uv = a_uv;
    gl_Position = u_modelViewProjectionMatrix * vec4(a_position, 1.0);
}
