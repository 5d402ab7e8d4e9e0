//! A winit window and a wgpu surface around the [`Editor`]. It draws only when something asks it to.

use std::fmt::Display;
use std::sync::{Arc, Mutex, TryLockError};
use std::time::{Duration, Instant};

use winit::application::ApplicationHandler;
use winit::dpi::LogicalSize;
use winit::event::{StartCause, WindowEvent};
use winit::event_loop::{ActiveEventLoop, ControlFlow, EventLoop, EventLoopProxy};
use winit::window::{Window, WindowId};

use super::{Editor, Options, input};
use crate::diag::{Diagnostic, Result};
use crate::document::Session;
use crate::render::Gpu;

const DEFAULT_SIZE: LogicalSize<f64> = LogicalSize::new(1440.0, 810.0);
/// Room for the panels and a picture. Only `--size` makes the window smaller.
const LEAST_SIZE: LogicalSize<f64> = LogicalSize::new(640.0, 400.0);
/// How long a frame waits for work, before it shows that the work is under way.
const PATIENCE: Duration = Duration::from_millis(120);
/// On a screen that is this many points wide, the interface starts larger.
const VAST: f64 = 3200.0;
/// A device that is lost again within this time is not recreated.
const RELAPSE: Duration = Duration::from_secs(30);
/// How often a hidden window checks whether it is visible again. Not every system sends an event.
const HIDDEN_POLL: Duration = Duration::from_millis(250);

/// Runs the window until it is closed. `note` is given each message that the window shows.
pub fn run(mounts: &crate::files::Mounts, mut options: Options, note: fn(&dyn Display)) -> Result<()> {
    // A whole game, a folder or an archive is not opened, but browsed.
    let files = &mut options.setup.scene.files;
    let is_place = matches!(&files[..], [path] if crate::formats::is_place(&crate::files::Files::new(mounts), path));
    let place = files.pop_if(|_| is_place);
    let is_bare = options.setup.scene == Default::default() && options.against.is_none() && !options.no_panels;
    let (session, instance) = std::thread::scope(|scope| {
        let instance = scope.spawn(Gpu::instance);
        (Session::open(mounts, options.setup, options.against), instance.join())
    });
    let (session, instance) = (session?, instance.unwrap_or_else(|_| Gpu::instance()));
    let mut builder = EventLoop::with_user_event();
    // That menu takes Cmd+Q, and ends the process without a question about unsaved edits.
    #[cfg(target_os = "macos")]
    winit::platform::macos::EventLoopBuilderExtMacOS::with_default_menu(&mut builder, false);
    let events = builder.build().map_err(|error| {
        // winit's message starts with a place in its own source.
        let reason = error.to_string();
        Diagnostic::error(format!("cannot open a window: {}", reason.rsplit(": ").next().unwrap_or_default()))
            .help("`slicelight capture` needs no display")
    })?;
    let waker = events.create_proxy();
    let mut editor = Editor::new(session, &crate::files::state_folder(), move || _ = waker.send_event(()))?;
    editor.panels = !options.no_panels;
    editor.patience = PATIENCE;
    options.reference.iter().try_for_each(|path| editor.show_reference_picture(path))?;
    match place {
        Some(place) => editor.browse_in(super::Errand::Open, &place),
        None if is_bare => editor.show_start_screen(),
        None => {}
    }
    if options.original {
        (editor.original, editor.compare) = (true, super::Compare::Wipe);
    }
    let is_sized = editor.session.document().setup.capture.size.is_some();
    let mut shell = Shell {
        is_sized,
        editor,
        instance,
        note,
        waker: events.create_proxy(),
        open: None,
        lost_at: None,
        failure: None,
    };
    events.run_app(&mut shell).map_err(|error| Diagnostic::error(format!("the window failed: {error}")))?;
    shell.failure.map_or(Ok(()), Err)
}

