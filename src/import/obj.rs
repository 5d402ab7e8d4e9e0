//! Wavefront OBJ models, with their MTL libraries.

use std::borrow::Cow;
use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use ahash::AHashMap;
use glam::{Mat4, Vec3};
use image::RgbaImage;
use wgpu::PrimitiveTopology;

use super::surface::image_or_placeholder;
use super::{Allowance, Alpha, Model, Part, Surface};
use crate::diag::{Diagnostic, Place, Report, Result};
use crate::files::{self, Files};
use crate::format::text::is_continued;
use crate::model::{Mesh, Sampler, Texture, Vertex};

const MAX_CORNERS: usize = 10_000;
const MAX_LIBRARIES: usize = 1024;

/// A statement: its keyword, and the rest of its line.
#[derive(Clone, Copy)]
struct Line<'a> {
    path: &'a Path,
    text: &'a str,
    keyword: &'a str,
    rest: &'a str,
}

/// Splits `text`, in which [`joined`] has hidden the line continuations, into statements.
fn lines<'a>(path: &'a Path, text: &'a str) -> impl Iterator<Item = Line<'a>> {
    text.lines().map(str::trim).filter(|line| !line.is_empty() && !line.starts_with('#')).map(move |line| {
        let (keyword, rest) = line.split_at(line.find(char::is_whitespace).unwrap_or(line.len()));
        Line { path, text, keyword, rest: rest.trim_start() }
    })
}

/// A comment does not go on, though exporters end one with the path of a folder.
fn joined(text: &str) -> Cow<'_, str> {
    let (mut joined, mut copied) = (String::new(), 0);
    for (at, _) in text.match_indices("\\\n") {
        let line = text[..=at].rsplit('\n').next().unwrap_or_default();
        if is_continued(line) && !line.contains('#') {
            joined.extend([&text[copied..at], "  "]);
            copied = at + 2;
        }
    }
    if copied == 0 { text.into() } else { (joined + &text[copied..]).into() }
}

impl<'a> Line<'a> {
    /// The place of `word`, which is a slice of the file's text.
    fn place(&self, word: &str) -> Place {
        Place::in_text(self.path, self.text, word.as_ptr().addr() - self.text.as_ptr().addr())
    }

    fn words(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        self.rest.split_ascii_whitespace().take_while(|word| !word.starts_with('#'))
    }

    /// Up to six numbers, and how many there were.
    fn numbers(&self, at_least: usize) -> Result<([f32; 6], usize)> {
        let (mut numbers, mut count) = ([0.0; 6], 0);
        for (number, word) in numbers.iter_mut().zip(self.words()) {
            *number = word.parse().ok().filter(|number: &f32| number.is_finite()).ok_or_else(|| {
                let error = Diagnostic::error(format!("`{word}` is not a finite number")).at(self.place(word));
                if word.contains(',') { error.help("write a decimal point, not a decimal comma") } else { error }
            })?;
            count += 1;
        }
        if count < at_least {
            return Err(
                Diagnostic::error(format!("`{}` needs {at_least} numbers", self.keyword)).at(self.place(self.keyword))
            );
        }
        Ok((numbers, count))
    }

    fn color(&self) -> Result<[f32; 3]> {
        self.numbers(1).map(|([r, g, b, ..], count)| if count < 3 { [r; 3] } else { [r, g, b] })
    }

    /// Resolves an index, which counts from 1, or back from the end.
    fn index(&self, word: &str, count: usize, what: &str) -> Result<usize> {
        let index = word.parse::<isize>().ok().and_then(|number| {
            if number < 0 { count.checked_add_signed(number) } else { (number as usize).checked_sub(1) }
        });
        index.filter(|&index| index < count).ok_or_else(|| {
            Diagnostic::error(format!("`{word}` is not one of the {count} {what} defined so far")).at(self.place(word))
        })
    }
}

/// How a group of elements is drawn, and where its normals come from.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Style {
    GivenNormals,
    Smooth,
    Faceted,
    Lines,
    Points,
}

/// Indices of a position, texture coordinates and a normal.
type Corner = (usize, Option<usize>, Option<usize>);

/// The vertex that each corner became in each mesh. Most positions have only one, which is found with no hashing.
#[derive(Default)]
struct Known {
    /// By position: the mesh, the corner's other two indices, and the vertex.
    first: Vec<Option<([u32; 3], u32)>>,
    others: AHashMap<(usize, [u32; 3]), u32>,
}

