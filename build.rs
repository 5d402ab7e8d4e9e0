//! Makes Cargo notice changes to the embedded shaders, and gives a Windows program its stack, icon and manifest.

/// What Linux and macOS give the main thread. Windows gives an eighth of it, and the window can run on no other.
const STACK_BYTES: u32 = 8 << 20;

fn main() {
    println!("cargo::rerun-if-changed=shaders");
    let target = |part: &str| std::env::var(format!("CARGO_CFG_TARGET_{part}")).unwrap_or_default();
    if target("OS") == "windows" {
        let flag = if target("ENV") == "msvc" { "/STACK:" } else { "-Wl,--stack," };
        println!("cargo::rustc-link-arg-bins={flag}{STACK_BYTES}");
        #[cfg(feature = "app")]
        embed_resources();
    }
}

/// The program works without them, so a missing resource compiler does not stop the build.
#[cfg(feature = "app")]
fn embed_resources() {
    println!("cargo::rerun-if-changed=assets");
    let mut resources = winresource::WindowsResource::new();
    resources.set_icon("assets/icon.ico").set_manifest_file("assets/windows.manifest");
    resources.set("ProductName", "Slicelight").set("FileDescription", "Slicelight");
    if let Err(error) = resources.compile_for("slicelight") {
        println!("cargo::warning=slicelight.exe will have no icon: {error}");
    }
}
