//! Makes Cargo notice changes to the embedded shaders.

fn main() {
    println!("cargo::rerun-if-changed=shaders");
}
