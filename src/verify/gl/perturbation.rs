//! What a wobbled drawing changes in the source.

use crate::shader::token::{self, Token};

/// Moves the geometry, in device coordinates; and what `gl_FragCoord` reads, in pixels.
pub const SHIFT: &str = "sl_shift";

/// What `gl_FragCoord` is multiplied by.
pub const STRIDE: &str = "sl_stride";

/// Errors as large as a driver may make, the way that a sine's goes, and other results where GLSL defines none.
pub fn inexact((error, breaks_ties): (f32, bool)) -> String {
    // A sampler may hold coordinates in 16 bits, which decides a tie between two texels.
    let (scale, nudge) = if error > 0.0 { ("1.0000002", "2e-5") } else { ("0.9999998", "-2e-5") };
    let ties = if breaks_ties { "\n#define step(edge, x) step((edge) * sl_scale, x)" } else { "" };
    format!("#define sl_scale {scale}\n#define sl_error ({error:e})\n#define sl_nudge ({nudge})\n{INEXACT}{ties}")
}

const INEXACT: &str = "\
#define sl_place(x) (min(max(x, -1e9), 1e9) + sl_nudge)
#define sin(x) (sin((x) * sl_scale) + sl_error)
#define cos(x) (cos((x) * sl_scale) + sl_error)
#define fract(x) fract((x) * sl_scale)
#define pow(x, y) pow(abs(x), y)
#define sqrt(x) sqrt(abs(x))
#define inversesqrt(x) inversesqrt(abs(x))
#define log(x) log(abs(x))
#define log2(x) log2(abs(x))
#define asin(x) asin(clamp(x, -1.0, 1.0))
#define acos(x) acos(clamp(x, -1.0, 1.0))";

/// Code in which `gl_FragCoord` moves with the geometry, and takes its stride.
pub fn placed(tokens: &[Token]) -> Vec<Token> {
    let moved = format!("((gl_FragCoord + vec4({SHIFT}.zw, 0.0, 0.0)) * vec4({STRIDE}, {STRIDE}, 1.0, 1.0))");
    let place =
        |token: &Token| if token.is("gl_FragCoord") { token::generated(&moved, token.site) } else { vec![*token] };
    tokens.iter().flat_map(place).collect()
}

/// A function in which textures are read a little to one side, and never at a place that is not a number.
pub fn function(tokens: &[Token]) -> Vec<Token> {
    // For each open bracket: the commas so far, if it is a lookup's.
    let (mut wobbled, mut open) = (Vec::<Token>::new(), Vec::<Option<usize>>::new());
    for token in tokens {
        let ours = |text: &str| token::generated(text, token.site);
        if matches!(token.str(), "," | ")") && open.last() == Some(&Some(1)) {
            wobbled.extend(ours(")"));
        }
        let is_lookup = wobbled.last().is_some_and(|name| matches!(name.str(), "texture" | "texture2D" | "textureLod"));
        wobbled.push(*token);
        match (token.str(), open.last_mut()) {
            ("(", _) => open.push(is_lookup.then_some(0)),
            (")", _) => _ = open.pop(),
            (",", Some(Some(commas))) => {
                *commas += 1;
                wobbled.extend(ours(if *commas == 1 { "sl_place(" } else { "" }));
            }
            _ => {}
        }
    }
    wobbled
}
