//! Contexts of the system's OpenGL driver, which is loaded at run time: EGL on Linux, WGL on Windows, CGL on macOS.

#[cfg(target_os = "macos")]
mod cgl;
mod egl;
#[cfg(windows)]
mod wgl;

use std::ffi::{CStr, c_void};
use std::sync::OnceLock;

use glow::HasContext;

#[cfg(target_os = "macos")]
use self::cgl::open as open_system;
#[cfg(not(any(windows, target_os = "macos")))]
use self::egl::open as open_system;
#[cfg(windows)]
use self::wgl::open as open_system;
use crate::diag::{Diagnostic, Result};

const WHAT_TO_INSTALL: &str = if cfg!(any(windows, target_os = "macos")) {
    "OpenGL 3.3 comes with the GPU's driver; with no GPU, name ANGLE's libEGL in SLICELIGHT_EGL"
} else {
    "install EGL; with no GPU, Mesa serves: `apt install libegl1 libegl-mesa0 libgles2 libgl1-mesa-dri` on Debian and \
     Ubuntu, `dnf install mesa-libEGL mesa-dri-drivers` on Fedora, `pacman -S mesa` on Arch"
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Api {
    Embedded,
    Desktop,
}

/// A context as the window system has it.
trait Native {
    /// Makes it the current context of this thread, or with `false` leaves the thread with none.
    fn set_current(&self, current: bool) -> Result<(), String>;
    /// The address of an OpenGL function, or null. The context is current.
    fn function(&self, name: &CStr) -> *const c_void;
}

/// The versions of GLSL that the desktop driver takes, on a system with no OpenGL ES.
pub struct DesktopOnly {
    pub newest: u32,
    /// Those of GLSL ES, through the `ARB_ES*_compatibility` extensions.
    pub embedded: Vec<u32>,
}

static DESKTOP_ONLY: OnceLock<DesktopOnly> = OnceLock::new();

impl DesktopOnly {
    /// Known once a context has been opened for [`Api::Embedded`]. A process has one driver.
    pub fn get() -> Option<&'static Self> {
        DESKTOP_ONLY.get()
    }

    fn of(gl: &glow::Context) -> Self {
        let mut embedded = Vec::new();
        for (version, name) in [(100, "ES2"), (300, "ES3"), (310, "ES3_1"), (320, "ES3_2")] {
            if gl.supported_extensions().contains(&format!("GL_ARB_{name}_compatibility")) {
                embedded.push(version);
            }
        }
        Self { newest: gl.version().major * 100 + gl.version().minor * 10, embedded }
    }
}

pub struct Context {
    gl: glow::Context,
    native: Box<dyn Native>,
    /// The driver's version and device.
    pub name: String,
}

impl Context {
    /// A context for sources written for `api`. Where there is no OpenGL ES, that is always a desktop core context.
    pub fn open(api: Api) -> Result<Self> {
        let (opened, kind) = match api {
            Api::Embedded => (
                Self::create(api).or_else(|_| Self::create(Api::Desktop)),
                "OpenGL ES driver, nor a desktop OpenGL one,",
            ),
            Api::Desktop => (Self::create(api), "desktop OpenGL driver"),
        };
        let context = opened.map_err(|problem| {
            Diagnostic::error(format!("there is no {kind} to draw the original with: {problem}")).help(WHAT_TO_INSTALL)
        })?;
        if api == Api::Embedded && !context.gl.version().is_embedded {
            DESKTOP_ONLY.get_or_init(|| DesktopOnly::of(&context.gl));
        }
        Ok(context)
    }

    fn create(api: Api) -> Result<Self, String> {
        let native = if egl::named_library().is_some() { egl::open(api) } else { open_system(api) }?;
        native.set_current(true)?;
        // SAFETY: the context is current.
        let (gl, name) = unsafe {
            let gl = glow::Context::from_loader_function_cstr(|name| native.function(name));
            let [version, device] = [glow::VERSION, glow::RENDERER].map(|what| gl.get_parameter_string(what));
            (gl, format!("OpenGL {} on {device}", version.trim_start_matches("OpenGL ")))
        };
        native.set_current(false)?;
        Ok(Self { gl, native, name })
    }

    /// Runs `work` with the context current. The functions that it is given may be called until it returns.
    pub fn with<T>(&self, work: impl FnOnce(&glow::Context) -> Result<T>) -> Result<T> {
        let failed = |error| Diagnostic::error(format!("the OpenGL driver failed: {error}"));
        self.native.set_current(true).map_err(failed)?;
        let done = work(&self.gl);
        self.native.set_current(false).map_err(failed)?;
        done
    }

    /// Has Mesa store the bound framebuffer's top row first, as Vulkan does, so that both take derivatives from the
    /// same pixels and choose the same mip levels. The context is current.
    pub unsafe fn count_rows_from_top(&self) {
        const FLIP_Y: u32 = 0x8BBB;
        let function = self.native.function(c"glFramebufferParameteri");
        if !function.is_null() && self.gl.supported_extensions().contains("GL_MESA_framebuffer_flip_y") {
            // SAFETY: that is the function's type, and the extension brings it.
            let set = unsafe { std::mem::transmute::<*const c_void, extern "system" fn(u32, u32, i32)>(function) };
            set(glow::FRAMEBUFFER, FLIP_Y, 1);
        }
    }
}