impl Known {
    /// The corner's vertex, which is `new` if it has none yet.
    fn vertex(&mut self, mesh: usize, (position, uv, normal): Corner, new: u32) -> u32 {
        // A file within the size limit has fewer than 2^32 of anything.
        let key = [Some(mesh), uv, normal].map(|index| index.map_or(u32::MAX, |index| index as u32));
        self.first.resize(self.first.len().max(position + 1), None);
        match *self.first[position].get_or_insert((key, new)) {
            (first, vertex) if first == key => vertex,
            _ => *self.others.entry((position, key)).or_insert(new),
        }
    }
}

pub fn load(files: &Files, path: &Path, text: &str, report: &mut Report) -> Result<Model> {
    let text = joined(text);
    let mut library = Library {
        files,
        surfaces: HashMap::new(),
        spellings: HashMap::new(),
        named: HashSet::new(),
        images: HashMap::new(),
        allowance: Allowance::for_images(),
    };
    let (mut points, mut uvs, mut normals) = (Vec::<Vertex>::new(), Vec::new(), Vec::new());
    let mut groups = BTreeMap::<(&str, Style), (Mesh, usize)>::new();
    let mut known = Known::default();
    let mut uses = HashMap::new();
    let (mut material, mut smooth, mut has_colors, mut corners) = ("", false, false, Vec::<Corner>::new());
    for line in lines(path, &text) {
        match line.keyword {
            "v" | "V" => {
                let ([x, y, z, r, g, b], count) = line.numbers(3)?;
                has_colors |= count == 6;
                let full = if r.max(g).max(b) > 1.5 { 255.0 } else { 1.0 };
                points.push(Vertex {
                    color: if count == 6 { [r / full, g / full, b / full, 1.0] } else { [1.0; 4] },
                    ..Vertex::at(Vec3::new(x, y, z))
                });
            }
            "vt" | "VT" => uvs.push(line.numbers(1).map(|([u, v, ..], _)| [u, 1.0 - v])?),
            "vn" | "VN" => normals.push(Vec3::from_slice(&line.numbers(3)?.0).try_normalize()),
            "s" | "S" => smooth = !matches!(line.rest.to_lowercase().as_str(), "off" | "0"),
            "f" | "F" | "l" | "L" | "p" | "P" => {
                corners.clear();
                for word in line.words() {
                    let mut fields = word.split('/');
                    let position = line.index(fields.next().unwrap_or(word), points.len(), "vertices")?;
                    let mut optional = |count, what| {
                        fields
                            .next()
                            .filter(|field| !field.is_empty())
                            .map(|field| line.index(field, count, what))
                            .transpose()
                    };
                    corners.push((
                        position,
                        optional(uvs.len(), "texture coordinates")?,
                        optional(normals.len(), "normals")?.filter(|&index| normals[index].is_some()),
                    ));
                }
                let (style, order): (_, Cow<[usize]>) = match line.keyword {
                    "p" | "P" => (Style::Points, (0..corners.len()).collect()),
                    "l" | "L" => (Style::Lines, (1..corners.len()).flat_map(|end| [end - 1, end]).collect()),
                    _ if corners.len() < 3 => {
                        return Err(Diagnostic::error("a face needs three corners").at(line.place(line.keyword)));
                    }
                    _ if corners.len() > MAX_CORNERS => {
                        let message = format!("the face has more than the limit of {MAX_CORNERS} corners");
                        return Err(Diagnostic::error(message).at(line.place(line.keyword)));
                    }
                    _ => {
                        let given = corners.iter().all(|corner| corner.2.is_some());
                        (
                            if given {
                                Style::GivenNormals
                            } else if smooth {
                                Style::Smooth
                            } else {
                                Style::Faceted
                            },
                            triangulate(&corners, &points),
                        )
                    }
                };
                let next = groups.len();
                let (mesh, number) = groups.entry((material, style)).or_insert_with(|| (Mesh::default(), next));
                for corner in order.iter().map(|&index| corners[index]) {
                    let vertex = known.vertex(*number, corner, mesh.vertices.len() as u32);
                    mesh.indices.push(vertex);
                    if vertex as usize == mesh.vertices.len() {
                        let uv = corner.1.map_or([0.0; 2], |index| uvs[index]);
                        mesh.vertices.push(Vertex {
                            uv,
                            uv1: uv,
                            normal: corner.2.and_then(|index| normals[index]).unwrap_or(Vec3::Y),
                            ..points[corner.0]
                        });
                    }
                }
            }
            keyword if keyword.eq_ignore_ascii_case("usemtl") => {
                material = line.rest;
                uses.entry(material).or_insert(line);
            }
            keyword if keyword.eq_ignore_ascii_case("mtllib") => library.read_all(line, report)?,
            _ => {}
        }
    }
    let mut model = Model::default();
    for ((name, style), (mesh, _)) in groups {
        let mesh = Mesh { has_colors, ..mesh };
        let mesh = match style {
            Style::GivenNormals => mesh,
            Style::Smooth => mesh.smoothed(),
            Style::Faceted => mesh.faceted(),
            Style::Lines => Mesh { topology: PrimitiveTopology::LineList, ..mesh },
            Style::Points => Mesh { topology: PrimitiveTopology::PointList, ..mesh },
        };
        let surface = library.surface(name);
        if let (None, Some(line), false) =
            (surface, uses.get(name), library.surfaces.is_empty() || report.is_full() && !report.strict)
        {
            // Only an error suggests a name, and the search is slow.
            let known = library.surfaces.keys().take(if report.strict { usize::MAX } else { 0 });
            report.missing(Diagnostic::unknown("material", name, known).at(line.place(line.rest)))?;
        }
        let plain =
            Surface { color: if has_colors { [1.0; 4] } else { Surface::default().color }, ..Surface::default() };
        // OBJ does not say which side of a face is its front, and exporters differ.
        model.surfaces.push(Surface {
            double_sided: true,
            unlit: style >= Style::Lines,
            ..surface.cloned().unwrap_or(plain)
        });
        model.parts.push(Part { mesh: mesh.into(), surface: model.surfaces.len() - 1, transform: Mat4::IDENTITY });
    }
    Ok(model)
}