struct Shell {
    editor: Editor,
    instance: wgpu::Instance,
    note: fn(&dyn Display),
    waker: EventLoopProxy<()>,
    open: Option<Open>,
    /// When a device was last lost.
    lost_at: Option<Instant>,
    failure: Option<Diagnostic>,
    /// Whether the command gave the window's size, which is then not remembered.
    is_sized: bool,
}

/// What exists once there is a window.
struct Open {
    surface: wgpu::Surface<'static>,
    configuration: wgpu::SurfaceConfiguration,
    input: egui_winit::State,
    gpu: Gpu,
    window: Arc<Window>,
    title: String,
}

fn failed(error: &dyn Display) -> Diagnostic {
    Diagnostic::error(format!("cannot open a window: {error}"))
}

impl Shell {
    fn open(&mut self, events: &ActiveEventLoop) -> Result<Open> {
        let setup = &self.editor.session.document().setup;
        let screen = events
            .primary_monitor()
            .map(|monitor| monitor.size().to_logical::<f64>(monitor.scale_factor()))
            .filter(|screen| screen.height > 0.0);
        let (settings, is_sized) = (&mut self.editor.settings, self.is_sized);
        if !is_sized && screen.is_some_and(|screen| screen.width >= VAST) {
            settings.zoom.get_or_insert(1.75);
        }
        let zoom = f64::from(settings.zoom.unwrap_or(1.0));
        let wanted =
            settings.size.map_or(LogicalSize::new(zoom * DEFAULT_SIZE.width, zoom * DEFAULT_SIZE.height), |[x, y]| {
                LogicalSize::new(LEAST_SIZE.width.max(x.into()), LEAST_SIZE.height.max(y.into()))
            });
        let usual = screen.map_or(wanted, |screen| {
            LogicalSize::new(wanted.width.min(screen.width), wanted.height.min(screen.height))
        });
        let size = setup.capture.size.map_or(usual, |size| LogicalSize::new(size.0.x.into(), size.0.y.into()));
        // The title bar and the desktop's panels need room too.
        let is_screen_small = settings.size.is_none() && screen.is_some_and(|it| it.height < wanted.height + 80.0);
        let is_maximized = !is_sized && (is_screen_small || settings.is_maximized);
        let least = LogicalSize::new(LEAST_SIZE.width.min(size.width), LEAST_SIZE.height.min(size.height));
        let attributes = Window::default_attributes().with_title("Slicelight").with_maximized(is_maximized);
        let attributes = super::icon::add_to(attributes);
        let window = events.create_window(attributes.with_inner_size(size).with_min_inner_size(least));
        self.equip(Arc::new(window.map_err(|error| failed(&error))?))
    }

    /// Creates the device, the surface and the egui state for a window.
    fn equip(&mut self, window: Arc<Window>) -> Result<Open> {
        let setup = &self.editor.session.document().setup;
        // With no driver there is no surface either, and the missing driver is the better message.
        let surface = self
            .instance
            .create_surface(Arc::clone(&window))
            .map_err(|error| Gpu::adapters(&self.instance).err().unwrap_or(failed(&error)))?;
        let gpu = Gpu::open_for(self.instance.clone(), setup.capture.adapter.as_deref(), Some(&surface))?;
        let mut configuration =
            surface.get_default_config(&gpu.adapter, 0, 0).ok_or_else(|| failed(&"the adapter cannot show it"))?;
        // The picture is already gamma-encoded, and an sRGB surface would encode it again.
        let plain = [wgpu::TextureFormat::Bgra8Unorm, wgpu::TextureFormat::Rgba8Unorm];
        configuration.format = surface
            .get_capabilities(&gpu.adapter)
            .formats
            .into_iter()
            .find(|format| plain.contains(format))
            .unwrap_or(configuration.format);
        configuration.present_mode = wgpu::PresentMode::AutoVsync;
        self.editor.use_device(&gpu, configuration.format);
        #[cfg(target_os = "linux")]
        super::x11::take_unmanaged_focus(&window);
        let largest = Some(gpu.device.limits().max_texture_dimension_2d as usize);
        let input = egui_winit::State::new(
            context(self.editor.settings.zoom),
            egui::ViewportId::ROOT,
            &window,
            Some(window.scale_factor() as f32),
            None,
            largest,
        );
        Ok(Open { surface, configuration, input, gpu, window, title: String::new() })
    }

