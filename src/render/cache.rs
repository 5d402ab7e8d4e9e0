//! Device objects, each made on first use. Pipelines are cached by value; meshes and images by identity.

use std::collections::{HashMap, HashSet};
use std::mem::{Discriminant, discriminant};
use std::sync::{Arc, Weak};

use rayon::prelude::*;

use super::Gpu;
use super::loops::LoopGuard;
use super::pipeline::{self, Compiled, PipelineKey};
use super::upload::{Stream, Uploader, Usage};
use crate::scene::{
    Attribute, Binding, EntryPoint, Image, Mesh, Program, Resource, Sampler, SceneGraph, TextureSource, VertexColors,
};

/// All that a layout says of a binding. A program may have bindings that its stages do not read.
type Place = (u32, u32, wgpu::ShaderStages, Discriminant<Resource>, Option<wgpu::TextureViewDimension>, bool);

fn place(Binding { group, binding, stages, resource }: &Binding) -> Place {
    let (dimension, is_depth) = match *resource {
        Resource::Texture { dimension, depth, .. } => (Some(dimension), depth),
        Resource::Sampler { comparison, .. } => (None, comparison),
        Resource::Uniforms { .. } | Resource::Storage => (None, false),
    };
    (*group, *binding, *stages, discriminant(resource), dimension, is_depth)
}

/// Programs with one key share their pipelines.
type ProgramKey = ([EntryPoint; 2], Vec<Place>);

fn program_key(program: &Program) -> ProgramKey {
    ([program.vertex.clone(), program.fragment.clone()], program.bindings.iter().map(place).collect())
}

/// Device objects for shared data. The weak pointer keeps the address from being used again.
type ByIdentity<K, T, V> = ahash::AHashMap<K, (Weak<T>, V)>;

#[derive(Clone)]
pub struct Cache {
    gpu: Gpu,
    uploader: Uploader,
    programs: HashMap<ProgramKey, Compiled>,
    /// A mesh's stream, or with `None` its indices.
    buffers: ByIdentity<(usize, Option<Attribute>), Mesh, Stream>,
    colors: ByIdentity<usize, Vec<[f32; 4]>, Stream>,
    images: ByIdentity<(usize, Usage), dyn Send + Sync, wgpu::TextureView>,
    samplers: HashMap<(Sampler, bool), wgpu::Sampler>,
    pub loop_guard: LoopGuard,
    /// What [`crate::scene::Resource::Storage`] binds.
    pub storage: Option<wgpu::Buffer>,
    clock: u64,
    pub pipelines_built: usize,
}

impl Cache {
    /// With more programs than this, those that the last few graphs did not use are freed. Each may hold a megabyte.
    const SPARE_PROGRAMS: usize = 64;

    /// In texels.
    const LARGE_IMAGE: u32 = 512 * 512;

    pub fn new(gpu: &Gpu) -> Self {
        Self {
            gpu: gpu.clone(),
            uploader: Uploader::new(gpu),
            programs: HashMap::new(),
            buffers: ByIdentity::new(),
            colors: ByIdentity::new(),
            images: ByIdentity::new(),
            samplers: HashMap::new(),
            loop_guard: LoopGuard::new(gpu),
            storage: None,
            clock: 0,
            pipelines_built: 0,
        }
    }

    /// Frees the copies of meshes and images that no longer exist, and old programs once there are many.
    pub fn forget_unused(&mut self) {
        self.forget_unused_meshes();
        self.images.retain(|_, (image, _)| image.strong_count() > 0);
        if self.programs.len() > Self::SPARE_PROGRAMS {
            self.programs.retain(|_, compiled| compiled.last_used + 8 > self.clock);
        }
        self.clock += 1;
    }

    pub fn forget_unused_meshes(&mut self) {
        self.buffers.retain(|_, (mesh, _)| mesh.strong_count() > 0);
    }

