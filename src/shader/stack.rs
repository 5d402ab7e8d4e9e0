//! Stacks that are deep enough for the front ends, which recurse.

use std::cell::Cell;
use std::sync::LazyLock;

const BYTES: usize = 64 << 20;

thread_local! {
    static IS_GROWN: Cell<bool> = const { Cell::new(false) };
}

/// Runs `work` where the stack is deep enough for the parsers at their limits of nesting. So does its parallel work.
pub fn with_deep_stack<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    static POOL: LazyLock<Option<rayon::ThreadPool>> =
        LazyLock::new(|| rayon::ThreadPoolBuilder::new().stack_size(BYTES).build().ok());
    match (!IS_GROWN.get()).then(|| POOL.as_ref()).flatten() {
        Some(pool) => pool.install(work),
        None => work(),
    }
}

/// Gives this thread such a stack while it does `work`, which starts no parallel work within [`with_deep_stack`].
///
/// Starting the threads, and going to and fro, takes as long as a small translation.
pub fn on_this_thread<T>(work: impl FnOnce() -> T) -> T {
    stacker::grow(BYTES, || {
        let before = IS_GROWN.replace(true);
        let result = work();
        IS_GROWN.set(before);
        result
    })
}
