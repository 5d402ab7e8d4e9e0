//! Ends a shader's endless loop, and reports it.
//!
//! Each vertex and pixel counts the rounds of all its loops. The first to pass the limit raises an alarm, which is one
//! word of storage, and those that follow skip their loops. So a frame ends soon, and gives an error and no picture.

use super::Gpu;
use crate::diag::{Diagnostic, Result};
use crate::format::wgsl::{is_loop, tokens};
use crate::model::{Program, SceneGraph};

/// What the alarm needs.
pub const FEATURES: wgpu::Features = wgpu::Features::VERTEX_WRITABLE_STORAGE;

const MAX_ROUNDS: u32 = 500_000;
/// Mesa's software driver leaves every loop after 65,535 rounds, and says nothing.
const MAX_ROUNDS_IN_SOFTWARE: u32 = 60_000;

fn limit(device: &wgpu::Device) -> u32 {
    if device.adapter_info().device_type == wgpu::DeviceType::Cpu { MAX_ROUNDS_IN_SOFTWARE } else { MAX_ROUNDS }
}

/// The alarm's place in group 0. On a device that has no alarm, a loop still ends.
pub fn binding(device: &wgpu::Device, program: &Program) -> Option<u32> {
    let is_free = |number: &u32| program.bindings.iter().all(|it| (it.group, it.binding) != (0, *number));
    let has_alarm = program.loops && device.features().contains(FEATURES);
    (0..device.limits().max_bindings_per_bind_group).rev().filter(|_| has_alarm).find(is_free)
}

pub fn layout(binding: u32) -> wgpu::BindGroupLayoutEntry {
    let ty = wgpu::BufferBindingType::Storage { read_only: false };
    let ty = wgpu::BindingType::Buffer { ty, has_dynamic_offset: false, min_binding_size: None };
    wgpu::BindGroupLayoutEntry { binding, visibility: wgpu::ShaderStages::VERTEX_FRAGMENT, ty, count: None }
}

/// A module of `program` with its loops bounded, if that is needed.
pub fn bounded(device: &wgpu::Device, program: &Program, wgsl: &str) -> Option<String> {
    // fxc must unroll a loop that takes gradients unless all pixels leave it together. Windows ends the work itself.
    let has_gradients = || ["textureSample(", "textureSampleBias(", "dpd", "fwidth"].iter().any(|it| wgsl.contains(it));
    if !program.loops || device.adapter_info().backend == wgpu::Backend::Dx12 && has_gradients() {
        return None;
    }
    let (limit, stored) = (limit(device), binding(device, program));
    let stored =
        stored.map_or("var<private>".into(), |at| format!("@group(0) @binding({at}) var<storage, read_write>"));
    Some(format!(
        "{}
{stored} sl_loop_alarm: u32;
var<private> sl_loop_rounds: u32;
fn sl_loop_enter() {{ sl_loop_rounds = max(sl_loop_rounds, sl_loop_alarm); }}
fn sl_loop_is_spent() -> bool {{ sl_loop_rounds++; return sl_loop_rounds > {limit}u; }}
fn sl_loop_leave() {{ if sl_loop_rounds > {limit}u {{ sl_loop_alarm = {limit}u; }} }}",
        counted(wgsl)
    ))
}

/// Valid WGSL with calls before, within and after each loop. A loop's body starts at the first brace after its keyword.
fn counted(wgsl: &str) -> String {
    let (mut text, mut copied) = (String::new(), 0);
    let (mut in_head, mut are_loops) = (false, Vec::new());
    for (at, token) in tokens(wgsl) {
        let (place, added) = match token {
            "{" => {
                are_loops.push(in_head);
                (at + 1, std::mem::take(&mut in_head).then_some(" if sl_loop_is_spent() { break; } "))
            }
            "}" => (at + 1, (are_loops.pop() == Some(true)).then_some(" sl_loop_leave(); ")),
            _ => {
                in_head |= is_loop(token);
                (at, is_loop(token).then_some("sl_loop_enter(); "))
            }
        };
        if let Some(added) = added {
            text.extend([&wgsl[copied..place], added]);
            copied = place;
        }
    }
    text + &wgsl[copied..]
}

#[derive(Clone)]
pub struct Alarm(wgpu::Buffer);

impl Alarm {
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
        label: Some("alarm"),
        size: 4,
        usage,
        mapped_at_creation: false,
    })
}
