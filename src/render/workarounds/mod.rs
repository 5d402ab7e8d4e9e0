//! Driver work-arounds. None changes a pixel, and none applies to a hardware GPU.

pub(super) mod draw_splitter;
pub(super) mod triangle_culler;
pub(super) mod uniform_leak;

/// Setting this variable to `off` makes a software driver take the path that a GPU takes.
const VARIABLE: &str = "SLICELIGHT_WORKAROUNDS";

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Workarounds {
    /// Cull invisible triangles on the CPU.
    pub cull_triangles: bool,
    /// Device memory is process memory, so upload in small batches and free each image of a capture once it is
    /// uploaded.
    pub save_memory: bool,
    /// Long draws are split, so that lavapipe shades one part while it sets up the next.
    pub split_draws: bool,
    /// Uniform blocks are read through an index, which keeps lavapipe from crashing and from leaking memory.
    pub index_uniforms: bool,
}

impl Workarounds {
    pub fn for_adapter(adapter: &wgpu::AdapterInfo) -> Self {
        if adapter.device_type != wgpu::DeviceType::Cpu || std::env::var(VARIABLE).is_ok_and(|value| value == "off") {
            return Self::default();
        }
        let is_lavapipe = adapter.name.starts_with("llvmpipe");
        Self { cull_triangles: true, save_memory: true, split_draws: is_lavapipe, index_uniforms: is_lavapipe }
    }

    /// The first blocks are small, and come from the heap. Later ones are larger, or a third of each would go to waste.
    pub(super) fn memory_hints(self) -> wgpu::MemoryHints {
        let small = wgpu::MemoryHints::Manual { suballocated_device_memory_block_size: 4 << 20..32 << 20 };
        if self.save_memory { small } else { wgpu::MemoryHints::MemoryUsage }
    }

    /// The optional device features that the work-arounds use.
    pub(super) fn features(self) -> wgpu::Features {
        if self.split_draws { draw_splitter::FEATURES } else { wgpu::Features::empty() }
    }
}