    fn redraw(&mut self, events: &ActiveEventLoop) -> Result<()> {
        let Some(open) = &mut self.open else { return Ok(()) };
        // Only presenting limits the frame rate, so skip any frame that cannot be presented.
        let turn = self.editor.pictures.as_ref().map(|pictures| Arc::clone(&pictures.turn)).unwrap_or_default();
        let Some(frame) = open.next_frame(&self.waker, &turn) else {
            events.set_control_flow(ControlFlow::wait_duration(HIDDEN_POLL));
            return open.gpu.loss().map_or_else(|| open.gpu.check(), Err);
        };
        let context = open.input.egui_ctx().clone();
        let mut output = egui::FullOutput::default();
        loop {
            // Only the last pass says when to draw again.
            output.viewport_output.clear();
            output.append(context.run_ui(open.input.take_egui_input(&open.window), |ui| self.editor.ui(ui)));
            if self.editor.closed || !input::is_behind(&context) {
                break;
            }
        }
        open.input.handle_platform_output(&open.window, std::mem::take(&mut output.platform_output));
        for message in &self.editor.take_messages() {
            (self.note)(message);
        }
        let title = self.editor.title();
        if title != open.title {
            open.window.set_title(&title);
            open.title = title;
        }
        let delay = output.viewport_output.get(&egui::ViewportId::ROOT).map(|viewport| viewport.repaint_delay);
        events.set_control_flow(
            delay.and_then(|delay| Instant::now().checked_add(delay)).map_or(ControlFlow::Wait, ControlFlow::WaitUntil),
        );
        if self.editor.closed {
            events.exit();
        }
        // egui would panic on a lost device.
        open.gpu.loss().map_or(Ok(()), Err)?;
        if let Some(pictures) = &mut self.editor.pictures {
            pictures.paint(&context, output, &frame.texture);
        }
        open.window.pre_present_notify();
        open.gpu.queue.present(frame);
        open.gpu.check()
    }

    /// Draws a frame. If the device is lost, the window goes on with a new one.
    fn redraw_or_recover(&mut self, events: &ActiveEventLoop) -> Result<()> {
        let Some(gpu) = self.open.as_ref().map(|open| open.gpu.clone()) else { return Ok(()) };
        let Err(error) = gpu.guard(|| self.redraw(events)) else { return Ok(()) };
        if gpu.loss().is_none() || self.lost_at.replace(Instant::now()).is_some_and(|last| last.elapsed() < RELAPSE) {
            return Err(error);
        }
        // A window has one surface at a time.
        drop((gpu, self.editor.pictures.take()));
        let Some(window) = self.open.take().map(|open| open.window) else { return Err(error) };
        self.instance = Gpu::instance();
        let open = self.equip(window).map_err(|failure| error.clone().help(failure.message))?;
        self.open.insert(open).window.request_redraw();
        self.editor.say(format!("{}; a new one has taken over, and no edit is lost", error.message));
        Ok(())
    }

    fn fail(&mut self, events: &ActiveEventLoop, error: Diagnostic) {
        self.failure = Some(self.editor.abandon(error));
        events.exit();
    }
}

