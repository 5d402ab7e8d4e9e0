//! A stage without what `--hide` names.

use std::sync::Arc;

use glam::Vec3;

use super::build::build_outlined;
use super::outline::{Outline, Owner};
use crate::asset::SceneContents;
use crate::diag::Result;
use crate::options::{SceneOptions, StageKind};
use crate::scene::{Mesh, MeshBuilder, SceneGraph};

/// The subject is sized, framed and stood on the ground as if it had no hidden parts. A name that means nothing is an
/// error, unless it `skips_unknown` ones.
pub fn build_shown(
    kind: StageKind,
    options: &SceneOptions,
    contents: &mut SceneContents,
    skips_unknown: bool,
) -> Result<(SceneGraph, Outline)> {
    let (mut graph, mut outline) = build_outlined(kind, options, contents)?;
    if options.hide.is_empty() {
        return Ok((graph, outline));
    }
    outline.hide(&options.hide).or_else(|error| if skips_unknown { Ok(()) } else { Err(error) })?;
    let hidden: Vec<_> = outline.hidden().flat_map(|item| item.instances.iter().copied()).collect();
    let (nothing, mut is_changed): (Arc<Mesh>, _) = (MeshBuilder::default().into(), false);
    if let Some(model) = contents.model.as_mut().filter(|_| kind != StageKind::Quad) {
        for instance in hidden.iter().filter(|instance| outline.subject.contains(instance)) {
            let part = &mut model.parts[instance - outline.subject.start];
            (part.mesh, part.motion, is_changed) = (Arc::clone(&nothing), None, true);
        }
    }
    for (_, owner, index) in outline.hidden().filter_map(|item| item.light) {
        if let Some(model) = if owner == Owner::Track { &mut contents.track } else { &mut contents.model } {
            (model.lights[index].0.color, is_changed) = (Vec3::ZERO, true);
        }
    }
    if is_changed {
        let (rebuilt, Outline { surfaces, .. }) = build_outlined(kind, options, contents)?;
        (graph, outline.surfaces) = (rebuilt, surfaces);
    }
    // A studio with nothing left in it has no floor.
    let count = graph.instances.len();
    outline.items.iter_mut().for_each(|item| item.instances.retain(|&instance| instance < count));
    graph.blank(hidden.into_iter().filter(|&instance| instance < count));
    Ok((graph, outline))
}
