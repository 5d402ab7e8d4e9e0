//! Choosing and opening a device.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use super::Workarounds;
use crate::diag::{Diagnostic, Result};

const WHAT_TO_INSTALL: &str = if cfg!(target_os = "windows") {
    "install your graphics card's driver; Slicelight needs Direct3D 12 or Vulkan"
} else if cfg!(target_os = "macos") {
    "Slicelight needs a Mac that supports Metal"
} else {
    "install a Vulkan driver; with no GPU, Mesa's lavapipe serves: `apt install mesa-vulkan-drivers libvulkan1` on Debian \
     and Ubuntu, `dnf install mesa-vulkan-drivers` on Fedora, `pacman -S vulkan-swrast` on Arch"
};

/// An open device. Clones share it.
#[derive(Clone, Debug)]
pub struct Gpu {
    pub instance: wgpu::Instance,
    pub adapter: wgpu::Adapter,
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
    pub workarounds: Workarounds,
    /// The first error that the device reported since the last check.
    fault: Arc<Mutex<Option<String>>>,
    /// Why it was lost, once it is.
    lost: Arc<OnceLock<String>>,
}

/// One line that tells an adapter from others.
pub fn describe(adapter: &wgpu::Adapter) -> String {
    let info = adapter.get_info();
    format!("{} ({:?}, {:?}, {} {})", info.name, info.backend, info.device_type, info.driver, info.driver_info)
}

/// What to try where `own` has failed.
fn alternatives(instance: &wgpu::Instance, own: &wgpu::Adapter) -> String {
    let (own, mut others) = (describe(own), Vec::from_iter(Gpu::adapters(instance).iter().flatten().map(describe)));
    others.retain(|other| *other != own);
    if others.is_empty() {
        format!("{own} is the only adapter; a newer driver may help")
    } else {
        format!("that was {own}; `--adapter` takes any part of another's name: {}", others.join("; "))
    }
}

impl Gpu {
    pub fn instance() -> wgpu::Instance {
        wgpu::Instance::new(
            wgpu::InstanceDescriptor {
                flags: wgpu::InstanceFlags::empty(),
                ..wgpu::InstanceDescriptor::new_without_display_handle()
            }
            .with_env(),
        )
    }

    /// Every adapter, the most capable first. Never empty.
    pub fn adapters(instance: &wgpu::Instance) -> Result<Vec<wgpu::Adapter>> {
        use wgpu::DeviceType::{Cpu, DiscreteGpu, IntegratedGpu, Other, VirtualGpu};
        let mut adapters = pollster::block_on(instance.enumerate_adapters(wgpu::Backends::all()));
        adapters.sort_by_key(|adapter| {
            [DiscreteGpu, IntegratedGpu, VirtualGpu, Other, Cpu]
                .iter()
                .position(|&kind| kind == adapter.get_info().device_type)
        });
        if adapters.is_empty() {
            Err(Diagnostic::error("no graphics adapter was found").help(WHAT_TO_INSTALL))
        } else {
            Ok(adapters)
        }
    }

    /// Opens the most capable adapter whose description contains `name`, in any letter case.
    pub fn open(name: Option<&str>) -> Result<Self> {
        Self::open_for(Self::instance(), name, None)
    }

