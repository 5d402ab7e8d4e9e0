//! The window's icon. Wayland and macOS take none from a program.

use winit::window::{Icon, WindowAttributes};

/// Windows chooses among the sizes in the program's resources.
#[cfg(windows)]
pub fn add_to(attributes: WindowAttributes) -> WindowAttributes {
    use winit::platform::windows::{IconExtWindows, WindowAttributesExtWindows};
    let icon = |side: u32| Icon::from_resource(1, Some([side; 2].into())).ok();
    attributes.with_window_icon(icon(32)).with_taskbar_icon(icon(256))
}

#[cfg(not(windows))]
pub fn add_to(attributes: WindowAttributes) -> WindowAttributes {
    let image = image::load_from_memory(include_bytes!("../../assets/icon.png")).ok().map(|it| it.into_rgba8());
    attributes.with_window_icon(image.and_then(|it| Icon::from_rgba(it.to_vec(), it.width(), it.height()).ok()))
}
