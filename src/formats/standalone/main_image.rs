//! What Shadertoy puts around a shader: its inputs, and a `main` that calls `mainImage`.

use crate::atom::AtomSet;
use crate::shader::token::{self, Position, Token};

/// The size of the target that a tab draws into.
pub const RESOLUTION: &str = "iResolution";

/// What Shadertoy declares for a shader.
const SHADERTOY: [(&str, &str); 10] = [
    ("iResolution", "uniform vec3 iResolution;"),
    ("iTime", "uniform float iTime;"),
    ("iGlobalTime", "uniform float iGlobalTime;"),
    ("iTimeDelta", "uniform float iTimeDelta = 1.0 / 60.0;"),
    ("iFrame", "uniform int iFrame;"),
    ("iFrameRate", "const float iFrameRate = 60.0;"),
    ("iMouse", "uniform vec4 iMouse;"),
    ("iDate", "uniform vec4 iDate;"),
    ("iSampleRate", "const float iSampleRate = 44100.0;"),
    ("iChannelTime", "uniform float iChannelTime[4];"),
];

/// Whether Shadertoy calls a function of this name.
pub fn is_tabs_entry(name: &str) -> bool {
    matches!(name, "mainImage" | "mainCubemap")
}

/// Whether the shader has `mainImage`, and needs anything that [`complete`] adds.
pub fn needs_host(tokens: &[Token]) -> bool {
    tokens.iter().any(|token| token.is("mainImage")) && (!has_main(tokens) || !inputs(tokens, [None; 4]).is_empty())
}

/// Declares the inputs that are used and not declared, and calls `mainImage` if there is no `main`. `types` are those of
/// the channels that have an input. Only a buffer keeps its alpha.
pub fn complete(tokens: &mut Vec<Token>, start: Position, types: [Option<&str>; 4], is_buffer: bool) {
    tokens.splice(..0, token::generated(&inputs(tokens, types), start));
    if let Some(entry) = tokens.iter().find(|token| token.is("mainImage")).filter(|_| !has_main(tokens)).copied() {
        for token in tokens.iter_mut().filter(|token| token.is("main")) {
            token.text = "sl_own_main".into();
        }
        let color = if is_buffer { "color" } else { "vec4(color.rgb, 1.0)" };
        let main = format!(
            "void main() {{\nvec4 color = vec4(0.0);\nmainImage(color, gl_FragCoord.xy);\ngl_FragColor = {color};\n}}"
        );
        tokens.extend(token::generated(&main, entry.at));
    }
}

/// Whether there is a `void main()` that is the entry point, which nothing calls.
fn has_main(tokens: &[Token]) -> bool {
    let takes_nothing = |run: &&[Token]| run[1].is("main") && run[2].is("(") && matches!(run[3].str(), ")" | "void");
    tokens.windows(4).filter(takes_nothing).map(|run| run[0].is("void")).min() == Some(true)
}

/// The declarations of the inputs that the shader mentions, and has no global of its own for.
fn inputs(tokens: &[Token], types: [Option<&str>; 4]) -> String {
    let words: AtomSet = tokens.iter().map(|token| token.text).filter(|word| word.starts_with('i')).collect();
    let (own, mentions) = (globals(tokens), |name: &str| words.contains(&name.into()));
    let lacks = |name: &str| mentions(name) && !own.contains(&name.into());
    let mut text: String =
        SHADERTOY.iter().filter(|(name, _)| lacks(name)).flat_map(|(_, line)| [line, "\n"]).collect();
    let is_used = |channel: usize| {
        mentions(&format!("iChannel{channel}")) || types[channel].is_some() && mentions("iChannelResolution")
    };
    for channel in (0..4).filter(|&channel| is_used(channel) && !own.contains(&(*format!("iChannel{channel}")).into()))
    {
        text += &format!("uniform {} iChannel{channel};\n", types[channel].unwrap_or("sampler2D"));
    }
    if lacks("iChannelResolution") {
        let size = |channel: usize| {
            let name = format!("iChannel{channel}");
            let depth = if types[channel] == Some("sampler3D") { "" } else { ", 1.0" };
            if is_used(channel) { format!("vec3(textureSize({name}, 0){depth})") } else { "vec3(1.0)".into() }
        };
        text += &format!("vec3 iChannelResolution[4] = vec3[]({});\n", [0, 1, 2, 3].map(size).join(", "));
    }
    text
}

/// The names that are declared at the top level: those after a type or a comma, outside all brackets but the braces of
/// a uniform block that has no instance.
pub fn globals(tokens: &[Token]) -> AtomSet {
    let (mut names, mut members) = (AtomSet::default(), Vec::new());
    let (mut depth, mut in_block) = (0_usize, false);
    for (index, token) in tokens.iter().enumerate().skip(1) {
        let before = tokens[index - 1];
        match token.str() {
            "{" if depth == 0 && index >= 2 && tokens[index - 2].is("uniform") => in_block = true,
            "}" if depth == 0 => {
                let has_instance = tokens.get(index + 1).is_some_and(Token::is_word);
                names.extend(members.drain(..).filter(|_| !has_instance));
                in_block = false;
            }
            "(" | "[" | "{" => depth += 1,
            ")" | "]" | "}" => depth = depth.saturating_sub(1),
            _ if depth > 0 || !(before.is_word() || matches!(before.str(), "," | "]" | "}")) => {}
            _ if in_block => members.push(token.text),
            _ => _ = names.insert(token.text),
        }
    }
    names
}
