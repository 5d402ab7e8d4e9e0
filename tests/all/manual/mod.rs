//! The manual and the help are true.

mod help;
mod jobs;
mod pages;
mod props;
