//! Keeps freed memory from counting towards a capture's peak. Only glibc's allocator needs telling.
//!
//! glibc keeps freed memory in per-thread arenas, so what loading freed would stay resident while another thread draws.

/// Makes a freed block as large as a texture return to the system, and keeps smaller ones to be used again. This slows a
/// sequence of large pictures, which would reuse them all.
pub fn keep_no_large_blocks() {
    // SAFETY: it only changes settings of the allocator.
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    unsafe {
        libc::mallopt(libc::M_MMAP_THRESHOLD, 5 << 20);
        libc::mallopt(libc::M_TRIM_THRESHOLD, 32 << 20);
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
