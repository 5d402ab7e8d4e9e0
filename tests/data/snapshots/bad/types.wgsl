@fragment fn main() -> @location(0) vec4f {
    return vec3f(1.0);
}
