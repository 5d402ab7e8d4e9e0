//! Draws the outputs of a vertex stage that its fragment stage does not read, each into a colour target.

use std::fmt::Write;
use std::sync::Arc;

use naga::ShaderStage;

use super::inputs::{are_semantics, key, locations};
use super::{Isolated, Pair};
use crate::diag::Result;
use crate::scene::Program;
use crate::shader::d3d9::Simple;
use crate::shader::{Location, Translated, wgsl};

/// The float targets that one drawing has.
const TARGETS: usize = 4;

/// The semantics that a Direct3D 9 vertex shader itself writes.
fn written_semantics(program: &Translated) -> Option<Vec<String>> {
    let vertex = program.d3d9.as_ref()?.programs.iter().find(|it| !it.profile().pixel)?;
    let outputs = Simple::new(&vertex.count().ok()?.shader).ok()?.outputs;
    Some(outputs.iter().map(|(semantic, ..)| semantic.to_string()).collect())
}

impl Isolated {
    /// Whether only a stand-in colours what its vertex stage places.
    pub(super) fn is_lone_vertex(&self) -> bool {
        let is_textured = |program: &Translated| program.d3d9.as_ref().is_some_and(|it| it.fixed.texture.is_some());
        matches!(&*self.programs, [only] if !only.has_own(ShaderStage::Fragment) && !is_textured(only))
    }

    /// Puts a fragment stage that writes `varyings` in the place of its own. A missing one is zero.
    fn show(&mut self, varyings: &[(Option<&Location>, usize)]) -> Result<()> {
        let (mut inputs, mut targets, mut values) = (String::new(), String::new(), String::new());
        for (target, &(varying, lanes)) in varyings.iter().enumerate() {
            let lanes = varying.map_or(0, |varying| varying.lanes.min(lanes));
            let mut parts = vec!["0.0".to_owned(); 4];
            if let Some(varying) = varying {
                inputs += &varying.member();
                for (lane, part) in parts.iter_mut().enumerate().take(lanes) {
                    let index = if varying.lanes == 1 { String::new() } else { format!("[{lane}]") };
                    *part = format!("f32(v{}{index})", varying.number);
                }
            }
            _ = write!(targets, "@location({target}) t{target}: vec4f, ");
            _ = write!(values, "vec4f({}), ", parts.join(", "));
            self.probe.varyings.push(varying.cloned());
        }
        let text = format!("struct Out {{ {targets}}} @fragment fn main({inputs}) -> Out {{ return Out({values}); }}");
        let fragment = wgsl::entry_point(&text, "main")?;
        self.probe.targets = (0..varyings.len() as u32).collect();
        let pass = &mut self.material_mut().passes[0];
        let Program { label, vertex, bindings, .. } = (*pass.program).clone();
        pass.program = Arc::new(Program::new(label, vertex, fragment, bindings));
        Ok(())
    }
}

/// The drawings that show a trial's varyings.
#[derive(Default)]
pub struct Varyings {
    /// Each with the original's names for its colour targets.
    pub pairs: Vec<(Pair, Vec<String>)>,
    /// The varyings that none shows.
    pub left_out: Vec<String>,
}

impl Pair {
    pub(super) fn varyings(&self) -> Result<Varyings> {
        let (mut found, is_lone) = (Varyings::default(), self.original.is_lone_vertex());
        let ([own], [other]) = (&*self.original.programs, &*self.translation.programs) else { return Ok(found) };
        let is_due = is_lone || matches!(self.trial.number % 8, 1 | 3);
        if !is_due || !self.original.probe.all_targets || !own.has_own(ShaderStage::Vertex) {
            return Ok(found);
        }
        let [mut ours, theirs] = [own, other].map(|side| locations(&side.stages.vertex, true));
        if let Some(written) = (!are_semantics(&theirs)).then(|| written_semantics(own)).flatten() {
            ours.retain(|it| written.contains(&it.name));
        }
        let namesake = |own: &Location, all: &'_ [Location]| all.iter().position(|it| key(&it.name) == key(&own.name));
        // Those of a lone stage that have other names go by their order, but a semantic is no mere name.
        let renames = is_lone && !(are_semantics(&ours) && are_semantics(&theirs));
        let mut spare = theirs.iter().filter(|it| renames && namesake(it, &ours).is_none());
        let mut matched = Vec::new();
        for varying in &ours {
            let theirs = namesake(varying, &theirs).map(|at| &theirs[at]).or_else(|| spare.next());
            if !is_lone && own.stages.fragment.info.inputs_read >> varying.number & 1 == 1 {
                continue;
            }
            // A port of both stages may drop what nothing reads.
            if theirs.is_none() && !is_lone {
                found.left_out.push(varying.name.clone());
            } else {
                matched.push((varying, theirs));
            }
        }
        for group in matched.chunks(TARGETS) {
            let mut pair = self.clone();
            pair.original.show(&Vec::from_iter(group.iter().map(|(own, _)| (Some(*own), own.lanes))))?;
            pair.translation.show(&Vec::from_iter(group.iter().map(|(own, other)| (*other, own.lanes))))?;
            let depth = self.original.probe.depth && is_lone && found.pairs.is_empty();
            (pair.original.probe.depth, pair.translation.probe.depth) = (depth, depth);
            found.pairs.push((pair, group.iter().map(|(own, _)| own.name.clone()).collect()));
        }
        Ok(found)
    }
}
