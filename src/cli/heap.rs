//! Says what becomes of freed memory. Only glibc's allocator needs telling.

use std::sync::atomic::{AtomicUsize, Ordering};

/// Keeps what a frame frees for the next one. By default much of it returns to the system, and is faulted in again.
pub fn keep_freed_blocks() {
    set_thresholds(32 << 20, 64 << 20);
}

/// Makes a freed block as large as a texture return to the system. glibc keeps freed memory in per-thread arenas, so what
/// loading freed would otherwise count towards a still's peak while another thread draws.
pub fn keep_no_large_blocks() {
    set_thresholds(5 << 20, 32 << 20);
}

/// A block of `_mapped` bytes or more is a mapping of its own, and an arena keeps up to `_kept` free bytes at its end.
fn set_thresholds(_mapped: i32, _kept: i32) {
    // SAFETY: it only changes settings of the allocator.
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    unsafe {
        libc::mallopt(libc::M_MMAP_THRESHOLD, _mapped);
        libc::mallopt(libc::M_TRIM_THRESHOLD, _kept);
    }
}

/// Gives back the pages that are free now.
pub fn trim() {
    // SAFETY: no page that is in use is touched.
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    unsafe {
        libc::malloc_trim(0);
    }
}

/// Trims after each 128 MiB, for blocks that are too small to return by themselves.
pub fn note_freed(bytes: usize) {
    static FREED: AtomicUsize = AtomicUsize::new(0);
    let before = FREED.fetch_add(bytes, Ordering::Relaxed);
    if before >> 27 != (before + bytes) >> 27 {
        trim();
    }
}
