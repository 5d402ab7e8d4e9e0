//! Device objects, each made on first use. Pipelines are cached by value; meshes and images by identity.

use std::collections::{HashMap, HashSet};
use std::hash::{Hash, Hasher};
use std::sync::{Arc, Weak};

use image::RgbaImage;
use wgpu::BufferUsages;

use super::loops::Alarm;
use super::pipeline::{self, Compiled, PipelineKey};
use super::staging::Staging;
use super::{Gpu, upload};
use crate::model::{Material, Mesh, Program, Resource, Sampler, Stage, Texture, TextureSource};

/// The modules and entry points of a program's stages.
#[derive(Clone, PartialEq, Eq)]
struct Sources([(Arc<str>, String); 2]);

/// Thousands of materials may share a long text. Comparing it with itself is free, but hashing it is not.
impl Hash for Sources {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.0.iter().for_each(|(wgsl, entry)| (wgsl.len(), entry).hash(state));
    }
}

/// Device objects for shared data. The weak pointer keeps the address from being used again.
type ByIdentity<K, T, V> = HashMap<K, (Weak<T>, V)>;

#[derive(Clone)]
pub struct Cache {
    gpu: Gpu,
    staging: Staging,
    programs: HashMap<Sources, Compiled>,
    meshes: ByIdentity<usize, Mesh, [wgpu::Buffer; 2]>,
    tangents: ByIdentity<usize, Mesh, wgpu::Buffer>,
    images: ByIdentity<(usize, bool, wgpu::TextureViewDimension), RgbaImage, wgpu::TextureView>,
    sky_cubes: ByIdentity<usize, RgbaImage, wgpu::TextureView>,
    samplers: HashMap<(Sampler, bool), wgpu::Sampler>,
    pub alarm: Alarm,
    clock: u64,
    pub pipelines_built: usize,
}

impl Cache {
    /// With more programs than this, those that the last few stages did not use are freed. Each may hold a megabyte.
    const SPARE_PROGRAMS: usize = 64;

    /// In bytes.
    const LARGE_IMAGE: usize = 1 << 20;

    pub fn new(gpu: &Gpu) -> Self {
        Self {
            gpu: gpu.clone(),
            staging: Staging::new(gpu),
            programs: HashMap::new(),
            meshes: HashMap::new(),
            tangents: HashMap::new(),
            images: HashMap::new(),
            sky_cubes: HashMap::new(),
            samplers: HashMap::new(),
            alarm: Alarm::new(gpu),
            clock: 0,
            pipelines_built: 0,
        }
    }

    /// Frees the copies of meshes and images that no longer exist, and old programs once there are many.
    pub fn forget_unused(&mut self) {
        self.meshes.retain(|_, (mesh, _)| mesh.strong_count() > 0);
        self.tangents.retain(|_, (mesh, _)| mesh.strong_count() > 0);
        self.images.retain(|_, (image, _)| image.strong_count() > 0);
        self.sky_cubes.retain(|_, (image, _)| image.strong_count() > 0);
        if self.programs.len() > Self::SPARE_PROGRAMS {
            self.programs.retain(|_, compiled| compiled.last_used + 8 > self.clock);
        }
        self.clock += 1;
    }

    /// The vertex and index buffers.
    pub fn mesh(&mut self, mesh: &Arc<Mesh>) -> &[wgpu::Buffer; 2] {
        let entry = self.meshes.entry(Arc::as_ptr(mesh).addr()).or_insert_with(|| {
            let vertices = self.staging.buffer("vertices", BufferUsages::VERTEX, bytemuck::cast_slice(&mesh.vertices));
            let indices = self.staging.buffer("indices", BufferUsages::INDEX, bytemuck::cast_slice(&mesh.indices));
            (Arc::downgrade(mesh), [vertices, indices])
        });
        &entry.1
    }

    /// The second vertex buffer, for the programs that read it.
    pub fn tangents(&mut self, mesh: &Arc<Mesh>) -> &wgpu::Buffer {
        let mut upload =
            || self.staging.buffer("tangents", BufferUsages::VERTEX, bytemuck::cast_slice(&mesh.tangents()));
        &self.tangents.entry(Arc::as_ptr(mesh).addr()).or_insert_with(|| (Arc::downgrade(mesh), upload())).1
    }

