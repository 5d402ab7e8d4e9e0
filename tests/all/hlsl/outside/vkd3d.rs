//! The probes of vkd3d's `tests/hlsl` that apply to Shader Models 2 and 3. `SLICELIGHT_VKD3D` names that folder.
//!
//! Each shader goes through WGSL and naga to our bytecode, which the interpreter runs, since probes are exact floats.

use std::path::Path;
use std::sync::Arc;

use glam::{Vec2, Vec4, Vec4Swizzles, vec2, vec4};
use slicelight::codecs::bytes::{Bytes, Endian};
use slicelight::files::{self, Files};
use slicelight::shader::d3d9::bytecode::{File, Semantic, Shader};
use slicelight::shader::d3d9::{Machine, Signals, Simple};
use slicelight::shader::hlsl::{Hlsl, Options};

use super::textures::{Textures, with_gradients};

/// These probe device states that the test's runner sets, and that no shader can.
const OF_THE_DEVICE: [&str; 7] =
    ["alpha-test", "clip-planes", "ffp-point-size", "fog", "point-sprite", "shade-mode", "shader-point-size"];
const SIZE: Vec2 = vec2(640.0, 480.0);
const POSITION: Semantic = Semantic::new("POSITION", 0);

#[derive(Clone, Default)]
struct Draw {
    /// Vertex and pixel; an error is why it did not compile.
    programs: [Option<Result<Simple, String>>; 2],
    machine: Machine,
    textures: Textures,
    triangles: Vec<[Signals; 3]>,
}

pub fn numbers(text: &str) -> Vec<f32> {
    let number = |word: &str| match word.strip_prefix("0x") {
        Some(hex) => u32::from_str_radix(hex, 16).ok().map(|bits| bits as f32),
        None => word.parse().or(word.trim_end_matches('f').parse()).ok(),
    };
    text.split([' ', ',', '(', ')', '\n']).filter_map(number).collect()
}

/// Whether a condition such as `sm<4 & !glsl` holds.
fn holds(condition: &str, model: f32) -> bool {
    condition.split('|').any(|all| {
        all.split('&').map(str::trim).all(|term| match (term.strip_prefix("sm>="), term.strip_prefix("sm<")) {
            (Some(least), _) => model >= least.parse().unwrap(),
            (_, Some(limit)) => model < limit.parse().unwrap(),
            _ => term.starts_with('!') != (term.trim_start_matches('!') == "d3d9"),
        })
    })
}

impl Draw {
    /// `Ok(None)` where it draws nothing.
    fn pixel(&self, x: f32, y: f32, target: u32) -> Result<Option<Vec4>, String> {
        let [vertex, pixel] = self.programs.clone().map(Option::transpose);
        let (vertex, pixel, mut machine) = (vertex?, pixel?.ok_or("no pixel shader")?, self.machine.clone());
        let fetch = |register, at| self.textures.fetch(register, at);
        for triangle in &self.triangles {
            let corners = triangle.clone().map(|it| {
                vertex.as_ref().map_or(Some(it.clone()), |vs| self.machine.clone().run(vs, &it, &fetch)).unwrap()
            });
            let clip = corners.each_ref().map(|corner| corner.get(&POSITION).copied().unwrap_or_default());
            let on_screen = clip.map(|it| ((it.xy() / it.w * vec2(1.0, -1.0) + 1.0) / 2.0 * SIZE).as_dvec2());
            let area = (on_screen[1] - on_screen[0]).perp_dot(on_screen[2] - on_screen[0]);
            let weights = |at: Vec2| {
                [0, 1, 2].map(|i| {
                    (on_screen[(i + 1) % 3] - at.as_dvec2()).perp_dot(on_screen[(i + 2) % 3] - at.as_dvec2())
                        / area
                        / f64::from(clip[i].w)
                })
            };
            if weights(vec2(x, y)).iter().any(|weight| *weight < 0.0) {
                continue;
            }
            let inputs = [0.0, 1.0, 2.0, 3.0].map(|nth: f32| {
                let at = (vec2(x, y) / 2.0).floor() * 2.0 + vec2(nth % 2.0, (nth / 2.0).floor());
                let (weights, total) = (weights(at), weights(at).iter().sum::<f64>());
                let mixed = |semantic| {
                    (0..3).map(|i| corners[i][semantic].as_dvec4() * weights[i] / total).sum::<glam::DVec4>().as_vec4()
                };
                let own = [
                    (Semantic::new("VPOS", 0), at.extend(0.0).extend(0.0)),
                    (Semantic::new("VFACE", 0), Vec4::splat(area.signum() as f32)),
                ];
                let written = corners[0].keys().map(|semantic| (*semantic, mixed(semantic)));
                [(Semantic::new("COLOR", 0), Vec4::ONE)].into_iter().chain(written).chain(own).collect()
            });
            let outputs = machine.run_block(&pixel, &inputs, &fetch)[x as usize % 2 + y as usize % 2 * 2].take();
            return Ok(outputs.and_then(|outputs| outputs.get(&Semantic::new("COLOR", target)).copied()));
        }
        Ok(None)
    }
}

