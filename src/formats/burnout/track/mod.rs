//! A track as the game draws it: from light that is baked into its vertices, tints and probes.

pub mod file;
mod ground;
mod materials;
mod meshes;
mod pieces;
pub mod probe;
mod relight;
mod route;
mod samples;
pub(super) mod vehicle;
mod view;

use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use serde_json::{Value as Json, json};

use self::file::TrackFile;
use self::ground::Ground;
use self::relight::Relighter;
use self::vehicle::VehicleLight;
use self::view::TrackView;
use crate::asset::{Format, InputFile, Reader, Search, TrackFormat, TrackSource};
use crate::diag::{Diagnostic, Report, Result};
use crate::files::{self, Files};
use crate::options::Variant;
use crate::scene::{Bounds, Relight, SceneGraph};

pub static TRACK: Format = Format {
    search: Search::ByName("static.dat"),
    written_as: &["dat"],
    ..Format::new("a Burnout track", &[], Reader::Track(&TrackFormat { open, environment: "ENVIRO.DAT" }))
};

fn open(files: &Files, input: &InputFile, report: &mut Report) -> Result<Arc<dyn TrackSource>> {
    let file = Arc::new(TrackFile::read(files, files::folder_of(&input.path), report)?);
    if file.is_experimental {
        report.warn(Diagnostic::error("the tracks of this game are experimental").in_file(&input.path));
    }
    let (ground, relighter) = (Arc::new(Ground::new(&file)), Arc::new(Relighter::new(&file)));
    Ok(Arc::new(Track { file, ground, relighter, graph: Mutex::default() }))
}

struct Track {
    file: Arc<TrackFile>,
    ground: Arc<Ground>,
    relighter: Arc<Relighter>,
    /// It is made once, so that every reload shares its meshes and images.
    graph: Mutex<Option<SceneGraph>>,
}

impl fmt::Debug for Track {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.file.static_file.path.fmt(f)
    }
}

impl TrackSource for Track {
    fn platform(&self) -> Variant {
        self.file.platform
    }

    fn describe(&self) -> Json {
        let file = &self.file;
        let fine = || file.units.iter().flat_map(|unit| &unit.fine).filter(|mesh| !mesh.is_lines);
        let bounds = Bounds::around(fine().flat_map(|mesh| mesh.positions.iter().copied()));
        let total = |count: fn(&file::Unit) -> usize| file.units.iter().map(count).sum::<usize>();
        json!({
            "kind": "track", "format": file.platform, "experimental": file.is_experimental, "units": file.units.len(),
            "triangles": fine().map(|mesh| mesh.indices.len() / 3).sum::<usize>(),
            "vertices": fine().map(|mesh| mesh.positions.len()).sum::<usize>(),
            "min": bounds.min.to_array(), "max": bounds.max.to_array(),
            "textures": file.textures.len(), "materials": file.materials.len(), "backdrops": file.backdrops.len(),
            "instances": total(|unit| unit.instances.len()), "props": total(|unit| unit.props.len()),
            "probes": total(|unit| unit.probes.len()), "lanes": file.lanes.len(),
            "lap_metres": route::route(file, &self.ground).length(),
        })
    }

    fn graph(&self) -> Result<SceneGraph> {
        let lock = || self.graph.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(graph) = &*lock() {
            return Ok(graph.clone());
        }
        let (built, route) = rayon::join(|| pieces::build(&self.file), || route::route(&self.file, &self.ground));
        let (mut graph, pieces) = built?;
        let view = Arc::new(TrackView::new(&self.file, &self.ground, &self.relighter, pieces));
        graph.visibility = Some(view.clone());
        graph.effects.push(view);
        graph.shots = route::shots(&graph, &route, &self.ground);
        graph.route = Some(route.into());
        Ok(lock().insert(graph).clone())
    }

    fn add_vehicle(&self, graph: &mut SceneGraph, vehicle: usize) {
        VehicleLight::add_to_graph(graph, vehicle, &self.file, &self.ground, &self.relighter);
    }

    fn light_files(&self) -> Vec<&[u8]> {
        vec![&self.file.static_file.bytes, &self.file.streamed_file.bytes]
    }

    fn relight(&self, relight: Relight, advance: &dyn Fn(f64) -> Result<()>) -> Result<Vec<(PathBuf, Vec<u8>)>> {
        let rewrite = self.relighter.write(relight, advance)?;
        let files =
            [(&self.file.static_file, rewrite.static_bytes), (&self.file.streamed_file, rewrite.streamed_bytes)];
        Ok(files
            .into_iter()
            .filter(|(_, bytes)| !bytes.is_empty())
            .map(|(it, bytes)| (it.path.clone(), bytes))
            .collect())
    }

    fn is_relit_in(&self, files: &Files, folder: &Path) -> bool {
        let other = TrackFile::read(files, folder, &mut Report::default());
        other.is_ok_and(|other| {
            relight::without_light(&other).is_ok_and(|it| Ok(it) == relight::without_light(&self.file))
        })
    }
}