    pub fn image(
        &mut self,
        image: &Arc<RgbaImage>,
        mipmapped: bool,
        dimension: wgpu::TextureViewDimension,
    ) -> wgpu::TextureView {
        let entry = self.images.entry((Arc::as_ptr(image).addr(), mipmapped, dimension));
        entry
            .or_insert_with(|| (Arc::downgrade(image), upload::image(&mut self.staging, image, mipmapped, dimension)))
            .1
            .clone()
    }

    /// Uploads the stage's large images one by one, and leaves in it stand-ins that only this cache can draw.
    pub fn take_images(&mut self, stage: &mut Stage) {
        let mut taken = HashMap::new();
        for Material { passes, textures, .. } in &mut stage.materials {
            for (name, Texture { source, sampler }) in textures {
                let TextureSource::Image(image) = source else { continue };
                if image.len() >= Self::LARGE_IMAGE {
                    let new = || (Arc::clone(image), Arc::new(RgbaImage::new(1, 1)), HashSet::new());
                    let (_, stand_in, uses) = taken.entry(Arc::as_ptr(image)).or_insert_with(new);
                    uses.extend(passes.iter().flat_map(|pass| &pass.program.bindings).filter_map(
                        |it| match &it.resource {
                            Resource::Texture { name: read, dimension, .. } if read == name => {
                                Some((sampler.mipmaps.is_some(), *dimension))
                            }
                            _ => None,
                        },
                    ));
                    *image = Arc::clone(stand_in);
                }
            }
        }
        for (image, stand_in, uses) in taken.into_values() {
            for (mipmapped, dimension) in uses {
                let view = upload::image(&mut self.staging, &image, mipmapped, dimension);
                self.images
                    .insert((Arc::as_ptr(&stand_in).addr(), mipmapped, dimension), (Arc::downgrade(&stand_in), view));
            }
        }
    }

    /// A panorama of the sky, for a shader that takes a cube.
    pub fn sky_cube(&mut self, panorama: &Arc<RgbaImage>) -> wgpu::TextureView {
        let mut upload =
            || upload::image(&mut self.staging, &upload::sky_cube(panorama), false, wgpu::TextureViewDimension::Cube);
        let entry = self.sky_cubes.entry(Arc::as_ptr(panorama).addr());
        entry.or_insert_with(|| (Arc::downgrade(panorama), upload())).1.clone()
    }

    pub fn sampler(&mut self, sampler: Sampler, comparison: bool) -> wgpu::Sampler {
        let descriptor = wgpu::SamplerDescriptor {
            label: Some("sampler"),
            address_mode_u: sampler.wrap[0],
            address_mode_v: sampler.wrap[1],
            mag_filter: sampler.magnify,
            min_filter: sampler.minify,
            mipmap_filter: sampler.mipmaps.unwrap_or_default(),
            lod_max_clamp: if sampler.mipmaps.is_some() { 32.0 } else { 0.25 },
            compare: comparison.then_some(wgpu::CompareFunction::LessEqual),
            ..Default::default()
        };
        self.samplers
            .entry((sampler, comparison))
            .or_insert_with(|| self.gpu.device.create_sampler(&descriptor))
            .clone()
    }

    pub fn program(&mut self, program: &Program) -> &mut Compiled {
        let compiled = self
            .programs
            .entry(Sources([program.vertex.clone(), program.fragment.clone()]))
            .or_insert_with(|| pipeline::compile(&self.gpu.device, program));
        compiled.last_used = self.clock;
        compiled
    }

    pub fn pipeline(&mut self, program: &Program, key: PipelineKey) -> wgpu::RenderPipeline {
        let device = self.gpu.device.clone();
        let compiled = self.program(program);
        if let Some(pipeline) = compiled.pipelines.get(&key) {
            return pipeline.clone();
        }
        let pipeline = pipeline::build(&device, program, compiled, key);
        compiled.pipelines.insert(key, pipeline.clone());
        self.pipelines_built += 1;
        pipeline
    }
}
