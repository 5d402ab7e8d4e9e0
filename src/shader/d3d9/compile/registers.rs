//! The registers of uniforms, samplers, inputs and outputs, as fxc assigns them.

use std::collections::{BTreeMap, BTreeSet};

use super::graph::{Graph, Iterations, Op, Ref};
use super::{Declared, Problem};
use crate::shader::d3d9::bytecode::{Constant, Dimension, File, Instruction, Opcode, Register, Semantic, Type};
use crate::shader::d3d9::{Module, SamplerUse, StageBody};

#[derive(Default)]
pub struct Registers {
    /// The first register of each uniform that the program reads. The results of a preshader come last.
    pub uniforms: Vec<Option<u32>>,
    /// The default value of each uniform.
    pub defaults: Vec<Vec<f32>>,
    /// The integer register of each loop, by its scope.
    pub counters: BTreeMap<usize, Register>,
    /// The iteration counts that the preshader writes.
    pub computed_counts: Vec<(Ref, Register)>,
    /// For each sampler, its register and the number of its coordinates.
    pub samplers: Vec<(u32, usize)>,
    pub inputs: Vec<Register>,
    pub outputs: Vec<(Register, u8)>,
    pub constants: Vec<Constant>,
    pub declarations: Vec<Instruction>,
    pub taken: BTreeSet<Register>,
    pub problems: Vec<Problem>,
}

impl Registers {
    /// `declared` is in the order of the source.
    pub fn new(graph: &Graph, uses: &[u32], module: &Module, stage: &StageBody, declared: &[Declared]) -> Self {
        let (mut sizes, mut masks) = (vec![0; module.uniforms.len()], vec![0; stage.inputs.len()]);
        let (mut sampled, mut new) = (vec![false; module.samplers.len()], Self::default());
        let (profile, mut loops) = (stage.profile, BTreeSet::new());
        for (node, _) in graph.nodes.iter().zip(uses).filter(|(_, uses)| **uses > 0) {
            let opcode = match node.op {
                Op::Uniform(cell) if node.arguments.is_empty() => {
                    sizes.resize(sizes.len().max(cell.uniform + 1), 0);
                    sizes[cell.uniform] = sizes[cell.uniform].max(cell.register + 1);
                    continue;
                }
                Op::Uniform(cell) => {
                    sizes[cell.uniform] = module.uniforms[cell.uniform].ty.registers();
                    continue;
                }
                Op::Input(input, lane) => {
                    masks[input] |= 1 << lane;
                    continue;
                }
                Op::Carried { repeat, .. } => {
                    if !matches!(graph.repeats[repeat].iterations, Iterations::Branch { .. }) {
                        loops.insert(repeat);
                    }
                    continue;
                }
                Op::Fetch(opcode, _, sampler) => {
                    sampled[sampler] = true;
                    opcode
                }
                Op::Do(opcode) => opcode,
                _ => continue,
            };
            let is_missing = match opcode {
                Opcode::Dsx | Opcode::Dsy | Opcode::TexLdd => profile.is_plain_ps_2() || !profile.pixel,
                _ => opcode == Opcode::TexLdl && profile.major < 3,
            };
            let message = || format!("{profile} has no `{}` instruction", opcode.name());
            new.problems.extend(is_missing.then(|| Problem {
                code: "X4532",
                message: message(),
                offset: node.origin.offset,
            }));
        }
        new.signals(stage, &masks);

        let find = |name: &str| declared.iter().enumerate().find(|(_, known)| known.name == name);
        let mut wanted = Vec::new();
        for (uniform, &count) in module.uniforms.iter().zip(&sizes) {
            let (name, ty, found) = (uniform.name.clone(), uniform.ty.clone(), find(&uniform.name));
            let default = found.map(|(_, it)| it.default.clone()).unwrap_or_default();
            new.defaults.push(default.clone());
            if count > 0 {
                let pin = found.and_then(|(_, it)| it.pin.as_ref()).map(|pin| pin.start);
                let constant = Constant { name, register: File::Const.at(0), count, ty, default };
                wanted.push((pin, found.map(|(order, _)| order), constant));
            }
        }
        let name_of =
            |it: &SamplerUse| it.texture.as_ref().map_or(it.name.clone(), |texture| format!("{}+{texture}", it.name));
        for sampler in module.samplers.iter().zip(&sampled).filter_map(|(sampler, used)| used.then_some(sampler)) {
            let (name, count) = (name_of(sampler), sampler.element as u32 + 1);
            let count = wanted
                .extract_if(.., |known| known.2.name == name)
                .fold(count, |count, known| count.max(known.2.count));
            let element = Type::Sampler(Some(sampler.dimension));
            let ty = if count > 1 { Type::Array(element.into(), count as usize) } else { element };
            let constant = Constant { name, register: File::Sampler.at(0), count, ty, default: Vec::new() };
            // Those that a `Texture2D` is sampled with come before the others.
            let order = find(&sampler.name)
                .map(|(order, _)| order + if sampler.texture.is_some() { 0 } else { declared.len() });
            wanted.push((sampler.register.map(|register| register - sampler.element as u32), order, constant));
        }
        // The pinned first, and then the larger.
        wanted.sort_by_key(|(pin, order, constant)| (pin.is_none(), std::cmp::Reverse(constant.count), *order));
        let reserved: BTreeSet<_> =
            declared.iter().filter_map(|it| it.pin.clone()).flatten().map(|index| File::Const.at(index)).collect();
        for (pin, _, constant @ Constant { count, register: Register { file, .. }, .. }) in wanted {
            let is_free =
                |taken: &BTreeSet<_>, first: u32| (first..first + count).all(|index| !taken.contains(&file.at(index)));
            let first = pin
                .or((0..).find(|first| is_free(&new.taken, *first) && is_free(&reserved, *first)))
                .unwrap_or_default();
            let message = format!("`{}` is put in a register that another variable has", constant.name);
            let clashes = !is_free(&new.taken, first) && file == File::Const;
            new.problems.extend(clashes.then_some(Problem { code: "X4500", message, offset: usize::MAX }));
            new.taken.extend((first..first + count).map(|index| file.at(index)));
            new.constants.push(Constant { register: file.at(first), ..constant });
        }
        let first = |constants: &[Constant], name: &str| {
            constants.iter().find(|it| it.name == name).map(|it| it.register.index)
        };
        new.uniforms = module.uniforms.iter().map(|uniform| first(&new.constants, &uniform.name)).collect();
        for &count in &sizes[module.uniforms.len()..] {
            let register = (count > 0).then(|| new.take(File::Const, &reserved));
            new.uniforms.push(register.map(|register| register.index));
        }
        new.loop_counters(graph, &loops, module, declared);
        for (sampler, used) in module.samplers.iter().zip(sampled) {
            let register = first(&new.constants, &name_of(sampler)).unwrap_or(0) + sampler.element as u32;
            new.samplers.push((register, sampler.dimension.coordinates()));
            let declaration =
                Instruction::declare(File::Sampler.at(register).into(), Dimension::token(sampler.dimension));
            new.declarations.extend(Some(declaration).filter(|it| used && !new.declarations.contains(it)));
        }
        new.constants.sort_by(|a, b| a.name.cmp(&b.name));
        new
    }

