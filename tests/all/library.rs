//! The documented library gives what the command line gives.

use slicelight::{Device, Preview, Shader, Target};

use crate::support::*;

#[test]
fn a_preview_with_numbers_and_a_switch_set_equals_the_capture() {
    let (folder, mut device) = (folder(), Device::open(None).unwrap());
    folder.run(0, "new --format effect -o a.effect");
    let mut preview = Preview::open([folder.path("a.effect")]).unwrap();
    preview.set("mainColor", "#2040c0").unwrap();
    preview.set_shot("side").unwrap();
    let plain = device.capture(&preview, 64, 36).unwrap();
    preview.set("material.USE_RIM", "true").unwrap();
    assert!(preview.values().any(|(name, value)| (name, &*value) == ("material.USE_RIM", "true")));

    let rimmed = device.capture(&preview, 64, 36).unwrap();
    let flags = "@a.effect --set mainColor=#2040c0 --set USE_RIM=true --shot side --size 64x36";
    assert!(rimmed == draw(&folder.open(flags)) && rimmed != plain);

    assert_has(&preview.set("mainColour", "1").unwrap_err().to_string(), &["material.mainColor"]);
    assert_has(&preview.set_shot("tunnel").unwrap_err().to_string(), &["unknown shot"]);
    assert_has(&device.capture(&preview, 0, 36).unwrap_err().message, &["sides from 1"]);
}

#[test]
fn a_shader_translates_as_the_command_does() {
    let (folder, effect) = (folder(), root().join("shaders/starter.effect"));
    folder.run(0, &format!("translate '{}' -D USE_RIM -o a.wgsl", effect.display()));
    let shader = Shader::new([effect]);
    assert_ne!(shader.translate(Target::Wgsl).unwrap().bytes, folder.read("a.wgsl"));
    assert_eq!(shader.define("USE_RIM").translate(Target::Wgsl).unwrap().text(), Some(&*folder.text("a.wgsl")));

    let hlsl = Shader::new([root().join("examples/ripple.hlsl")]).entry("main").profile("ps_3_0");
    assert_has(hlsl.translate(Target::Asm).unwrap().text().unwrap(), &["ps_3_0"]);
    let spirv = hlsl.translate(Target::Spirv).unwrap();
    assert!(spirv.bytes.starts_with(&0x0723_0203_u32.to_le_bytes()) && spirv.text().is_none());

    let error = Shader::new([folder.write("a.frag", "void main() {\n  oops;\n}")]).translate(Target::Wgsl).unwrap_err();
    assert_eq!(error.place.unwrap().line, Some(2));
    assert!(Shader::new([""; 0]).translate(Target::Wgsl).is_err());
}
