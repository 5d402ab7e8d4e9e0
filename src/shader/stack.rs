//! Threads whose stacks are deep enough for the front ends, which recurse.

use std::sync::LazyLock;

/// Runs `work` where the stack is deep enough for the parsers at their limits of nesting.
pub fn with_deep_stack<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    static POOL: LazyLock<Option<rayon::ThreadPool>> =
        LazyLock::new(|| rayon::ThreadPoolBuilder::new().stack_size(64 << 20).build().ok());
    match &*POOL {
        Some(pool) => pool.install(work),
        None => work(),
    }
}
