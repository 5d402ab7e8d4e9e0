//! A player's or a traffic car, as a model with the game's paint.

pub mod file;

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use glam::Mat4;
use image::RgbaImage;
use image::imageops::replace;
use wgpu_types::{BlendState, PrimitiveTopology};

use self::file::{CarFile, CarMesh, CarTexture, Finish};
use super::texture::dictionary;
use super::track::vehicle::SCENERY;
use crate::asset::{
    Alpha, Format, InputFile, Model, ModelPart, NativeMaterial, Reader, Search, Surface, Vehicle, describe,
};
use crate::diag::{Report, Result};
use crate::files::{self, Files};
use crate::options::Variant;
use crate::params::{Kind, Param, Value};
use crate::scene::{Image, Material, Mesh, Pass, RenderState, Sampler, Texture};
use crate::shader::wgsl;

pub static CAR: Format = Format {
    has_signature: CarFile::has_signature,
    search: Search::ByExtension,
    describe: Some(|files, input, _, report| {
        let car = CarFile::read(&input.path, &input.bytes, report)?;
        let mut description = describe::model(&model(files, &input.path, &car, report));
        let wheels: Vec<_> = car.wheels.iter().map(|wheel| wheel.w_axis.truncate().to_array()).collect();
        let more = serde_json::json!({"format": car.platform, "paints": car.paints.len(), "wheels": wheels});
        describe::extend(&mut description, more);
        Ok(description)
    }),
    ..Format::new("a Burnout car", &["bgv", "btv"], Reader::Model { load, language: None })
};

fn load(files: &Files, input: &InputFile, _: &crate::options::ModelRequest, report: &mut Report) -> Result<Model> {
    Ok(model(files, &input.path, &CarFile::read(&input.path, &input.bytes, report)?, report))
}

/// The texture called `name` in the game's `Data/Global.txd`, if the car lies in the game's folder.
fn global_texture(files: &Files, car: &Path, name: &str, report: &mut Report) -> Option<RgbaImage> {
    let path = files.find(files::folder_of(car), "../../Data/Global.txd").ok()?;
    let found = files.read(&path).and_then(|bytes| dictionary::find(&path, &bytes, name));
    found.map_err(|error| report.warn(error)).ok()?
}

/// The paints, one below another.
fn atlas(paints: &[Arc<RgbaImage>]) -> Image {
    let (width, height) = paints[0].dimensions();
    let mut atlas = RgbaImage::new(width, height * paints.len() as u32);
    for (row, paint) in (0..).zip(paints) {
        replace(&mut atlas, &**paint, 0, row * i64::from(height));
    }
    atlas.into()
}

fn model(files: &Files, path: &Path, car: &CarFile, report: &mut Report) -> Model {
    let (mut model, mut kinds, atlas) = (Model::default(), Vec::new(), atlas(&car.paints));
    let mut part = |model: &mut Model, mesh: &CarMesh| {
        let kind = (mesh.finish, mesh.texture, mesh.opacity);
        let surface = kinds.iter().position(|known| *known == kind).unwrap_or_else(|| {
            let mut global = |name, otherwise: [u8; 4]| {
                let image = global_texture(files, path, name, report);
                Image::from(image.unwrap_or_else(|| RgbaImage::from_pixel(1, 1, otherwise.into())))
            };
            let (image, paints) = match mesh.texture {
                CarTexture::Own => (car.paints[0].clone().into(), Some((atlas.clone(), car.paints.len()))),
                CarTexture::Underside => (global("VehicleUnderside", [24, 24, 24, 0]), None),
                CarTexture::Glass => (global("UnbrokenGlass", [14, 18, 22, 255]), None),
            };
            model.surfaces.push(surface(mesh, image, CarPaint { platform: car.platform, finish: mesh.finish, paints }));
            kinds.push(kind);
            kinds.len() - 1
        });
        ModelPart::new(geometry(mesh), surface, Mat4::IDENTITY)
    };
    for mesh in &car.body {
        let part = part(&mut model, mesh);
        model.parts.push(part);
    }
    let first_wheel = model.parts.len();
    for mesh in &car.wheel {
        let part = part(&mut model, mesh);
        model.parts.extend(car.wheels.iter().map(|&transform| ModelPart { transform, ..part.clone() }));
    }
    model.vehicle = Some(Vehicle { wheels: first_wheel..model.parts.len(), wheel_radius: car.wheel_radius.max(0.05) });
    model
}