    /// Like [`Self::open`], among the adapters that can show `surface`.
    pub fn open_for(instance: wgpu::Instance, name: Option<&str>, surface: Option<&wgpu::Surface>) -> Result<Self> {
        let mut adapters = Self::adapters(&instance)?;
        adapters.retain(|adapter| surface.is_none_or(|surface| adapter.is_surface_supported(surface)));
        // Mesa's software Vulkan driver is known as lavapipe, but reports itself as llvmpipe.
        let wanted = name.unwrap_or_default().to_lowercase().replace("lavapipe", "llvmpipe");
        let Some(adapter) = adapters.iter().find(|adapter| describe(adapter).to_lowercase().contains(&wanted)).cloned()
        else {
            return Err(match name {
                Some(name) => {
                    Diagnostic::unknown("adapter", name, adapters.iter().map(|adapter| adapter.get_info().name))
                }
                None => Diagnostic::error("no graphics adapter can draw to this window").help(WHAT_TO_INSTALL),
            });
        };
        let wgpu::Limits {
            max_buffer_size,
            max_color_attachment_bytes_per_sample,
            max_sampled_textures_per_shader_stage,
            max_samplers_per_shader_stage,
            max_uniform_buffers_per_shader_stage,
            max_storage_buffers_per_shader_stage,
            ..
        } = adapter.limits();
        let required_limits = wgpu::Limits {
            max_buffer_size,
            max_color_attachment_bytes_per_sample,
            max_sampled_textures_per_shader_stage,
            max_samplers_per_shader_stage,
            max_uniform_buffers_per_shader_stage,
            max_storage_buffers_per_shader_stage,
            // Older GPUs do not meet wgpu's default limits, but only in limits that are not used here.
            ..wgpu::Limits::default().or_worse_values_from(&adapter.limits())
        };
        let workarounds = Workarounds::for_adapter(&adapter.get_info());
        let request = adapter.request_device(&wgpu::DeviceDescriptor {
            label: Some("slicelight"),
            required_features: adapter.features()
                & (wgpu::Features::POLYGON_MODE_LINE
                    | wgpu::Features::POLYGON_MODE_POINT
                    | wgpu::Features::FLOAT32_FILTERABLE
                    | wgpu::Features::TEXTURE_FORMAT_16BIT_NORM
                    | super::loops::FEATURES
                    | workarounds.features()),
            required_limits,
            memory_hints: workarounds.memory_hints(),
            ..Default::default()
        });
        let (device, queue) = pollster::block_on(request).map_err(|error| {
            Diagnostic::error(format!("cannot open the graphics device: {error}"))
                .help(alternatives(&instance, &adapter))
        })?;
        let fault = Arc::new(Mutex::new(None));
        let sink = Arc::clone(&fault);
        device.on_uncaptured_error(Arc::new(move |error: wgpu::Error| {
            sink.lock().unwrap_or_else(PoisonError::into_inner).get_or_insert_with(|| error.to_string());
        }));
        let lost = Arc::new(OnceLock::new());
        let sink = Arc::clone(&lost);
        device.set_device_lost_callback(move |reason, message| {
            _ = sink.set(if message.is_empty() { format!("{reason:?}").to_lowercase() } else { message });
        });
        Ok(Self { instance, adapter, device, queue, workarounds, fault, lost })
    }

    /// Whether it is a software rasteriser.
    pub fn is_software(&self) -> bool {
        self.adapter.get_info().device_type == wgpu::DeviceType::Cpu
    }

    /// The error for a device that is lost. Nothing that was made on it works any more.
    pub fn loss(&self) -> Option<Diagnostic> {
        let error = Diagnostic::error(format!("the graphics device was lost: {}", self.lost.get()?));
        Some(error.help("its driver was reset or ran out of memory, or a shader ran too long"))
    }

    /// Runs work that uses the device. A lost device becomes an error, whether wgpu fails or panics.
    pub fn guard<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        self.loss().map_or(Ok(()), Err)?;
        let outcome = catch_unwind(AssertUnwindSafe(work));
        if !matches!(outcome, Ok(Ok(_))) {
            // A loss may be reported only once the queue is idle.
            _ = catch_unwind(AssertUnwindSafe(|| self.device.poll(wgpu::PollType::Poll)));
        }
        self.loss().map_or_else(|| outcome.unwrap_or_else(|panic| resume_unwind(panic)), Err)
    }

    /// Fails if the device is lost, or has reported an error since the last check.
    pub fn check(&self) -> Result<()> {
        self.loss().map_or(Ok(()), Err)?;
        let fault = self.fault.lock().unwrap_or_else(PoisonError::into_inner).take();
        fault.map_or(Ok(()), |fault| {
            let error = Diagnostic::error(format!("the graphics device refused the work: {}", fault.trim()));
            Err(error.help(alternatives(&self.instance, &self.adapter)))
        })
    }

    /// Waits until all queued work is done.
    pub fn finish(&self) -> Result<()> {
        self.wait(None)
    }

    /// Waits for the work up to `submission`, or for all of it.
    pub fn wait(&self, submission: Option<wgpu::SubmissionIndex>) -> Result<()> {
        self.poll(submission)?;
        self.guard(|| self.check())
    }

    /// Waits as [`Self::wait`] does, but leaves what the device has reported for the next check.
    pub fn poll(&self, submission: Option<wgpu::SubmissionIndex>) -> Result<()> {
        self.guard(|| {
            let polled = self.device.poll(wgpu::PollType::Wait { submission_index: submission, timeout: None });
            polled.map(drop).map_err(|error| Diagnostic::error(format!("the graphics device failed: {error}")))
        })
    }
}
