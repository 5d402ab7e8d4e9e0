//! Keeps freed memory from counting towards a capture's peak. Only glibc's allocator needs telling.
//!
//! glibc keeps freed memory in per-thread arenas, so what loading freed would stay resident while another thread draws.

/// Makes large blocks return to the system when they are freed. This slows a sequence, which would reuse them.
pub fn keep_no_large_blocks() {
    // SAFETY: it only changes a setting of the allocator.
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    unsafe {
        libc::mallopt(libc::M_MMAP_THRESHOLD, 128 << 10);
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
