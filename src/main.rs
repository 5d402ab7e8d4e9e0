fn main() -> std::process::ExitCode {
    // Outside a desktop session, Mesa's device-selection layer prints errors as it looks for a Wayland display.
    if cfg!(target_os = "linux") && std::env::var_os("XDG_RUNTIME_DIR").is_none() {
        // SAFETY: no other thread exists yet.
        unsafe { std::env::set_var("NODEVICE_SELECT", "1") };
    }
    // Windows would look for a driver or compiler that is not installed in the current folder, among others' files.
    // SAFETY: the name is an empty string with its terminator.
    #[cfg(windows)]
    unsafe {
        windows_sys::Win32::System::LibraryLoader::SetDllDirectoryW([0].as_ptr());
    }
    slicelight::cli::main()
}
