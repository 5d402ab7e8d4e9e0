//! Rewrites of naga's IR. Each takes a valid module and leaves one.

mod alpha_test;
mod feed;
mod first_color;
mod indirect_uniforms;
mod loop_guard;
mod offset_varyings;
mod position;

use naga::Module;

pub use self::alpha_test::alpha_test;
pub(super) use self::feed::feed;
pub use self::first_color::float_colors;
pub(super) use self::first_color::{first_color, has_first_color};
pub use self::indirect_uniforms::{indirect_size, indirect_uniforms};
pub use self::loop_guard::guard_loops;
pub use self::offset_varyings::offset_varyings;
pub(super) use self::position::change_position;
pub use self::position::{invariant_position, reciprocal_position_w, scale_position};
use crate::scene::EntryPoint;

/// A module with only this entry point, and only what it uses.
pub fn isolate(entry: &EntryPoint) -> Module {
    let mut module = std::sync::Arc::unwrap_or_clone(entry.module());
    module.entry_points = vec![module.entry_points.swap_remove(entry.index)];
    naga::compact::compact(&mut module, naga::compact::KeepUnused::No);
    module
}
