//! Ends a shader's endless loop, and reports it.
//!
//! Each vertex and fragment invocation counts the iterations of all its loops. The first to exceed the limit sets a
//! flag in a storage buffer, and later ones skip their loops. So the frame ends soon, with an error and no picture.

use super::Gpu;
use crate::diag::{Diagnostic, Result};
use crate::scene::{EntryPoint, Program, SceneGraph};
use crate::shader::passes;

/// The device features that the flag's storage buffer needs.
pub const FEATURES: wgpu::Features = wgpu::Features::VERTEX_WRITABLE_STORAGE;

const MAX_ROUNDS: u32 = 500_000;
/// Mesa's software driver silently exits any loop after 65,535 iterations.
const MAX_ROUNDS_IN_SOFTWARE: u32 = 60_000;

fn limit(device: &wgpu::Device) -> u32 {
    if device.adapter_info().device_type == wgpu::DeviceType::Cpu { MAX_ROUNDS_IN_SOFTWARE } else { MAX_ROUNDS }
}

/// The flag's binding in group 0. On a device that cannot bind it, loops are still bounded.
pub fn binding(device: &wgpu::Device, program: &Program) -> Option<u32> {
    let is_free = |number: &u32| program.bindings.iter().all(|it| (it.group, it.binding) != (0, *number));
    let has_flag = program.info.loops && device.features().contains(FEATURES);
    if has_flag { (0..device.limits().max_bindings_per_bind_group).rev().find(is_free) } else { None }
}

pub fn layout(binding: u32) -> wgpu::BindGroupLayoutEntry {
    let ty = wgpu::BufferBindingType::Storage { read_only: false };
    let ty = wgpu::BindingType::Buffer { ty, has_dynamic_offset: false, min_binding_size: None };
    wgpu::BindGroupLayoutEntry { binding, visibility: wgpu::ShaderStages::VERTEX_FRAGMENT, ty, count: None }
}

/// Bounds the loops of `module`, which holds the stage `entry` of `program`, if that is needed.
pub fn guard(device: &wgpu::Device, program: &Program, entry: &EntryPoint, module: &mut naga::Module) {
    // fxc must unroll a loop that uses derivatives unless its exit is uniform. On Windows the GPU timeout ends the loop
    // anyway.
    let is_unrolled = entry.info.derivatives && device.adapter_info().backend == wgpu::Backend::Dx12;
    if program.info.loops && !is_unrolled {
        let flag = binding(device, program).map(|binding| naga::ResourceBinding { group: 0, binding });
        passes::guard_loops(module, limit(device), flag);
    }
}

#[derive(Clone)]
pub struct LoopGuard(wgpu::Buffer);

impl LoopGuard {
    pub fn new(gpu: &Gpu) -> Self {
        use wgpu::BufferUsages as Usage;
        Self(word(gpu, Usage::STORAGE | Usage::COPY_SRC | Usage::COPY_DST))
    }

    pub fn entry(&self, binding: u32) -> wgpu::BindGroupEntry<'_> {
        wgpu::BindGroupEntry { binding, resource: self.0.as_entire_binding() }
    }

    /// If `stage` has loops, waits until it is drawn, and fails if one did not end.
    pub fn check(&self, gpu: &Gpu, stage: &SceneGraph) -> Result<()> {
        let Some(material) = stage.material_with_loops() else { return Ok(()) };
        let copy = word(gpu, wgpu::BufferUsages::MAP_READ | wgpu::BufferUsages::COPY_DST);
        let mut encoder = gpu.device.create_command_encoder(&Default::default());
        encoder.copy_buffer_to_buffer(&self.0, 0, &copy, 0, None);
        encoder.clear_buffer(&self.0, 0, None);
        let (sender, mapped) = std::sync::mpsc::channel();
        encoder.map_buffer_on_submit(&copy, wgpu::MapMode::Read, .., move |outcome| _ = sender.send(outcome));
        gpu.queue.submit([encoder.finish()]);
        gpu.finish()?;
        // Another thread's poll may be the one that maps it.
        _ = mapped.recv();
        if copy.get_mapped_range(..).map_err(Diagnostic::error)?.iter().all(|&byte| byte == 0) {
            return Ok(());
        }
        let message = format!(
            "the loops of the shader of `{}` run past the limit of {} rounds for one pixel or vertex",
            material.name,
            limit(&gpu.device)
        );
        Err(Diagnostic::error(message)
            .help("look for a loop that never ends, such as one whose step is a uniform of 0"))
    }
}

fn word(gpu: &Gpu, usage: wgpu::BufferUsages) -> wgpu::Buffer {
    gpu.device.create_buffer(&wgpu::BufferDescriptor {
        label: Some("loop guard"),
        size: 4,
        usage,
        mapped_at_creation: false,
    })
}