fn geometry(mesh: &CarMesh) -> Mesh {
    Mesh {
        positions: mesh.positions.clone(),
        normals: Some(mesh.normals.clone()),
        uvs: Some(mesh.uvs.iter().map(|uv| uv.to_array()).collect()),
        second_uvs: None,
        colors: None,
        second_colors: None,
        tangents: None,
        indices: mesh.indices.clone(),
        topology: PrimitiveTopology::TriangleList,
    }
}

fn surface(mesh: &CarMesh, image: Image, paint: CarPaint) -> Surface {
    /// Where the file gives glass no opacity.
    const GLASS: f32 = 0.7;
    let is_glass = mesh.finish == Finish::Glass;
    let opacity = if is_glass && mesh.opacity >= 1.0 { GLASS } else { mesh.opacity };
    Surface {
        name: format!("{:?}", mesh.finish).to_lowercase(),
        color: [1.0, 1.0, 1.0, opacity],
        texture: Some(Texture::image(image, Sampler::REPEAT)),
        alpha: if is_glass { Alpha::Blend } else { Alpha::Opaque },
        double_sided: true,
        native: Some(Arc::new(paint)),
        ..Surface::default()
    }
}

#[derive(Clone, Debug)]
struct CarPaint {
    platform: Variant,
    finish: Finish,
    /// Their atlas and their number, unless the surface has another texture.
    paints: Option<(Image, usize)>,
}

impl NativeMaterial for CarPaint {
    fn material(&self, surface: &Surface, _: &BTreeMap<String, Texture>) -> Result<Material> {
        let is_glossy = self.finish != Finish::Matt;
        let reflects = is_glossy && !self.platform.is_psp();
        let flags = wgsl::flags([
            ("REFLECTS", reflects),
            ("PS2", reflects && self.platform == Variant::Ps2),
            ("HIGHLIGHT", is_glossy && !reflects),
        ]);
        let blend = (surface.alpha == Alpha::Blend).then_some(BlendState::ALPHA_BLENDING);
        let state = RenderState { blend, depth_write: blend.is_none(), cull: None, ..RenderState::OPAQUE };
        let mut material = Material::new("car", Pass::new(wgsl::built_in("burnout/car.wgsl", &flags, "")?, state))
            .with_value("opacity", surface.color[3]);
        if reflects {
            material = material
                .with_texture("reflection", Texture::reflection())
                .with_texture(SCENERY, Texture::solid([0; 4]));
        }
        let Some((atlas, count)) = &self.paints else {
            return Ok(material
                .with_texture("base", surface.base_texture())
                .with_value("paint", 0.0)
                .with_value("paints", 1.0));
        };
        let range = 0.0..=(count - 1) as f32;
        let param = Param {
            limits: range.clone(),
            range,
            ..Param::new("paint", Kind::Int, "Which of the car's paints, from 0.")
        };
        Ok(material
            .with_texture("base", Texture::image(atlas.clone(), Sampler::REPEAT))
            .with_value("paints", *count as f32)
            .with_param(param, Value::Int(0)))
    }

    fn with_image(&self, surface: &Surface, image: &Texture) -> Option<Surface> {
        let own = Self { paints: None, ..self.clone() };
        let repainted = Surface { texture: Some(image.clone()), native: Some(Arc::new(own)), ..surface.clone() };
        self.paints.is_some().then_some(repainted)
    }
}
