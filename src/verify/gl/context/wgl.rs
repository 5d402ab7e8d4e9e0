//! WGL, on Windows. A context needs a window's pixel format, so each has a window that is never shown.

use std::ffi::{CStr, c_char, c_void};
use std::ptr::{null, null_mut};
use std::sync::LazyLock;

use libloading::Library;
use windows_sys::Win32::Foundation::HWND;
use windows_sys::Win32::Graphics::Gdi::{GetDC, HDC};
use windows_sys::Win32::Graphics::OpenGL::{
    ChoosePixelFormat, HGLRC, PFD_DRAW_TO_WINDOW, PFD_SUPPORT_OPENGL, PIXELFORMATDESCRIPTOR, SetPixelFormat,
};
use windows_sys::Win32::System::LibraryLoader::GetModuleHandleW;
use windows_sys::Win32::UI::WindowsAndMessaging::{
    CS_OWNDC, CreateWindowExW, DefWindowProcW, DestroyWindow, RegisterClassW, WNDCLASSW, WS_POPUP,
};

use super::{Api, Native};

type CreateContextAttribs = unsafe extern "system" fn(HDC, HGLRC, *const i32) -> HGLRC;

const MAJOR_VERSION: i32 = 0x2091;
const MINOR_VERSION: i32 = 0x2092;
const PROFILE_MASK: i32 = 0x9126;
const CORE_PROFILE: i32 = 1;
/// The newest comes first, since some drivers give exactly the version that is asked for.
const VERSIONS: [[i32; 2]; 8] = [[4, 6], [4, 5], [4, 4], [4, 3], [4, 2], [4, 1], [4, 0], [3, 3]];

struct Wgl {
    create_context: unsafe extern "system" fn(HDC) -> HGLRC,
    delete_context: unsafe extern "system" fn(HGLRC) -> i32,
    make_current: unsafe extern "system" fn(HDC, HGLRC) -> i32,
    get_proc_address: unsafe extern "system" fn(*const c_char) -> *const c_void,
    library: Library,
}

// SAFETY: the types are those of wingdi.h.
static WGL: LazyLock<Result<Wgl, libloading::Error>> = LazyLock::new(|| unsafe {
    let library = Library::new("opengl32.dll")?;
    Ok(Wgl {
        create_context: *library.get(b"wglCreateContext")?,
        delete_context: *library.get(b"wglDeleteContext")?,
        make_current: *library.get(b"wglMakeCurrent")?,
        get_proc_address: *library.get(b"wglGetProcAddress")?,
        library,
    })
});

struct Context {
    wgl: &'static Wgl,
    window: HWND,
    device: HDC,
    context: HGLRC,
}

fn failure(function: &str) -> String {
    format!("{function} failed: {}", std::io::Error::last_os_error())
}

fn hidden_window() -> Result<HWND, String> {
    let name = windows_sys::w!("Slicelight OpenGL");
    // SAFETY: the name is static. Registering the class a second time fails, and does no harm.
    let window = unsafe {
        let module = GetModuleHandleW(null());
        RegisterClassW(&WNDCLASSW {
            style: CS_OWNDC,
            lpfnWndProc: Some(DefWindowProcW),
            hInstance: module,
            lpszClassName: name,
            ..Default::default()
        });
        CreateWindowExW(0, name, name, WS_POPUP, 0, 0, 1, 1, null_mut(), null_mut(), module, null())
    };
    if window.is_null() { Err(failure("CreateWindow")) } else { Ok(window) }
}

pub fn open(api: Api) -> Result<Box<dyn Native>, String> {
    if api == Api::Embedded {
        return Err("WGL has no OpenGL ES".into());
    }
    let wgl = WGL.as_ref().map_err(|_| "cannot load opengl32.dll")?;
    let window = hidden_window()?;
    let format = PIXELFORMATDESCRIPTOR {
        nSize: size_of::<PIXELFORMATDESCRIPTOR>() as u16,
        nVersion: 1,
        dwFlags: PFD_DRAW_TO_WINDOW | PFD_SUPPORT_OPENGL,
        cColorBits: 24,
        ..Default::default()
    };
    // SAFETY: each handle is checked before it is used, and the attributes end in 0.
    unsafe {
        let mut this = Context { wgl, window, device: GetDC(window), context: null_mut() };
        if SetPixelFormat(this.device, ChoosePixelFormat(this.device, &format), &format) == 0 {
            return Err(failure("SetPixelFormat"));
        }
        // Only a current context gives the function that makes a core context, so a legacy one comes first.
        this.context = (wgl.create_context)(this.device);
        if this.context.is_null() {
            return Err(failure("wglCreateContext"));
        }
        this.set_current(true)?;
        let address = this.function(c"wglCreateContextAttribsARB");
        let create = std::mem::transmute::<*const c_void, Option<CreateContextAttribs>>(address);
        let core = VERSIONS.into_iter().find_map(|[major, minor]| {
            let attributes = [MAJOR_VERSION, major, MINOR_VERSION, minor, PROFILE_MASK, CORE_PROFILE, 0];
            let context = create?(this.device, null_mut(), attributes.as_ptr());
            (!context.is_null()).then_some(context)
        });
        this.set_current(false)?;
        let legacy = std::mem::replace(&mut this.context, core.ok_or("the display driver has no OpenGL 3.3")?);
        (wgl.delete_context)(legacy);
        Ok(Box::new(this))
    }
}

impl Native for Context {
    fn set_current(&self, current: bool) -> Result<(), String> {
        // SAFETY: the handles live as long as `self`.
        let done = unsafe { (self.wgl.make_current)(self.device, if current { self.context } else { null_mut() }) };
        if done == 0 { Err(failure("wglMakeCurrent")) } else { Ok(()) }
    }

    fn function(&self, name: &CStr) -> *const c_void {
        // SAFETY: the name ends in 0, and the symbol is only taken as an address.
        unsafe {
            let address = (self.wgl.get_proc_address)(name.as_ptr());
            // Drivers give one of these for a function of OpenGL 1.1, which the library itself exports.
            if (-1..=3).contains(&(address as isize)) {
                return self.wgl.library.get(name.to_bytes_with_nul()).map_or(null(), |address| *address);
            }
            address
        }
    }
}

impl Drop for Context {
    fn drop(&mut self) {
        // SAFETY: neither is used again. The device context goes with its window.
        unsafe {
            if !self.context.is_null() {
                (self.wgl.delete_context)(self.context);
            }
            DestroyWindow(self.window);
        }
    }
}
