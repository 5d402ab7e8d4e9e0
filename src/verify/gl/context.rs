//! Contexts of the system's OpenGL driver, through an EGL that is loaded at run time.

use std::path::PathBuf;
use std::sync::LazyLock;

use glow::HasContext;
use khronos_egl as egl;

use crate::diag::{Diagnostic, Result};

type Egl = egl::DynamicInstance<egl::EGL1_4>;

/// Names the EGL library to load in place of the system's.
const LIBRARY_VARIABLE: &str = "SLICELIGHT_EGL";
const SURFACELESS_PLATFORM: egl::Enum = 0x31DD;

/// On macOS, a bare name would also be looked for in the current folder, among others' files.
const LIBRARY: &str = if cfg!(target_os = "windows") {
    "libEGL.dll"
} else if cfg!(target_os = "macos") {
    "@executable_path/libEGL.dylib"
} else {
    "libEGL.so.1"
};

/// It is never unloaded, because its display and that display's threads stay.
static EGL: LazyLock<Result<Egl, String>> = LazyLock::new(|| {
    let name =
        PathBuf::from(std::env::var_os(LIBRARY_VARIABLE).filter(|name| !name.is_empty()).unwrap_or(LIBRARY.into()));
    // SAFETY: a library of this name is taken to be an EGL.
    unsafe { Egl::load_required_from_filename(&name) }.map_err(|_| format!("cannot load {}", name.display()))
});

const WHAT_TO_INSTALL: &str = if cfg!(any(target_os = "windows", target_os = "macos")) {
    "put ANGLE's libEGL and libGLESv2 beside slicelight, or name that libEGL in SLICELIGHT_EGL"
} else {
    "install EGL; with no GPU, Mesa serves: `apt install libegl1 libegl-mesa0 libgles2 libgl1-mesa-dri` on Debian and \
     Ubuntu, `dnf install mesa-libEGL mesa-dri-drivers` on Fedora, `pacman -S mesa` on Arch"
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Api {
    Embedded,
    Desktop,
}

pub struct Context {
    egl: &'static Egl,
    display: egl::Display,
    surface: egl::Surface,
    context: egl::Context,
    api: egl::Enum,
    gl: glow::Context,
    /// The driver's version and device.
    pub name: String,
}

impl Context {
    pub fn open(api: Api) -> Result<Self> {
        EGL.as_ref().map_err(Clone::clone).and_then(|egl| Self::create(egl, api)).map_err(|problem| {
            let kind = if api == Api::Embedded { "OpenGL ES" } else { "desktop OpenGL" };
            Diagnostic::error(format!("there is no {kind} driver to draw the original with: {problem}"))
                .help(WHAT_TO_INSTALL)
        })
    }

    fn create(egl: &'static Egl, api: Api) -> Result<Self, String> {
        // SAFETY: neither display is a native one.
        let displays = unsafe {
            let surfaceless = egl.upcast::<egl::EGL1_5>().and_then(|egl| {
                let platforms = egl.query_string(None, egl::EXTENSIONS).ok()?.to_string_lossy();
                platforms.contains("platform_surfaceless").then_some(())?;
                egl.get_platform_display(SURFACELESS_PLATFORM, egl::DEFAULT_DISPLAY, &[egl::ATTRIB_NONE]).ok()
            });
            [surfaceless, egl.get_display(egl::DEFAULT_DISPLAY)]
        };
        let display = displays.into_iter().flatten().find(|&display| egl.initialize(display).is_ok());
        let display = display.ok_or("EGL has no driver")?;
        let (api, renderable, minor) = match api {
            Api::Embedded => (egl::OPENGL_ES_API, egl::OPENGL_ES3_BIT, 0),
            Api::Desktop => (egl::OPENGL_API, egl::OPENGL_BIT, 3),
        };
        let failed = |error: egl::Error| format!("EGL gives no context: {error}");
        egl.bind_api(api).map_err(failed)?;
        let wanted = [egl::SURFACE_TYPE, egl::PBUFFER_BIT, egl::RENDERABLE_TYPE, renderable, egl::NONE];
        let config = egl.choose_first_config(display, &wanted).map_err(failed)?.ok_or("EGL has no version 3")?;
        let version = [egl::CONTEXT_MAJOR_VERSION, 3, egl::CONTEXT_MINOR_VERSION, minor, egl::NONE];
        let context = egl.create_context(display, config, None, &version).map_err(failed)?;
        let size = [egl::WIDTH, 1, egl::HEIGHT, 1, egl::NONE];
        let surface = egl.create_pbuffer_surface(display, config, &size).map_err(failed)?;
        egl.make_current(display, Some(surface), Some(surface), Some(context)).map_err(failed)?;
        // SAFETY: the context is current.
        let (gl, name) = unsafe {
            let gl = glow::Context::from_loader_function(|name| {
                egl.get_proc_address(name).map_or(std::ptr::null(), |function| function as *const _)
            });
            let [version, device] = [glow::VERSION, glow::RENDERER].map(|what| gl.get_parameter_string(what));
            (gl, format!("OpenGL {} on {device}", version.trim_start_matches("OpenGL ")))
        };
        egl.make_current(display, None, None, None).map_err(failed)?;
        Ok(Self { egl, display, surface, context, api, gl, name })
    }

    /// Runs `work` with the context current. The functions that it is given may be called until it returns.
    pub fn with<T>(&self, work: impl FnOnce(&glow::Context) -> Result<T>) -> Result<T> {
        let Self { egl, display, .. } = self;
        let failed = |error| Diagnostic::error(format!("the OpenGL driver failed: {error}"));
        egl.bind_api(self.api).map_err(failed)?;
        egl.make_current(*display, Some(self.surface), Some(self.surface), Some(self.context)).map_err(failed)?;
        let done = work(&self.gl);
        egl.make_current(*display, None, None, None).map_err(failed)?;
        done
    }

    /// Has Mesa store the bound framebuffer as the device stores its own, so that both choose the same mip levels. No
    /// shader can tell. The context is current.
    pub unsafe fn count_rows_from_top(&self) {
        const FLIP_Y: u32 = 0x8BBB;
        let function = self.egl.get_proc_address("glFramebufferParameteri");
        if let Some(function) =
            function.filter(|_| self.gl.supported_extensions().contains("GL_MESA_framebuffer_flip_y"))
        {
            // SAFETY: that is the function's type, and the extension brings it.
            let set =
                unsafe { std::mem::transmute::<extern "system" fn(), extern "system" fn(u32, u32, i32)>(function) };
            set(glow::FRAMEBUFFER, FLIP_Y, 1);
        }
    }
}

impl Drop for Context {
    /// The display is the whole process's, and stays.
    fn drop(&mut self) {
        _ = self.egl.destroy_surface(self.display, self.surface);
        _ = self.egl.destroy_context(self.display, self.context);
    }
}
