//! Opens files, sets a value and captures: `cargo run --example capture -- OUT.png [FILE...]`.

use slicelight::{Device, Preview};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut arguments = std::env::args_os().skip(1);
    let output = arguments.next().ok_or("usage: capture OUT.png [FILE...]")?;

    let mut preview = Preview::open(arguments)?;
    preview.warnings().iter().for_each(|warning| eprintln!("{warning}"));
    preview.set("fog.color", "#e8a070")?;

    let mut device = Device::open(None)?;
    device.capture(&preview, 640, 360)?.save(output)?;
    eprintln!("drawn by {}", device.name());
    Ok(())
}