impl Open {
    /// The texture to show next; `None` while the window is minimised or covered.
    fn next_frame(&mut self, waker: &EventLoopProxy<()>, turn: &Mutex<()>) -> Option<wgpu::SurfaceTexture> {
        let largest = self.gpu.device.limits().max_texture_dimension_2d;
        let size = (self.window.inner_size().width.min(largest), self.window.inner_size().height.min(largest));
        if size.0 == 0 || size.1 == 0 || self.window.is_minimized() == Some(true) {
            return None;
        }
        if size != (self.configuration.width, self.configuration.height) {
            let turn = turn.try_lock();
            if matches!(turn, Err(TryLockError::WouldBlock)) {
                return None;
            }
            (self.configuration.width, self.configuration.height) = size;
            self.surface.configure(&self.gpu.device, &self.configuration);
        }
        use wgpu::CurrentSurfaceTexture::{Lost, Occluded, Outdated, Suboptimal, Success, Timeout, Validation};
        match self.surface.get_current_texture() {
            Success(frame) | Suboptimal(frame) => return Some(frame),
            Occluded | Validation => return None,
            Timeout => {}
            Outdated => self.configuration.width = 0,
            Lost => {
                self.surface = self.gpu.instance.create_surface(Arc::clone(&self.window)).ok()?;
                self.configuration.width = 0;
            }
        }
        _ = waker.send_event(());
        None
    }
}

impl ApplicationHandler for Shell {
    fn resumed(&mut self, events: &ActiveEventLoop) {
        if self.open.is_none() {
            match self.open(events) {
                Ok(open) => self.open.insert(open).window.request_redraw(),
                Err(error) => self.fail(events, error),
            }
        }
    }

    fn new_events(&mut self, events: &ActiveEventLoop, cause: StartCause) {
        if matches!(cause, StartCause::ResumeTimeReached { .. }) {
            events.set_control_flow(ControlFlow::Wait);
            self.user_event(events, ());
        }
    }

    fn user_event(&mut self, _: &ActiveEventLoop, (): ()) {
        // A hidden window may get no frames, and reloads must not pile up meanwhile.
        self.editor.follow_files();
        for message in &self.editor.take_messages() {
            (self.note)(message);
        }
        if let Some(open) = &self.open {
            open.window.request_redraw();
        }
    }

    fn window_event(&mut self, events: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        let Some(open) = &mut self.open else { return };
        match event {
            WindowEvent::RedrawRequested => {
                self.redraw_or_recover(events).unwrap_or_else(|error| self.fail(events, error))
            }
            WindowEvent::CloseRequested => {
                let window = Arc::clone(&open.window);
                // What was typed before it may be an edit.
                if !open.input.egui_input().events.is_empty()
                    && let Err(error) = self.redraw_or_recover(events)
                {
                    return self.fail(events, error);
                }
                self.editor.request_close();
                // Restore the window, in case a dialog is waiting.
                window.set_minimized(false);
                if self.editor.closed { events.exit() } else { window.request_redraw() }
            }
            // The window is gone, so there is nobody to ask; the journal keeps any edits.
            WindowEvent::Destroyed => events.exit(),
            event if open.input.on_window_event(&open.window, &event).repaint => open.window.request_redraw(),
            _ => {}
        }
    }

    fn exiting(&mut self, _: &ActiveEventLoop) {
        if let Some(Open { window, input, .. }) = &self.open {
            let (settings, size) =
                (&mut self.editor.settings, window.inner_size().to_logical::<f64>(window.scale_factor()));
            settings.zoom = Some(input.egui_ctx().zoom_factor()).filter(|&zoom| zoom != 1.0 || settings.zoom.is_some());
            if !self.is_sized {
                settings.is_maximized = window.is_maximized();
                settings.size =
                    if settings.is_maximized { settings.size } else { Some([size.width as u16, size.height as u16]) };
            }
            self.editor.keep_settings();
        }
        // These use the display's connection, which closes with the loop.
        (self.editor.pictures, self.open) = (None, None);
    }
}

/// An egui context that falls back on system fonts for missing glyphs, such as those of a Chinese path.
fn context(zoom: Option<f32>) -> egui::Context {
    let context = egui::Context::default();
    context.options_mut(|options| options.zoom_factor = zoom.unwrap_or(1.0).clamp(0.2, 5.0));
    input::install(&context);
    context.add_font_provider(Arc::new(egui_system_font_provider::SystemFontProvider::new()));
    context
}