/// Cuts a polygon, which may be concave, into triangles of its corners.
fn triangulate(corners: &[Corner], points: &[Vertex]) -> Cow<'static, [usize]> {
    let mut triangles = Vec::new();
    if corners.len() > 3 {
        let outline: Vec<_> = corners.iter().map(|corner| points[corner.0].position.as_dvec3()).collect();
        let normal: glam::DVec3 =
            outline.windows(2).map(|edge| (edge[0] - outline[0]).cross(edge[1] - outline[0])).sum();
        let (right, up) = normal.normalize_or(glam::DVec3::Z).any_orthonormal_pair();
        earcut::Earcut::new().earcut(
            outline.iter().map(|point| [point.dot(right), point.dot(up)]),
            &[],
            &mut triangles,
        );
        for triangle in triangles.chunks_exact_mut(3) {
            let [a, b, c]: [glam::DVec3; 3] = std::array::from_fn(|corner| outline[triangle[corner]]);
            if (b - a).cross(c - a).dot(normal) < 0.0 {
                triangle.swap(1, 2);
            }
        }
    }
    if triangles.is_empty() { Cow::Borrowed(&[0, 1, 2]) } else { triangles.into() }
}

struct Library<'a> {
    files: &'a Files,
    surfaces: HashMap<String, Surface>,
    /// For each name in lower case, the first in order of those that are spelt so.
    spellings: HashMap<String, String>,
    /// What `mtllib` has named.
    named: HashSet<String>,
    images: HashMap<PathBuf, Arc<RgbaImage>>,
    allowance: Allowance,
}