#[derive(Default)]
struct Runner {
    model: Option<f32>,
    options: Options,
    state: Draw,
    draws: Vec<Draw>,
    clear: Vec4,
    layout: Vec<(Semantic, usize)>,
    vertices: Vec<f32>,
    /// For each probe, why it failed.
    outcomes: Vec<Result<(), String>>,
}

impl Runner {
    fn require(&mut self, body: &str) {
        let (mut least, mut limit) = (2.0_f32, 4.0_f32);
        self.options = Options {
            by_rows: body.contains("row-major") && !body.contains("column-major"),
            lenient: true,
            ..Options::default()
        };
        for line in body.lines().map(str::trim).filter(|line| !line.is_empty()) {
            match line.strip_prefix("shader model ").map(|rest| (rest.starts_with('>'), numbers(rest)[0])) {
                Some((true, number)) => least = least.max(number),
                Some((false, number)) => limit = limit.min(number),
                None if ["options", "format", "clip-planes", "point-size", "fog"]
                    .iter()
                    .any(|it| line.starts_with(it)) => {}
                None => limit = 0.0,
            }
        }
        self.model = (least < limit).then_some(least.ceil());
    }

    fn shader(&mut self, path: &Path, heading: &str, body: &str, model: f32) {
        let pixel = heading.starts_with("pixel");
        let tags = heading.split("fail").skip(1).chain(heading.split("notimpl").skip(1));
        if tags
            .into_iter()
            .any(|rest| rest.strip_prefix('(').is_none_or(|rest| holds(rest.split(')').next().unwrap(), model)))
        {
            return self.state.programs[usize::from(pixel)] = Some(Err(String::new()));
        }
        if heading.contains("d3dbc-hex") {
            let words = body.lines().flat_map(|line| line.split('%').next().unwrap().split_whitespace());
            let data: Vec<_> = words.flat_map(|word| u32::from_str_radix(word, 16).unwrap().to_le_bytes()).collect();
            let shader = Shader::read(Bytes { path, data: &data, endian: Endian::Little }, 0..data.len());
            return self.state.programs[usize::from(pixel)] =
                Some(shader.and_then(|shader| Simple::new(&shader)).map_err(|error| error.message));
        }
        let profile = format!("{}s_{model}_0", if pixel { 'p' } else { 'v' }).parse().unwrap();
        let compiled = Hlsl::open(&Files::default(), path, body.into(), self.options.clone()).map(Arc::new);
        let compiled = compiled
            .and_then(|hlsl| hlsl.count(&hlsl.entry("main", profile)))
            .and_then(|counted| Simple::new(&counted.shader));
        self.state.programs[usize::from(pixel)] = Some(compiled.map(with_gradients).map_err(|error| error.message));
    }

    fn command(&mut self, mut line: &str, model: f32) {
        while let Some(word) = ["todo", "bug", "if"].into_iter().find(|word| line.starts_with(word)) {
            let (condition, rest) = line[word.len()..]
                .strip_prefix('(')
                .map_or(("", &line[word.len()..]), |rest| rest.split_once(')').unwrap());
            if word == "if" && !holds(condition, model) {
                return;
            }
            line = rest.trim_start();
        }
        let (words, all): (Vec<_>, _) = (line.split_whitespace().collect(), numbers(line));
        match words[..] {
            ["uniform", _, ty, ..] => {
                // The runner sets the float, the integer and the boolean registers from the same bits.
                let bits = |number: f32| if ty.starts_with("float") { number.to_bits() as i32 } else { number as i32 };
                for (at, number) in (all[0] as u32..).zip(&all[1..]) {
                    self.state.machine.register(File::Const.at(at / 4))[at as usize % 4] =
                        f32::from_bits(bits(*number) as u32);
                }
            }
            ["clear", "rtv", ..] => (self.clear, self.draws) = (Vec4::from_slice(&all[1..]), Vec::new()),
            ["draw", "quad"] => {
                let corner = |x, y| Signals::from([(POSITION, vec4(x, y, 0.0, 1.0))]);
                self.draws.push(Draw {
                    triangles: vec![[corner(-2.0, -2.0), corner(-2.0, 4.0), corner(4.0, -2.0)]],
                    ..self.state.clone()
                });
            }
            ["draw", _, kind, ..] => {
                let vertex = |mut floats: &[f32]| {
                    let attribute = |&(semantic, size): &(Semantic, usize)| {
                        let own = floats.split_off(..size).unwrap();
                        (
                            semantic,
                            Vec4::from_array(std::array::from_fn(|lane| {
                                own.get(lane).copied().unwrap_or((lane / 3) as f32)
                            })),
                        )
                    };
                    self.layout.iter().map(attribute).collect::<Signals>()
                };
                let stride = self.layout.iter().map(|(_, size)| size).sum::<usize>().max(1);
                let vertices: Vec<_> = self.vertices.chunks_exact(stride).map(vertex).collect();
                let triangles = vertices
                    .windows(3)
                    .step_by(if kind == "list" { 3 } else { 1 })
                    .map(|it| [0, 1, 2].map(|at| it[at].clone()));
                self.draws.push(Draw { triangles: triangles.collect(), ..self.state.clone() });
            }
            ["probe", ..]
                if self.draws.last().is_some_and(|draw| {
                    draw.programs.iter().flatten().all(|it| it.as_ref().err().is_none_or(|why| !why.is_empty()))
                }) =>
            {
                let outcome = self.probe(line).map_err(|why| format!("{line}: {why}"));
                self.outcomes.push(outcome);
            }
            _ => {}
        }
    }

