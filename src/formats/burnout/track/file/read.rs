//! Puts a track together from its files.

use std::path::Path;

use rayon::prelude::*;

use super::layout::Layout;
use super::model::Meshes;
use super::unit::{self, Block, Units};
use super::{DataFile, Source, TrackFile, Unit, material, placement, route};
use crate::diag::{Diagnostic, Report, Result};
use crate::files::Files;
use crate::formats::burnout::input::{self, Input};
use crate::options::Variant;

impl TrackFile {
    /// Reads the track in `folder`. If its `Gamedata.bgd` cannot be read, that is a warning, and it has no lanes.
    pub fn read(files: &Files, folder: &Path, report: &mut Report) -> Result<Self> {
        let source = |name| {
            let path = files.resolve(folder, name);
            files.read(&path).map(|bytes| Source { path, bytes })
        };
        let mut track = Self::from_sources(source("static.dat")?, source("streamed.dat")?, report)?;
        if let Ok(path) = files.find(folder, "Gamedata.bgd") {
            match files.read(&path).and_then(|bytes| route::read(&path, &bytes, track.layout.is_later)) {
                Ok(route) => (track.lanes, track.grid) = route,
                Err(problem) => report.warn(problem.help("the track is read without its lanes")),
            }
        }
        Ok(track)
    }

    fn from_sources(static_file: Source, streamed_file: Source, report: &mut Report) -> Result<Self> {
        let content = input::unpack(&static_file.path, &static_file.bytes)?;
        let budget = input::budget(content.len() + streamed_file.bytes.len());
        let file = Input::new(&static_file.path, &content, &budget);
        let streamed = Input::new(&streamed_file.path, &streamed_file.bytes, &budget);
        let layout = Layout::detect(file)?;
        file.check_size(4, report)?;

        let texture_offsets = material::texture_offsets(file)?;
        let textures = material::textures(file, layout, &texture_offsets)?;
        let materials = material::materials(file, layout, &texture_offsets)?;
        let meshes = Meshes { file, data_file: DataFile::Static, layout, materials: &materials };
        let (backdrops, chevrons) = (meshes.groups(0)?, meshes.groups(1)?);
        let (water, reflections) = (meshes.groups(2)?, meshes.groups(3)?);
        let instance_types = meshes.types(0x34, 0x38)?;
        // The later games keep their props in another form, and in a file of their own.
        let prop_types = if layout.is_later { Vec::new() } else { meshes.types(0x36, 0x3C)? };

        let shared = Units {
            meshes: Meshes { file: streamed, data_file: DataFile::Streamed, ..meshes },
            group_counts: [backdrops.len(), chevrons.len(), water.len()],
            instance_types: instance_types.len(),
        };
        let mut units = read_units(file, shared, report)?;
        placement::add_props(file, layout, prop_types.len(), &mut units, report)?;
        let platform = layout.platform();
        Ok(Self {
            platform,
            is_experimental: layout.is_later,
            full_color: match platform {
                Variant::PspLegends => 255.0,
                Variant::PspDominator => 128.0,
                _ => 64.0,
            },
            layout,
            static_file,
            streamed_file,
            textures,
            materials: materials.into_iter().map(|(material, _)| material).collect(),
            units,
            backdrops,
            chevrons,
            water,
            reflections,
            instance_types,
            prop_types,
            lanes: Vec::new(),
            grid: Vec::new(),
        })
    }
}

fn read_units(file: Input, shared: Units, report: &mut Report) -> Result<Vec<Unit>> {
    let at = shared.meshes.layout.unit_count();
    let entries = file.list(at + 4, 0, file.u16(at, "the unit count")?.into(), 16, "the list of units")?;
    let blocks = entries.into_iter().map(|entry| unit::blocks(file, entry)).collect::<Result<Vec<_>>>()?;
    let streamed = shared.meshes.file;
    if streamed.data.is_empty() {
        if blocks.as_flattened().iter().any(|&Block { size, .. }| size > 0) {
            report.warn(streamed.error(0, "the file is empty, but static.dat lists units in it"));
        }
        return Ok(blocks.iter().map(|_| Unit::default()).collect());
    }
    // All are read before any error is taken, so that it is always the first unit's.
    let read: Vec<_> = blocks.into_par_iter().enumerate().map(|(number, blocks)| shared.read(number, blocks)).collect();
    let (mut units, mut left_out) = (Vec::new(), Vec::<Diagnostic>::new());
    for unit in read {
        let (unit, problems) = unit?;
        units.push(unit);
        for problem in problems {
            // One warning tells of all the units that lack a part.
            if left_out.iter().all(|earlier| earlier.help != problem.help) {
                left_out.push(problem);
            }
        }
    }
    for problem in left_out {
        report.warn(problem);
    }
    Ok(units)
}
