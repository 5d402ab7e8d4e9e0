// Copies the stage's shadows of its scenery into the shadow map of a Cocos effect, whose rows count from the bottom.

struct Copy {
    // From this map's clip space to that of the scenery's.
    to_scenery: mat4x4f,
}

@group(0) @binding(0) var<uniform> copy: Copy;
@group(0) @binding(1) var scenery: texture_depth_2d;

struct Varyings {
    @builtin(position) position: vec4f,
    @location(0) there: vec3f,
}

struct Texel {
    @location(0) digits: vec4f,
    @builtin(frag_depth) depth: f32,
}

@vertex
fn vertex(@location(2) uv: vec2f) -> Varyings {
    return Varyings(vec4f(uv, 0.0, 1.0), (copy.to_scenery * vec4f(uv.x, -uv.y, 0.5, 1.0)).xyz);
}

@fragment
fn fragment(in: Varyings) -> Texel {
    let at = (in.there.xy * vec2f(0.5, -0.5) + 0.5) * vec2f(textureDimensions(scenery));
    let depth = 0.5 + (textureLoad(scenery, vec2i(at), 0) - in.there.z) / copy.to_scenery[2].z;
    // Only what lies well towards the sun casts a shadow. The ground's coarse texels would speckle the model.
    if depth > 0.25 || max(abs(in.there.x), abs(in.there.y)) >= 1.0 {
        discard;
    }
    return Texel(vec4f(0.0), 0.0);
}
