fn main() -> std::process::ExitCode {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    restart_with_huge_pages();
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

/// Page faults take a third of a capture's time on a software device, where textures lie in the heap twice over. glibc
/// asks for huge pages only if this variable tells it to when the program starts.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
fn restart_with_huge_pages() {
    use std::os::unix::process::CommandExt;
    const VARIABLE: &str = "GLIBC_TUNABLES";
    let arguments = Vec::from_iter(std::env::args_os());
    if let [name, command, ..] = &arguments[..]
        && command == "capture"
        && std::env::var_os(VARIABLE).is_none()
        && let Ok(program) = std::env::current_exe()
    {
        let mut again = std::process::Command::new(program);
        // It returns only if it fails, and then this process does the work.
        _ = again.arg0(name).args(&arguments[1..]).env(VARIABLE, "glibc.malloc.hugetlb=1").exec();
    }
}
