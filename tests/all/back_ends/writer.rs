//! WGSL that is written from the IR computes what the IR does.

use slicelight::shader::wgsl;

use crate::support::*;

/// Each is the body of a function that gives 51. `one` is 1, but no compiler knows that.
const BODIES: [&str; 17] = [
    // A value is not moved past what changes it.
    "var a = 50 * one; let b = &a; return a + bump(b);",
    "var a = 49 * one; return bump(&a) + a + 1;",
    "g = 50; return g + bump_global();",
    "g = 25; return bump_global() * g + bump_global() * g - 2;",
    "var a = array(1, 2); var i = one - 1; let p = &a[i]; i++; *p = 49; return a[0] + a[1];",
    "var a = array(50, 7); g = 0; a[g] += bump_global(); return a[0];",
    // Nor into a branch, nor out of one.
    "g = 50; let b = one > 1 && bump_global() > 0; return g + 1;",
    "g = 50; let b = one > 1 || bump_global() > 0; return g;",
    "g = 50; let b = (one > 1) & (bump_global() > 0); return g;",
    // A variable keeps its value from round to round, unless it is declared within.
    "var a = 48; var b = 0; for (var i = 0; i < 3; i++) { a++; b = a; } return b;",
    "var b = 48; for (var i = 0; i < 3; i++) { var a: i32; a++; b += a; } return b;",
    "var a = 0; loop { let step = 17 * one; continuing { a += step; break if a > 50; } } return a;",
    // Parentheses.
    "return 60 - (12 - 3 * one) * (one << 1u) / (2 * one) + -(-one) - ((one & 3) | (one ^ 1));",
    "return select(0, 51, all(vec2<bool>((one < 2), one > 0)));",
    // A `let` does not become a constant, which would overflow.
    "let large = 2147483647; return (large + large) + 53;",
    // naga does not evaluate this, so its numbers need a type.
    "return i32(102.0 * smoothstep(-1f, 1f, 0f)) * one;",
    // Names that hide others.
    "let min = 50; { let g = min + one; { let min = g; return min; } }",
];

fn rewritten(text: &str) -> String {
    wgsl::text(&naga::front::wgsl::parse_str(text).unwrap()).unwrap()
}

#[test]
fn rewriting_keeps_the_order_of_evaluation_and_the_scope_of_variables() {
    let folder = folder();
    for body in BODIES {
        let text = format!(
            "var<private> g: i32;
             fn bump(p: ptr<function, i32>) -> i32 {{ let was = *p; *p = was + 1; return 1 - i32(was == 49); }}
             fn bump_global() -> i32 {{ g++; return 1; }}
             fn value(one: i32) -> i32 {{ {body} }}
             @fragment fn main(@builtin(position) at: vec4f) -> @location(0) vec4f {{
                 return vec4f(f32(value(i32(at.x > 0.0))) / 255.0, 0.0, 0.0, 1.0);
             }}"
        );
        let twice = rewritten(&rewritten(&text));
        folder.write("a.wgsl", &twice);
        assert_near(middle(&folder.draw("@a.wgsl --size 8x8")), [51.0, 0.0, 0.0], 0.0, &twice);
    }
}

#[test]
fn rewriting_keeps_the_layout_of_blocks() {
    let text = "struct Inner { @size(32) a: f32 }
        struct Block { a: f32, @align(16) b: f32, @align(16) c: array<Inner, 2>, d: f32 }
        @group(0) @binding(0) var<uniform> u: Block;";
    let module = naga::front::wgsl::parse_str(&rewritten(text)).unwrap();
    let block = &module.types[module.global_variables.iter().next().unwrap().1.ty];
    let naga::TypeInner::Struct { members, .. } = &block.inner else { panic!("{block:?}") };
    assert_eq!(Vec::from_iter(members.iter().map(|member| member.offset)), [0, 16, 32, 96]);
}

#[test]
fn inverse_undoes_a_matrix_of_each_size() {
    let folder = folder();
    let numbers = [2, 1, 3, -1, 5, 4, -2, 7, 1, 3, 6, 2, -3, 1, 2, 8].map(|number| format!("{number}.0 * one"));
    for size in 2..=4 {
        let matrix = format!("mat{size}({})", numbers[..size * size].join(", "));
        let main = format!(
            "float one = sign(gl_FragCoord.x); mat{size} m = {matrix}, error = inverse(m) * m - mat{size}(1.0);
             float sum = 0.2; for (int i = 0; i < {size}; i++) sum += length(error[i]); color = vec4(sum, 0, 0, 1);"
        );
        folder.write("a.frag", format!("#version 330\nout vec4 color;\nvoid main() {{ {main} }}"));
        assert_near(middle(&folder.draw("@a.frag --size 8x8")), [51.0, 0.0, 0.0], 0.0, &matrix);
    }
}