    /// Takes the first register of `file` that is neither taken nor `reserved`.
    fn take(&mut self, file: File, reserved: &BTreeSet<Register>) -> Register {
        let free = (0..).map(|index| file.at(index)).find(|it| !self.taken.contains(it) && !reserved.contains(it));
        let register = free.unwrap_or(file.at(0));
        self.taken.insert(register);
        register
    }

    /// Gives each of `loops` an integer register. Those with the same count share one.
    fn loop_counters(&mut self, graph: &Graph, loops: &BTreeSet<usize>, module: &Module, declared: &[Declared]) {
        let reserved = declared.iter().filter_map(|it| Some(File::Int.at(it.integer_pin?))).collect();
        let mut known = Vec::<(Iterations, Register)>::new();
        for &scope in loops {
            let iterations = graph.repeats[scope].iterations;
            if let Some((_, register)) = known.iter().find(|(it, _)| *it == iterations) {
                self.counters.insert(scope, *register);
                continue;
            }
            let pin = match iterations {
                Iterations::Uniform(uniform) => {
                    declared.iter().find(|it| it.name == module.uniforms[uniform].name).and_then(|it| it.integer_pin)
                }
                _ => None,
            };
            let register = pin.map_or_else(|| self.take(File::Int, &reserved), |pin| File::Int.at(pin));
            let define = |count| Instruction {
                words: [count, 0, 0, 0],
                ..Instruction::new(Opcode::DefI, Some(register.into()), [])
            };
            match iterations {
                Iterations::Branch { .. } => {}
                Iterations::Unknown => self.declarations.insert(0, define(255)),
                Iterations::Literal(count) => self.declarations.insert(0, define(count)),
                Iterations::Preshader(count) => self.computed_counts.push((count, register)),
                Iterations::Uniform(uniform) => {
                    let (name, ty) = (module.uniforms[uniform].name.clone(), module.uniforms[uniform].ty.clone());
                    let default = self.defaults[uniform].clone();
                    self.constants.push(Constant { name, register, count: 1, ty, default });
                }
            }
            if register.index >= 16 {
                let message = format!("this loop needs the integer register {register}, and there are only 16");
                self.problems.push(Problem { code: "X4507", message, offset: graph.repeats[scope].offset });
            }
            known.push((iterations, register));
            self.counters.insert(scope, register);
        }
    }

