//! A bundle's resources as files.

use crate::asset::InputFile;
use std::collections::HashSet;
use std::fmt::Write;

use rayon::prelude::*;

use super::Resources;
use super::file::texture::Header;
use super::file::{Archive, Entry, Type, short_name};
use crate::asset::ExportSink;
use crate::codecs::picture::encode_png;
use crate::codecs::toml_file::{VERSION, literal};
use crate::diag::{Report, Result};
use crate::files::Staged;

/// Stages every block, each texture as a PNG, each shader's HLSL and `values.toml`. Names from the file go through
/// [`short_name`], so none can lead out of the folder.
pub fn stage_all(input: &InputFile, stage: &ExportSink, report: &mut Report) -> Result<Vec<Staged>> {
    let resources = Resources::open([input], report)?;
    resources.check_imports(report)?;
    let (archive, mut taken) = (&resources.archives[0], HashSet::new());
    let stem = |(index, entry): (usize, &Entry)| {
        let shader = resources.shaders.binary_search_by_key(&index, |shader| shader.key.entry).ok();
        let name = shader
            .map(|shader| resources.shaders[shader].label.clone())
            .or(archive.debug_name(entry.id).map(short_name));
        let parts =
            [archive.flags.map(|_| format!("{:08X}", entry.id)), Some(short_name(&archive.type_name(entry))), name];
        let stem = parts.into_iter().flatten().filter(|part| !part.is_empty()).collect::<Vec<_>>().join("-");
        if taken.insert(stem.to_lowercase()) { stem } else { format!("{stem}-{index}") }
    };
    let stems: Vec<_> = archive.entries.iter().enumerate().map(stem).collect();
    let staged = archive.entries.par_iter().zip(&stems).map(|(entry, stem)| {
        let mut entry_report = Report::default();
        Ok((resource(archive, entry, stem, stage, &mut entry_report)?, entry_report.warnings))
    });
    let mut all = Vec::new();
    for (files, warnings) in staged.collect::<Result<Vec<_>>>()? {
        all.extend(files);
        for warning in warnings {
            report.warn(warning);
        }
    }
    for shader in &resources.shaders {
        if let Some(hlsl) = &shader.content.hlsl {
            all.push(stage(&format!("{}.fx", stems[shader.key.entry]), hlsl.as_bytes(), report)?);
        }
    }
    if let Some(values) = values(&resources) {
        all.push(stage("values.toml", values.as_bytes(), report)?);
    }
    Ok(all)
}

fn resource(
    archive: &Archive,
    entry: &Entry,
    stem: &str,
    stage: &ExportSink,
    report: &mut Report,
) -> Result<Vec<Staged>> {
    let (mut staged, mut blocks) = (Vec::new(), Vec::new());
    for (index, ending) in ["dat", "1.dat", "2.dat"].into_iter().enumerate() {
        let block = archive.block(entry, index, report)?;
        if index == 0 || !block.is_empty() {
            staged.push(stage(&format!("{stem}.{ending}"), &block, report)?);
        }
        blocks.push(block);
    }
    if entry.ty == Type::TEXTURE {
        let header = Header::read(archive, entry, report)?;
        match &header.encoding {
            Ok(_) => staged.push(stage(
                &format!("{stem}.png"),
                &encode_png(&header.decode_block(archive, entry, &blocks[Header::pixel_block(entry)])?)?,
                report,
            )?),
            Err(reason) => report.warn(archive.error(entry, reason).help("its blocks are written, but no PNG")),
        }
    }
    Ok(staged)
}

/// The constants as text that `edit --from` reads back to the same bits. One that is not finite is a comment.
fn values(resources: &Resources) -> Option<String> {
    let (settings, mut text) = (resources.settings(), format!("version = {VERSION}\nformat = \"paradise\"\n"));
    for group in settings.chunk_by(|a, b| a.key == b.key) {
        _ = write!(text, "\n[{}]\n", group[0].param.group());
        for setting in group {
            let name = toml_edit::Key::new(setting.param.name.split_once('.')?.1);
            let comment = if setting.param.check(&setting.value).is_ok() { "" } else { "# " };
            _ = writeln!(text, "{comment}{name} = {}", literal(&setting.value));
        }
    }
    (!settings.is_empty()).then_some(text)
}
