//! Random GLSL, whose translation must draw what the driver draws from the original.

use super::*;
use crate::random::{Random, seeds};

const TYPES: [&str; 4] = ["float", "vec2", "vec3", "vec4"];

const DECLARATIONS: &str = "precision highp float;
precision highp int;
struct Pair { vec3 near; float far[2]; };
uniform vec4 tint;
vec4 kept = vec4(0.25);
float swap(inout vec4 x, out float y) { y = x.w; x = x.yzwx; kept.x += 0.125; return x.x; }
float pick(float x) { return 1.0 - x; }
vec2 pick(vec2 x) { if (x.x > 9.0) return x; return x.yx; }
vec3 pick(vec3 x) { x.z = x.x; return x; }
vec4 pick(vec4 x) { return Pair(x.zyx, float[2](x.w, 0.5)).near.xyzx; }";

/// Tests are made only of whole numbers and the pixel's place, so rounding decides none of them.
const LOCALS: &str = "vec4 a = v_uv.xyyx, b = sin(tint + v_uv.y), c = 1.0 - a.wxzy;
int i = int(gl_FragCoord.x) / 8, j = int(gl_FragCoord.y) / 8;
mat3 m = mat3(a.xyz, b.xyz, c.xyz) * 0.5;
Pair p = Pair(c.xyz, float[2](a.x, b.y));
vec4 row[3] = vec4[3](a, b, c);";

struct Writer(Random);

impl Writer {
    fn lanes(&mut self, size: usize) -> String {
        (0..size).map(|_| self.0.pick(&["x", "y", "z", "w"])).collect()
    }

    /// From 0 to 15.
    fn whole(&mut self, depth: usize) -> String {
        if depth == 0 {
            return self.0.pick(&["(i & 15)", "(j & 15)", "3", "0x7", "010", "row.length()"]).into();
        }
        let [x, y] = [0; 2].map(|_| self.whole(depth - 1));
        match self.0.below(6) {
            0 => format!("({x} + {y} * 3) % 13"),
            1 => format!("({x} ^ {y} & 6 | 1)"),
            2 => format!("({x} << 2 >> 3)"),
            3 => format!("({x}) / (1 + {y})"),
            4 => format!("int(~uint({x}) & 15u)"),
            _ => format!("abs(min({x}, 9) - ({y}))"),
        }
    }

    fn test(&mut self) -> String {
        let [x, y, z] = [0; 3].map(|_| self.whole(1));
        match self.0.below(4) {
            0 => format!("{x} < {y}"),
            1 => format!("({x} > 4 {} (i += 1) % 2 == 0)", self.0.pick(&["&&", "||", "^^"])),
            2 => format!("any(lessThan(ivec2({x}, {y}), ivec2({z})))"),
            _ => format!("!(ivec2({x}, {y}) / 8 == ivec2({z}) / 8)"),
        }
    }

    /// An expression of `size` floats.
    fn expr(&mut self, size: usize, depth: usize) -> String {
        let (ty, lanes) = (TYPES[size - 1], self.lanes(size));
        if depth == 0 {
            let index = self.whole(1);
            return match self.0.below(9) {
                0 => format!("{ty}({:?})", self.0.below(200) as f32 / 100.0 - 1.0),
                1 => format!("row[({index}) % 3].{lanes}"),
                2 => format!("vec4(m[({index}) % 3], p.far[({index}) % 2]).{lanes}"),
                3 => format!("{ty}(vec4(a[({index}) % 4], p.near))"),
                4 => format!("({ty}({index}) / 16.0)"),
                _ => format!("{}.{lanes}", self.0.pick(&["a", "b", "c", "kept"])),
            };
        }
        let [x, y, z] = [0; 3].map(|_| self.expr(size, depth - 1));
        match self.0.below(13) {
            0 => format!("({x} - {y} * {z})"),
            1 => format!("({x} - ({y} - - {z}))"),
            2 => format!("({x} / (1.0 + {y} * {y}))"),
            3 => format!("mix({x}, {y}, {})", self.expr(1, 0)),
            4 => format!("clamp({x}, -0.5, 0.75)"),
            5 => format!("smoothstep(-1.0, 1.0, {x})"),
            6 => format!("{}({x})", self.0.pick(&["sin", "cos", "abs", "pick"])),
            7 => format!("({} ? {x} : {y})", self.whole(1) + " > 5"),
            8 => format!("{ty}(dot({x}, {y}))"),
            9 => format!("vec4(m * {}, 0.5).{lanes}", self.expr(3, depth - 1)),
            10 => format!("vec4({} * mat2x3(m), mat2(m)[1]).{lanes}", self.expr(3, depth - 1)),
            11 => format!("max({x}, {})", self.expr(1, 0)),
            _ => format!("{ty}(mod(float({}) - 7.5, 4.0) / 4.0)", self.whole(1)),
        }
    }

    fn statement(&mut self, depth: usize) -> String {
        let (name, index) = (self.0.pick(&["a", "b", "c", "kept"]), self.whole(1));
        if depth > 0 && self.0.below(2) == 0 {
            let ([x, y], test) = ([0; 2].map(|_| self.statement(depth - 1)), self.test());
            return match self.0.below(5) {
                0 => format!("if ({test}) {{ {x} }} else {{ {y} }}"),
                1 => format!("for (int k = 0; k < 3; k++) {{ {x} if ({test}) continue; {y} j += k; }}"),
                2 => format!("{{ int k = 2; do {{ {x} if ({test}) break; {y} }} while (--k > 0); }}"),
                3 => format!("switch (({index}) % 4) {{ case 0: {x} case 2: {y} break; default: j++; }}"),
                _ => format!("{{ vec4 a = b.wzyx; {x} c = a; }}"),
            };
        }
        let (size, first) = (1 + self.0.below(4), self.0.below(4));
        let (target, size) = match self.0.below(9) {
            0 => return format!("p.far[0] = swap({name}, p.far[1]);"),
            1 => return "m = transpose(m) * mat3(0.5, 0.25, 0.0, 0.0, 0.5, 0.25, 0.25, 0.0, 0.5);".into(),
            2 => (format!("row[({index}) % 3].wy"), 2),
            3 => (format!("m[({index}) % 3]"), 3),
            4 => (format!("{name}[({index}) % 4]"), 1),
            _ => (format!("{name}.{}", &"xyzwxyz"[first..first + size]), size),
        };
        format!("{target} {} sin({}) * 0.5;", self.0.pick(&["=", "+=", "-=", "*="]), self.expr(size, 2))
    }
}

#[test]
fn random_glsl_agrees_with_the_driver() {
    let (folder, count) = (folder(), seeds(12));
    for seed in 0..count {
        let mut writer = Writer(Random(seed));
        let body: Vec<_> = (0..5).map(|_| writer.statement(2)).collect();
        let sum = "a + b + c + kept + row[0] + row[1] - row[2] + vec4(m * p.near, p.far[0] - p.far[1])";
        let body = format!("{LOCALS}\n{}\ncolor = 0.5 + 0.5 * sin({sum} + float(i + j));", body.join("\n"));
        folder.write(&format!("{seed}.frag"), fragment(DECLARATIONS, &body));
    }
    assert_has(&folder.run(0, "verify . --trials 1"), &[&format!("{count} of {count} files agree")]);
}
