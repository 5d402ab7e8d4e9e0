//! EGL, with no display server.

use std::ffi::{CStr, c_void};
use std::path::PathBuf;
use std::sync::LazyLock;

use khronos_egl as egl;

use super::{Api, Native};

type Egl = egl::DynamicInstance<egl::EGL1_4>;

const SURFACELESS_PLATFORM: egl::Enum = 0x31DD;

/// It is never unloaded, because its display and that display's threads stay.
static EGL: LazyLock<Result<Egl, String>> = LazyLock::new(|| {
    let name = named_library().unwrap_or("libEGL.so.1".into());
    // SAFETY: a library of this name is taken to be an EGL.
    unsafe { Egl::load_required_from_filename(&name) }.map_err(|_| format!("cannot load {}", name.display()))
});

/// The EGL library that the user wants in place of the system's OpenGL.
pub fn named_library() -> Option<PathBuf> {
    std::env::var_os("SLICELIGHT_EGL").filter(|name| !name.is_empty()).map(PathBuf::from)
}

struct Context {
    egl: &'static Egl,
    display: egl::Display,
    surface: egl::Surface,
    context: egl::Context,
    api: egl::Enum,
}

/// OpenGL ES 3.0 or OpenGL 3.3 core, or later.
pub fn open(api: Api) -> Result<Box<dyn Native>, String> {
    let egl = EGL.as_ref().map_err(Clone::clone)?;
    // SAFETY: neither display is a native one.
    let displays = unsafe {
        let surfaceless = egl.upcast::<egl::EGL1_5>().and_then(|egl| {
            let platforms = egl.query_string(None, egl::EXTENSIONS).ok()?.to_string_lossy();
            if !platforms.contains("platform_surfaceless") {
                return None;
            }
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
    Ok(Box::new(Context { egl, display, surface, context, api }))
}

impl Native for Context {
    fn set_current(&self, current: bool) -> Result<(), String> {
        let (surface, context) = current.then_some((self.surface, self.context)).unzip();
        self.egl.bind_api(self.api).map_err(|error| error.to_string())?;
        self.egl.make_current(self.display, surface, surface, context).map_err(|error| error.to_string())
    }

    fn function(&self, name: &CStr) -> *const c_void {
        self.egl.get_proc_address(&name.to_string_lossy()).map_or(std::ptr::null(), |function| function as *const _)
    }
}

impl Drop for Context {
    /// The display is the whole process's, and stays.
    fn drop(&mut self) {
        _ = self.egl.destroy_surface(self.display, self.surface);
        _ = self.egl.destroy_context(self.display, self.context);
    }
}