    pub fn indices(&mut self, mesh: &Arc<Mesh>) -> wgpu::BufferSlice<'_> {
        let mut upload = || self.uploader.stream(bytemuck::cast_slice(&mesh.indices), true);
        self.buffers
            .entry((Arc::as_ptr(mesh).addr(), None))
            .or_insert_with(|| (Arc::downgrade(mesh), upload()))
            .1
            .slice()
    }

    /// A stream is uploaded only once a program reads it.
    pub fn stream(&mut self, mesh: &Arc<Mesh>, attribute: Attribute) -> wgpu::BufferSlice<'_> {
        let mut upload = || self.uploader.stream(&mesh.stream(attribute), true);
        let key = (Arc::as_ptr(mesh).addr(), Some(mesh.source_of(attribute)));
        self.buffers.entry(key).or_insert_with(|| (Arc::downgrade(mesh), upload())).1.slice()
    }

    pub fn colors(&mut self, colors: &VertexColors) -> wgpu::BufferSlice<'_> {
        let mut upload = || self.uploader.stream(bytemuck::cast_slice(colors), false);
        self.colors.entry(Arc::as_ptr(colors).addr()).or_insert_with(|| (Arc::downgrade(colors), upload())).1.slice()
    }

    /// Frees the copies of colour streams that no longer exist. Each frame of a drag may bring new ones.
    pub fn forget_unused_colors(&mut self) {
        self.colors.retain(|_, (colors, _)| colors.strong_count() > 0);
    }

    pub fn image(&mut self, image: &Image, usage: Usage) -> wgpu::TextureView {
        let mut upload = || self.uploader.texture(image, usage);
        self.images.entry((image.id(), usage)).or_insert_with(|| (image.downgrade(), upload())).1.clone()
    }

    /// The uploaded texture for a `key` that [`Self::move_images`] left in the graph.
    pub fn moved_image(&self, key: &Arc<()>, usage: Usage) -> Option<wgpu::TextureView> {
        self.images.get(&(Arc::as_ptr(key).addr(), usage)).map(|(_, view)| view.clone())
    }

    /// Takes the large images out of `graph`, and uploads them. Each is dropped as soon as it is on the device, and
    /// `freed` is told its size.
    pub fn move_images(&mut self, graph: &mut SceneGraph, freed: impl Fn(usize) + Sync) {
        let mut moved = HashMap::new();
        for material in &mut graph.materials {
            for (name, texture) in &mut material.textures {
                let TextureSource::Image(image) = &texture.source else { continue };
                if image.dimensions().0 * image.dimensions().1 < Self::LARGE_IMAGE {
                    continue;
                }
                let (_, key, uses) =
                    moved.entry(image.id()).or_insert_with(|| (image.clone(), Arc::new(()), HashSet::new()));
                for binding in material.passes.iter().flat_map(|pass| &pass.program.bindings) {
                    if let Resource::Texture { name: read, dimension, depth } = &binding.resource
                        && read == name
                    {
                        uses.insert(Usage::new(texture.sampler, *dimension, *depth));
                    }
                }
                texture.source = TextureSource::Uploaded(Arc::clone(key));
            }
        }
        let upload = |(image, key, uses): (Image, Arc<()>, HashSet<Usage>)| {
            let mut uploader = Uploader::new(&self.gpu);
            let upload = |usage| (Arc::clone(&key), usage, uploader.texture(&image, usage));
            let (views, bytes) = (Vec::from_iter(uses.into_iter().map(upload)), image.size_in_bytes());
            drop(image);
            freed(bytes);
            views
        };
        let uploaded: Vec<_> = moved.into_values().par_bridge().flat_map_iter(upload).collect();
        for (key, usage, view) in uploaded {
            self.images.insert((Arc::as_ptr(&key).addr(), usage), (Arc::downgrade(&key) as _, view));
        }
    }

    pub fn sampler(&mut self, sampler: Sampler, comparison: bool) -> wgpu::Sampler {
        let descriptor = wgpu::SamplerDescriptor {
            label: Some("sampler"),
            address_mode_u: sampler.wrap[0],
            address_mode_v: sampler.wrap[1],
            address_mode_w: sampler.wrap[1],
            mag_filter: sampler.magnify,
            min_filter: sampler.minify,
            mipmap_filter: sampler.mipmaps.unwrap_or_default(),
            lod_max_clamp: if sampler.mipmaps.is_some() { 32.0 } else { 0.25 },
            compare: comparison.then_some(wgpu::CompareFunction::LessEqual),
            ..Default::default()
        };
        self.samplers
            .entry((sampler.filtering(), comparison))
            .or_insert_with(|| self.gpu.device.create_sampler(&descriptor))
            .clone()
    }

    pub fn program(&mut self, program: &Program) -> &mut Compiled {
        let compiled =
            self.programs.entry(program_key(program)).or_insert_with(|| pipeline::compile(&self.gpu, program));
        compiled.last_used = self.clock;
        compiled
    }

    /// A pipeline for each of `wanted`. Those that are new are built in parallel.
    pub fn pipelines(&mut self, wanted: &[(&Program, PipelineKey)]) -> Vec<wgpu::RenderPipeline> {
        let mut missing = HashMap::<_, (_, HashSet<_>)>::new();
        for &(program, key) in wanted {
            let name = program_key(program);
            if self.programs.get(&name).is_none_or(|compiled| !compiled.pipelines.contains_key(&key)) {
                missing.entry(name).or_insert_with(|| (program, HashSet::new())).1.insert(key);
            }
        }
        self.pipelines_built += missing.values().map(|(_, keys)| keys.len()).sum::<usize>();
        let build = |(name, (program, keys)): (ProgramKey, (&Program, HashSet<PipelineKey>))| {
            let mut compiled =
                self.programs.get(&name).cloned().unwrap_or_else(|| pipeline::compile(&self.gpu, program));
            for key in keys {
                compiled.pipelines.insert(key, pipeline::build(&self.gpu.device, program, &compiled, key));
            }
            (name, compiled)
        };
        let built: Vec<_> = Vec::from_iter(missing).into_par_iter().with_max_len(1).map(build).collect();
        self.programs.extend(built);
        wanted.iter().map(|(program, key)| self.program(program).pipelines[key].clone()).collect()
    }
}
