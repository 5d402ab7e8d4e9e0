//! Wavefront OBJ models, with their MTL libraries.

mod elements;
mod library;
mod line;
mod map;
mod material;
mod meshes;
mod physical;

use std::collections::HashMap;
use std::path::Path;

use glam::Mat4;

use self::elements::Elements;
use self::library::Library;
use self::line::{joined, lines};
use self::map::Images;
use self::material::Material;
use self::meshes::{Meshes, Style};
use crate::asset::undrawn::Undrawn;
use crate::asset::{Format, Reader};
use crate::asset::{Model, ModelPart, Surface};
use crate::diag::{Diagnostic, Report, Result};
use crate::files::Files;

pub static FORMATS: &[&Format] = &[&OBJ, &LIBRARY];

static OBJ: Format = Format::new(
    "an OBJ model",
    &["obj"],
    Reader::Model { load: |files, input, _, report| load(files, &input.path, &input.text(), report), language: None },
);
static LIBRARY: Format = Format::new(
    "an OBJ model's materials",
    &["mtl"],
    Reader::Part("this is not a Cocos material", "if it belongs to an .obj, open that"),
);

fn load(files: &Files, path: &Path, text: &str, report: &mut Report) -> Result<Model> {
    let text = joined(text);
    let (mut elements, mut meshes, mut undrawn) = (Elements::default(), Meshes::default(), Undrawn::default());
    let (mut material, mut smoothing, mut uses, mut libraries) = ("", 0, HashMap::new(), Vec::new());
    for line in lines(path, &text) {
        match line.keyword {
            "v" | "V" => elements.add_position(line),
            "vt" | "VT" => elements.add_uv(line),
            "vn" | "VN" => elements.add_normal(line),
            "f" | "F" => meshes.add_face(line, &elements, material, smoothing)?,
            "l" | "L" => meshes.add_line(line, &elements, material)?,
            "p" | "P" => meshes.add_points(line, &elements, material)?,
            "s" | "S" => smoothing = smoothing_group(line.words().next().unwrap_or("on")),
            "#MRGB" => elements.add_polypaint(line.rest),
            keyword if keyword.starts_with('#') => {}
            keyword => match keyword.to_lowercase().as_str() {
                "usemtl" => {
                    material = line.rest;
                    uses.entry(material).or_insert(line);
                }
                "mtllib" => libraries.push(line),
                "o" | "g" | "mg" => {}
                "vp" | "cstype" | "deg" | "bmat" | "step" | "curv" | "curv2" | "surf" | "parm" | "trim" | "hole"
                | "scrv" | "sp" | "end" | "con" | "ctech" | "stech" => undrawn.add("free-form curves and surfaces"),
                _ => undrawn.add(&line.quoted_keyword()),
            },
        }
    }
    elements.apply_polypaint();
    let sources = library::read(files, &libraries, report)?;
    let (library, mut images) = (Library::parse(&sources)?, Images::new(files, path));
    if meshes.is_empty() {
        elements.check_all()?;
    }

    let mut model = Model { origin: meshes.origin(&elements), ..Model::default() };
    let mut materials = HashMap::new();
    for (name, style, mesh) in meshes.build(&elements, model.origin) {
        if !materials.contains_key(name) {
            let statements = library.find(name);
            if let (None, Some(line), false) =
                (statements, uses.get(name), library.is_empty() || report.is_full() && !report.strict)
            {
                // Only an error suggests a name, and the search is slow.
                let known = library.names().take(if report.strict { usize::MAX } else { 0 });
                report.missing(Diagnostic::unknown("material", name, known).at(line.place(line.rest)))?;
            }
            let material = match statements {
                Some(statements) => Material::read(statements, &mut images, &mut undrawn, report)?,
                None => Material::plain(mesh.has_colors),
            };
            materials.insert(name, material);
        }
        let material = &materials[name];
        let mesh = material.finish(mesh);
        // OBJ does not say which side of a face is its front, and exporters differ.
        model.surfaces.push(Surface { double_sided: true, unlit: style >= Style::Lines, ..material.surface.clone() });
        model.parts.push(ModelPart::new(mesh, model.surfaces.len() - 1, Mat4::IDENTITY));
    }
    undrawn.report(path, &model, report)?;
    Ok(model)
}

/// Group 0 is not smoothed.
fn smoothing_group(word: &str) -> u32 {
    word.parse().unwrap_or(u32::from(!word.eq_ignore_ascii_case("off")))
}
