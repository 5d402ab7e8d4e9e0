//! On Windows, the console that a double click brings. The program is a console program, so that shells wait for it.

use std::io::{IsTerminal, stderr};
use std::os::windows::io::AsRawHandle;

use windows_sys::Win32::System::Console::{
    FreeConsole, GetConsoleProcessList, STD_ERROR_HANDLE, STD_INPUT_HANDLE, STD_OUTPUT_HANDLE, SetStdHandle,
};

use crate::diag::Result;

/// Runs the window. With no terminal or file to print to, it leaves no console open and shows a failure in a box.
pub fn around(window: impl FnOnce() -> Result<()>) -> Result<()> {
    // SAFETY: the list has room for the one process that the call is told of. It returns the number of all.
    let is_alone = unsafe { GetConsoleProcessList([0].as_mut_ptr(), 1) } == 1;
    if is_alone && stderr().is_terminal() {
        // SAFETY: nothing is being printed. The closed handles are forgotten, since files may get their numbers.
        unsafe {
            FreeConsole();
            for stream in [STD_INPUT_HANDLE, STD_OUTPUT_HANDLE, STD_ERROR_HANDLE] {
                SetStdHandle(stream, std::ptr::null_mut());
            }
        }
    }
    window().inspect_err(|error| {
        if stderr().as_raw_handle().is_null() {
            let dialog = rfd::MessageDialog::new().set_level(rfd::MessageLevel::Error).set_title("Slicelight");
            dialog.set_description(error.to_string()).show();
        }
    })
}