    fn signals(&mut self, stage: &StageBody, masks: &[u8]) {
        let (profile, mut general) = (stage.profile, 0);
        let mut refuse = |code, message| self.problems.push(Problem { code, message, offset: usize::MAX });
        for (&semantic @ Semantic { usage, index }, &mask) in stage.inputs.iter().zip(masks) {
            let register = match (usage, index, profile.pixel, profile.major) {
                ("VPOS" | "VFACE", 0, true, 3) => Some(File::Misc.at((usage == "VFACE").into())),
                ("COLOR", 0..2, true, 2) => Some(File::Input.at(index)),
                ("TEXCOORD", 0..8, true, 2) => Some(File::Texture.at(index)),
                (_, _, true, 2) | ("VPOS" | "VFACE", ..) => None,
                _ => Some(File::Input.at(general))
                    .filter(|_| !usage.ends_with('_') && general < if profile.pixel { 10 } else { 16 }),
            };
            if mask != 0 {
                general += u32::from(register.is_some_and(|register| register.file == File::Input));
                let usage =
                    if register.is_some_and(|it| it.file == File::Input) && (!profile.pixel || profile.major == 3) {
                        semantic.token()
                    } else {
                        0
                    };
                let mask =
                    if profile.pixel && semantic.usage != "VFACE" { u8::MAX >> (mask.leading_zeros()) } else { 15 };
                match register {
                    Some(register) => self.declarations.push(Instruction::declare(register.masked(mask), usage)),
                    None => refuse("X4502", format!("{profile} cannot have the input {}", spelled(semantic))),
                }
            }
            self.inputs.push(register.unwrap_or(File::Texture.at(0)));
        }
        for (at, &(semantic @ Semantic { usage, index }, mask)) in stage.outputs.iter().enumerate() {
            let register = match (usage, index, profile.pixel, profile.major) {
                ("COLOR", 0..4, true, _) => Some(File::Color.at(index)),
                ("DEPTH", 0, true, _) => Some(File::Depth.at(0)),
                (_, _, false, 3) => Some(File::Output.at(at as u32)).filter(|_| at < 12 && !usage.ends_with('_')),
                ("POSITION" | "FOG" | "PSIZE", 0, false, _) => {
                    Some(File::Raster.at(u32::from(usage != "POSITION") + u32::from(usage == "PSIZE")))
                }
                ("COLOR", 0..2, false, _) => Some(File::Attribute.at(index)),
                ("TEXCOORD", 0..8, false, _) => Some(File::Output.at(index)),
                _ => None,
            };
            match register {
                Some(register) if profile.major == 3 && !profile.pixel => {
                    self.declarations.push(Instruction::declare(register.masked(mask), semantic.token()))
                }
                Some(_) => {}
                None => refuse("X4503", format!("{profile} cannot have the output {}", spelled(semantic))),
            }
            let is_scalar = matches!(usage, "DEPTH" | "FOG" | "PSIZE") && (profile.pixel || profile.major < 3);
            self.outputs.push((register.unwrap_or(File::Output.at(7)), if is_scalar { 1 } else { mask }));
        }
        let (code, needed) =
            if profile.pixel { ("X4530", Semantic::new("COLOR", 0)) } else { ("X4541", Semantic::new("POSITION", 0)) };
        if !stage.outputs.contains(&(needed, 15)) {
            refuse(code, format!("a {} shader must write all four numbers of {needed}", profile.stage()));
        }
    }
}

fn spelled(semantic: Semantic) -> String {
    match semantic.usage {
        "VPOS" => "VPOS or POSITION".into(),
        usage => usage.strip_suffix('_').map_or_else(|| semantic.to_string(), str::to_owned),
    }
}
