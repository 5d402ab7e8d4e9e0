//! CGL, on macOS. Unlike AppKit's contexts, it needs no window and works on any thread.

use std::ffi::{CStr, c_void};
use std::ptr::{null, null_mut};
use std::sync::LazyLock;

use libloading::Library;

use super::{Api, Native};

type Object = *mut c_void;

const FRAMEWORK: &str = "/System/Library/Frameworks/OpenGL.framework/OpenGL";
const ALLOW_OFFLINE_RENDERERS: i32 = 96;
const OPENGL_PROFILE: i32 = 99;
/// `kCGLOGLPVersion_3_2_Core`, which gives the newest core profile: 4.1.
const CORE: i32 = 0x3200;

struct Cgl {
    choose_pixel_format: unsafe extern "C" fn(*const i32, *mut Object, *mut i32) -> i32,
    destroy_pixel_format: unsafe extern "C" fn(Object) -> i32,
    create_context: unsafe extern "C" fn(Object, Object, *mut Object) -> i32,
    destroy_context: unsafe extern "C" fn(Object) -> i32,
    set_current_context: unsafe extern "C" fn(Object) -> i32,
    library: Library,
}

// SAFETY: the types are those of OpenGL/OpenGL.h.
static CGL: LazyLock<Result<Cgl, libloading::Error>> = LazyLock::new(|| unsafe {
    let library = Library::new(FRAMEWORK)?;
    Ok(Cgl {
        choose_pixel_format: *library.get(b"CGLChoosePixelFormat")?,
        destroy_pixel_format: *library.get(b"CGLDestroyPixelFormat")?,
        create_context: *library.get(b"CGLCreateContext")?,
        destroy_context: *library.get(b"CGLDestroyContext")?,
        set_current_context: *library.get(b"CGLSetCurrentContext")?,
        library,
    })
});

struct Context {
    cgl: &'static Cgl,
    context: Object,
}

fn check(code: i32) -> Result<(), String> {
    if code == 0 { Ok(()) } else { Err(format!("CGL gives error {code}")) }
}

pub fn open(api: Api) -> Result<Box<dyn Native>, String> {
    if api == Api::Embedded {
        return Err("CGL has no OpenGL ES".into());
    }
    let cgl = CGL.as_ref().map_err(ToString::to_string)?;
    let attributes = [OPENGL_PROFILE, CORE, ALLOW_OFFLINE_RENDERERS, 0];
    let (mut format, mut screens, mut context) = (null_mut(), 0, null_mut());
    // SAFETY: the attributes end in 0, and the format is checked before it is used.
    unsafe {
        check((cgl.choose_pixel_format)(attributes.as_ptr(), &mut format, &mut screens))?;
        if format.is_null() {
            return Err("CGL has no core profile".into());
        }
        let code = (cgl.create_context)(format, null_mut(), &mut context);
        (cgl.destroy_pixel_format)(format);
        check(code)?;
    }
    Ok(Box::new(Context { cgl, context }))
}

impl Native for Context {
    fn set_current(&self, current: bool) -> Result<(), String> {
        // SAFETY: the context lives as long as `self`.
        check(unsafe { (self.cgl.set_current_context)(if current { self.context } else { null_mut() }) })
    }

    fn function(&self, name: &CStr) -> *const c_void {
        // SAFETY: the symbol is only taken as an address.
        unsafe { self.cgl.library.get(name.to_bytes_with_nul()) }.map_or(null(), |address| *address)
    }
}

impl Drop for Context {
    fn drop(&mut self) {
        // SAFETY: the context is not used again.
        unsafe { (self.cgl.destroy_context)(self.context) };
    }
}
