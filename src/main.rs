fn main() -> std::process::ExitCode {
    // Outside a desktop session, Mesa's device-selection layer prints errors as it looks for a Wayland display.
    if cfg!(target_os = "linux") && std::env::var_os("XDG_RUNTIME_DIR").is_none() {
        // SAFETY: no other thread exists yet.
        unsafe { std::env::set_var("NODEVICE_SELECT", "1") };
    }
    // These drivers find their cards there alone, and loading them takes 6 MB.
    const DISABLED: &str = "VK_LOADER_DRIVERS_DISABLE";
    if cfg!(target_os = "linux") && !std::path::Path::new("/dev/dri").exists() && std::env::var_os(DISABLED).is_none() {
        // SAFETY: as above.
        unsafe { std::env::set_var(DISABLED, "intel_*,radeon_*") };
    }
    // Windows would look for a driver or compiler that is not installed in the current folder, among others' files.
    // SAFETY: the name is an empty string with its terminator.
    #[cfg(windows)]
    unsafe {
        windows_sys::Win32::System::LibraryLoader::SetDllDirectoryW([0].as_ptr());
    }
    slicelight::cli::main()
}
