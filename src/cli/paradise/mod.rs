//! What `check`, `diff`, `edit` and `export` do with Paradise files.

pub mod check;
pub mod diff;
pub mod edit;
pub mod export;