    fn probe(&self, line: &str) -> Result<(), String> {
        let (head, rest) = line.split_once('(').unwrap();
        let ((place, rest), target) = (rest.split_once(')').unwrap(), numbers(head).first().copied().unwrap_or(0.0));
        let ((expected, slack), place) = (rest.split_once('(').unwrap().1.split_once(')').unwrap(), numbers(place));
        let drawn = self
            .draws
            .iter()
            .rev()
            .map(|draw| draw.pixel(place[0], place.get(1).copied().unwrap_or(0.0), target as u32));
        let found = drawn.filter_map(Result::transpose).next().transpose()?.unwrap_or(self.clear);
        let order = |x: f32| if x < 0.0 { -i64::from((-x).to_bits()) } else { i64::from(x.abs().to_bits()) };
        let slack = numbers(slack).first().map_or(0, |ulps| *ulps as i64);
        let agrees =
            numbers(expected).into_iter().zip(found.to_array()).all(|(a, b)| (order(a) - order(b)).abs() <= slack);
        if agrees { Ok(()) } else { Err(format!("found {found}")) }
    }
}

fn run(path: &Path) -> Vec<Result<(), String>> {
    const SECTIONS: [&str; 16] = [
        "require",
        "pixel shader",
        "vertex shader",
        "compute shader",
        "hull shader",
        "domain shader",
        "geometry shader",
        "effect",
        "sampler",
        "srv",
        "uav",
        "vb",
        "input layout",
        "rtv",
        "dsv",
        "test",
    ];
    let (text, mut sections) = (files::decode(&std::fs::read(path).unwrap()), vec![("require", String::new())]);
    for line in text.lines().filter(|line| !line.starts_with('%')) {
        match line
            .trim_end()
            .strip_prefix('[')
            .and_then(|rest| rest.strip_suffix(']'))
            .filter(|name| SECTIONS.iter().any(|it| name.starts_with(it)))
        {
            Some(heading) => sections.push((heading, String::new())),
            None => sections.last_mut().unwrap().1 += &format!("{line}\n"),
        }
    }
    let mut runner = Runner::default();
    for (heading, body) in sections {
        let (name, slot) =
            (heading.split(' ').next().unwrap(), numbers(heading).first().copied().unwrap_or(0.0) as u32);
        match (name, runner.model) {
            ("require", _) => runner.require(&body),
            (_, None) => {}
            ("pixel" | "vertex", Some(model)) => runner.shader(path, heading, &body, model),
            ("test", Some(model)) => body.lines().for_each(|line| runner.command(line.trim(), model)),
            ("sampler", _) => _ = runner.state.textures.samplers.insert(slot, body),
            ("srv", _) => _ = runner.state.textures.images.insert(slot, body),
            ("vb", _) => runner.vertices = numbers(&body),
            ("input", _) => {
                let attribute = |line: &str| {
                    let words: Vec<_> = line.split_whitespace().collect();
                    let semantic = Semantic::named(&words.get(2..)?.concat())?;
                    Some((semantic, words[1].matches("32").count()))
                };
                runner.layout = body.lines().filter_map(attribute).collect();
            }
            _ => {}
        }
    }
    runner.outcomes
}

#[test]
#[ignore = "needs SLICELIGHT_VKD3D"]
fn nineteen_in_twenty_of_the_probes_pass() {
    let folder = std::env::var_os("SLICELIGHT_VKD3D").expect("SLICELIGHT_VKD3D is not set");
    let (mut total, mut failed) = (0, 0);
    let is_of_shaders = |path: &std::path::PathBuf| {
        files::extension(path) == "shader_test" && !OF_THE_DEVICE.iter().any(|name| path.file_stem().unwrap() == *name)
    };
    for path in slicelight::files::Files::default().walk(Path::new(&folder)).into_iter().filter(is_of_shaders) {
        for outcome in run(&path) {
            (total, failed) = (total + 1, failed + usize::from(outcome.is_err()));
            outcome.err().iter().for_each(|why| println!("{}: {why}", path.file_stem().unwrap().display()));
        }
    }
    println!("{} of {total} probes pass", total - failed);
    assert!(total > 500 && failed * 20 <= total, "{failed} of {total} probes fail");
}
