//! Prints a shader as WGSL: `cargo run --example translate -- FILE`.

use std::process::ExitCode;

use slicelight::{Shader, Target};

fn main() -> ExitCode {
    match Shader::new(std::env::args_os().skip(1)).translate(Target::Wgsl) {
        Ok(wgsl) => {
            wgsl.warnings.iter().for_each(|warning| eprintln!("{warning}"));
            print!("{}", wgsl.text().unwrap_or_default());
            ExitCode::SUCCESS
        }
        Err(error) => {
            eprintln!("{error}");
            ExitCode::FAILURE
        }
    }
}
