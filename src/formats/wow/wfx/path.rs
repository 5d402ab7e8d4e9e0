//! Chooses between an effect's two paths.

use naga::ShaderStage;

use super::file::{Pass, WfxEffect, Word};
use super::programs::{Finder, Programs, Shader, vertex_stand_in};
use super::settings::Settings;
use super::stand_ins::{PixelStandIn, VertexStandIn};
use crate::diag::{Diagnostic, Report, Result};

/// The passes of one path of an effect, each with its programs.
pub struct Path {
    pub effect: WfxEffect,
    pub is_fixed: bool,
    pub passes: Vec<(Pass, Programs)>,
}

impl Path {
    /// Takes the `Shader` path, unless `fixed` is set, or the effect has none or names an unknown program.
    pub fn choose(
        finder: &Finder,
        effect: &WfxEffect,
        fixed: bool,
        settings: &Settings,
        report: &mut Report,
    ) -> Result<Self> {
        let problem = |message: &str| {
            Diagnostic::error(format!("effect `{}` {message}", effect.name.text)).at(effect.place(effect.name.start))
        };
        if effect.fixed.is_empty() && effect.shader.is_empty() {
            return Err(problem("has no `Pass`"));
        }
        if fixed && effect.fixed.is_empty() {
            report.warn(problem("has no FixedFunc pass, so its Shader block is used"));
        }
        if !effect.shader.is_empty() && (!fixed || effect.fixed.is_empty()) {
            let passes = effect.shader.iter().map(|pass| {
                Ok(programs(finder, effect, pass, settings, report)?.map(|programs| (pass.clone(), programs)))
            });
            match passes.collect::<Result<Result<Vec<_>>>>()? {
                Ok(passes) => return Ok(Self { effect: effect.clone(), is_fixed: false, passes }),
                Err(unknown) if effect.fixed.is_empty() => return Err(unknown),
                Err(unknown) => {
                    let message = format!("{}, so the FixedFunc block is used instead", unknown.message);
                    report.warn(Diagnostic { message, ..unknown });
                }
            }
        }
        // The game sets up light and coordinates for the effects that it knows, whichever path they take.
        let twin = effect.shader.iter().find_map(|pass| vertex_stand_in(&pass.vertex.as_ref()?.text));
        let vertex = twin.filter(|twin| twin.has_fixed_twin() || effect.path().is_none());
        let programs =
            (Shader::StandIn(vertex.unwrap_or_else(VertexStandIn::fixed)), Shader::StandIn(PixelStandIn::fixed()));
        let passes = effect.fixed.iter().map(|pass| (pass.clone(), programs.clone())).collect();
        Ok(Self { effect: effect.clone(), is_fixed: true, passes })
    }

    pub fn name(&self) -> &'static str {
        if self.is_fixed { "FixedFunc" } else { "Shader" }
    }

    /// The names of our programs that it draws with.
    pub fn stand_ins(&self) -> Vec<String> {
        let names = self.passes.iter().filter(|_| !self.is_fixed).flat_map(|(_, (vertex, pixel))| {
            [vertex.stand_in().map(|ours| &ours.name), pixel.stand_in().map(|ours| &ours.name)]
        });
        names.flatten().filter(|name| !name.is_empty()).cloned().collect()
    }
}

/// Whether a pass is to use its `Specular` shader.
pub fn is_specular(pass: &Pass, settings: &Settings) -> bool {
    let states = settings.over(&pass.states);
    let positive = |key: &str| states.get(key).is_some_and(|value| value.vec3().max_element() > 0.0);
    settings.chosen("specular").map_or(positive("mat_specular") && positive("mat_specular_exp"), |on| on == 1)
}

/// The inner error is the reason to fall back to the fixed-function path.
fn programs(
    finder: &Finder,
    effect: &WfxEffect,
    pass: &Pass,
    settings: &Settings,
    report: &mut Report,
) -> Result<Result<Programs>> {
    let mut names: [Option<&Word>; 2] = [pass.vertex.as_ref(), pass.pixel.as_ref()];
    if names.iter().all(Option::is_none) && !effect.fixed.is_empty() {
        return Ok(Err(
            Diagnostic::error("this pass has no `VertexShader` or `PixelShader`").at(effect.place(pass.start))
        ));
    }
    if let Some(specular) = &pass.specular {
        let knows = |stage| finder.knows(effect, &specular.text, stage);
        let stage = [knows(ShaderStage::Vertex)?, knows(ShaderStage::Fragment)?].iter().rposition(|&known| known);
        match (stage, is_specular(pass, settings)) {
            (Some(stage), true) => names[stage] = Some(specular),
            (Some(_), false) => {}
            (None, true) if !effect.fixed.is_empty() => return Ok(Err(Finder::unknown(effect, "Specular", specular))),
            (None, _) => report.warn(Finder::unknown(effect, "Specular", specular)),
        }
    }
    for (call, _) in ["VertexShader", "PixelShader"].iter().zip(names).filter(|(_, name)| name.is_none()) {
        let message = format!("this pass has no `{call}`, so the fixed function does that stage");
        report.warn(Diagnostic::error(message).at(effect.place(pass.start)));
    }
    finder.programs(effect, names, report)
}