impl Library<'_> {
    fn surface(&self, name: &str) -> Option<&Surface> {
        self.surfaces.get(name).or_else(|| self.surfaces.get(self.spellings.get(&name.to_ascii_lowercase())?))
    }

    /// An `mtllib` line holds one name, which may have spaces, or several.
    fn read_all(&mut self, line: Line, report: &mut Report) -> Result<()> {
        let folder = files::folder_of(line.path);
        let several = line.words().all(|word| files::extension(Path::new(word)) == "mtl");
        for name in if several { line.words().collect() } else { vec![line.rest] } {
            if !self.named.insert(name.into()) {
                continue;
            }
            if self.named.len() > MAX_LIBRARIES {
                let message = format!("the model names more than the limit of {MAX_LIBRARIES} material libraries");
                return Err(Diagnostic::error(message).at(line.place(name)));
            }
            let path = self.locate(folder, name);
            match self.files.read_text(&path) {
                Ok(text) => self.read(&path, &joined(&text), report)?,
                Err(problem) => report.missing(problem)?,
            }
        }
        Ok(())
    }

    /// Exporters often write the path that a file had on the artist's machine; then it is looked for beside the model.
    fn locate(&self, folder: &Path, name: &str) -> PathBuf {
        let name = name.trim_matches('"');
        self.files.find(folder, name).unwrap_or_else(|expected| {
            self.files.find(folder, name.rsplit(['/', '\\']).next().unwrap_or(name)).unwrap_or(expected)
        })
    }

    fn read(&mut self, path: &Path, text: &str, report: &mut Report) -> Result<()> {
        let (mut surfaces, mut unreadable) = (Vec::<Surface>::new(), HashSet::new());
        for line in lines(path, text) {
            let keyword = line.keyword.to_lowercase();
            if keyword == "newmtl" {
                if line.rest.contains(char::REPLACEMENT_CHARACTER) && !unreadable.insert(line.rest) {
                    let message = format!("the name `{}` cannot be told from an earlier one", line.rest);
                    return Err(Diagnostic::error(message).at(line.place(line.rest)));
                }
                surfaces.push(Surface { name: line.rest.into(), color: [1.0; 4], gloss: 0.0, ..Surface::default() });
            }
            let Some(surface) = surfaces.last_mut() else { continue };
            match keyword.as_str() {
                "kd" => surface.color[..3].copy_from_slice(&line.color()?),
                "ke" => surface.emissive = line.color()?,
                "ks" => surface.gloss = line.color()?.into_iter().fold(0.0, f32::max).min(1.0),
                "ns" => surface.power = line.numbers(1)?.0[0].clamp(1.0, 256.0),
                "d" if !line.rest.starts_with('-') => surface.color[3] = line.numbers(1)?.0[0],
                // Some exporters write `Tr 1` for opaque, and nobody means a wholly invisible material.
                "tr" if line.numbers(1)?.0[0] < 1.0 => surface.color[3] = 1.0 - line.numbers(1)?.0[0],
                "map_kd" => surface.texture = Some(self.texture(line, report)?),
                "map_ke" => surface.glow = Some(self.texture(line, report)?),
                "map_d" => surface.alpha = Alpha::Mask(0.5),
                _ => {}
            }
        }
        for mut surface in surfaces {
            if surface.color[3] < 1.0 {
                surface.alpha = Alpha::Blend;
            }
            // Exporters write black for a colour that a texture replaces.
            if surface.texture.is_some() && surface.color[..3] == [0.0; 3] {
                surface.color[..3].fill(1.0);
            }
            let spelling = self.spellings.entry(surface.name.to_ascii_lowercase()).or_insert(surface.name.clone());
            *spelling = surface.name.clone().min(spelling.clone());
            self.surfaces.insert(surface.name.clone(), surface);
        }
        Ok(())
    }

    fn texture(&mut self, line: Line, report: &mut Report) -> Result<Texture> {
        // Options such as `-bm 0.5` and `-clamp on` come before the name, which may have spaces.
        let is_option =
            |word: &str| word.starts_with('-') || word.parse::<f32>().is_ok() || matches!(word, "on" | "off");
        let name = match line.rest.starts_with('-') {
            true => line
                .words()
                .find(|word| !is_option(word))
                .map_or("", |word| &line.rest[word.as_ptr().addr() - line.rest.as_ptr().addr()..]),
            false => line.rest,
        };
        let path = self.locate(files::folder_of(line.path), name);
        if !self.images.contains_key(&path) {
            let image = self.files.read(&path).and_then(|bytes| self.allowance.decode(&path, &bytes));
            self.images.insert(path.clone(), image_or_placeholder(image, report)?);
        }
        let wrap = if line.rest.contains("-clamp on") { Sampler::FLAT.wrap } else { Sampler::REPEAT.wrap };
        Ok(Texture::image(self.images[&path].clone(), Sampler { wrap, ..Sampler::REPEAT }))
    }
}
