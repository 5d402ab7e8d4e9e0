//! The Cube A tab. One pass draws its six faces, one above another, from +X at the bottom to -Z at the top.

use crate::formats::standalone::main_image::{RESOLUTION, globals};
use crate::shader::token::{self, Position, Token};

pub const CUBE: &str = "Cube A";
/// As on the site.
pub const SIDE: u32 = 1024;

/// Shows the cube in channel 0 in all directions, with -Z in the middle.
pub const PANORAMA: &str = "void mainImage(out vec4 color, vec2 at) {
    vec2 angles = radians(vec2(360.0, 180.0)) * (at / iResolution.xy - 0.5);
    color = texture(iChannel0, vec3(sin(angles.x), tan(angles.y), -cos(angles.x)));
}";

/// The directions are those of OpenGL's table of a cube's faces.
const MAIN: &str = "void main() {
    int face = int(gl_FragCoord.y / sl_side);
    sl_face_coord = gl_FragCoord - vec4(0.0, float(face) * sl_side, 0.0, 0.0);
    vec2 p = 2.0 * sl_face_coord.xy / sl_side - 1.0;
    vec3 rays[6] = vec3[](vec3(1.0, -p.y, -p.x), vec3(-1.0, -p.y, p.x), vec3(p.x, 1.0, p.y),
        vec3(p.x, -1.0, -p.y), vec3(p.x, -p.y, 1.0), vec3(-p.x, -p.y, -1.0));
    vec4 color = vec4(0.0);
    mainCubemap(color, sl_face_coord.xy, vec3(0.0), normalize(rays[face % 6]));
    gl_FragColor = color;
}";

/// Adds a `main` that calls `mainCubemap`. The tab's own pixel coordinates and resolution become those of one face.
pub fn wrap(tokens: &mut Vec<Token>, start: Position) {
    let entry = tokens.iter().find(|token| token.is("mainCubemap")).map_or(start, |token| token.at);
    for token in tokens.iter_mut() {
        match token.str() {
            "gl_FragCoord" => token.text = "sl_face_coord".into(),
            "main" => token.text = "sl_own_main".into(),
            _ => {}
        }
    }
    let mut head = format!("const float sl_side = {SIDE}.0;\nvec4 sl_face_coord;\n");
    if !globals(tokens).contains(&RESOLUTION.into()) {
        head += &format!("const vec3 {RESOLUTION} = vec3(sl_side, sl_side, 1.0);");
    }
    tokens.splice(..0, token::generated(&head, start));
    tokens.extend(token::generated(MAIN, entry));
}
