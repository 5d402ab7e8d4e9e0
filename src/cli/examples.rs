//! The examples that end each command's help.

use std::fmt::Write;

/// A command, what an example of it does, and the example's arguments. The program itself has no name here.
#[rustfmt::skip]
const EXAMPLES: &[(&str, &str, &str)] = &[
    ("", "Open the window on the built-in scene", ""),
    ("", "Show that model with that material, under that lighting", "ENVIRO.DAT car.glb paint.effect"),
    ("", "Draw with no display", "capture --shot tunnel -o tunnel.png"),
    ("view", "Edit its lighting live", "track/ENVIRO.DAT"),
    ("view", "Wipe between a shader and its port", "water.effect --original --against water.wgsl"),
    ("capture", "A still", "car.glb --transparent -o car.png"),
    ("capture", "Three seconds of the drive", "ENVIRO.DAT --time 11 --frames 90 -o tunnel.mp4"),
    ("capture", "A contact sheet", "--shot vista --sweep fog.end=100..1000 -o fog.png"),
    ("capture", "An earlier capture again", "--redo car.png --size 3840x2160 -o large.png"),
    ("inspect", "Its values and textures", "ENVIRO.DAT"),
    ("inspect", "The shots, and every value that --set takes", "car.glb paint.effect"),
    ("inspect", "For a script", "SHADERS.BNDL --json"),
    ("export", "values.toml, and a PNG for each texture", "ENVIRO.DAT -o track"),
    ("edit", "In place, keeping ENVIRO.DAT.orig", "ENVIRO.DAT --set fog.color=0.9,0.6,0.5"),
    ("edit", "With a sky to match", "ENVIRO.DAT --set fog.color=0.9,0.6,0.5 --repaint"),
    ("edit", "Give two tracks the values of a third", "a/ENVIRO.DAT b/ENVIRO.DAT --from dusk.dat -o relit"),
    ("relight", "A track that you have edited", "game/Tracks/US/C3_V1 -o night"),
    ("relight", "Into a copy of the disc", "game.iso/Tracks/US/C3_V1 --from dusk.dat -o dusk.iso"),
    ("diff", "What an edit changed", "ENVIRO.DAT.orig ENVIRO.DAT"),
    ("new", "A cloudy noon", "--format ps2 --set paint.cloud_cover=0.8 -o ENVIRO.DAT"),
    ("new", "A Cocos effect to start from", "--format effect -o paint.effect"),
    ("translate", "A Cocos effect, with a switch on", "paint.effect -D USE_RIM -o paint.wgsl"),
    ("translate", "The Direct3D 9 listing", "blur.hlsl -E main -T ps_2_0 --to asm"),
    ("translate", "Two stages as SPIR-V", "wave.vert wave.frag -o wave.spv"),
    ("check", "Every shader in a folder, with each switch tried", "assets --permutations"),
    ("check", "A budget, for a script", "blend.hlsl -T ps_2_0 --json"),
    ("fit", "Save registers until it fits", "blend.hlsl -T ps_2_0 -o fitted.hlsl"),
    ("fxc", "Write the listing", "/T ps_2_0 /E main /Fc blend.asm blend.hlsl"),
    ("verify", "Against its own translation", "paint.effect"),
    ("verify", "Against your port", "blur.hlsl --against blur.wgsl"),
    ("verify", "Every shader in a folder", "assets --engine CocosCreator"),
    ("trace", "The middle of the picture", "paint.effect --size 640x360 --pixel 320,180"),
    ("trace", "For a script", "blur.hlsl --pixel 10,20 --json"),
    ("compare", "With a map of where they differ", "old.png new.png -o heat.png"),
    ("compare", "Two folders, with wider limits", "references out --tolerance global=0.5,local=10"),
    ("test", "Write the references", "scenes --update"),
    ("test", "Hold the shots against them", "scenes --report report --junit results.xml"),
    ("engine", "Use this install from now on", "CocosCreator/3.8.5"),
    ("engine", "Stop using it", "--forget"),
    ("bench", "Time 120 frames", "car.glb --frames 120 --samples 1"),
    ("adapters", "The names that --adapter takes", ""),
    ("completions", "Install it for bash", "bash > ~/.local/share/bash-completion/completions/slicelight"),
    ("completions", "Or for fish", "fish > ~/.config/fish/completions/slicelight.fish"),
];

pub fn add_to(program: clap::Command) -> clap::Command {
    with_examples(program, "").mut_subcommands(|command| {
        let name = command.get_name().to_owned();
        with_examples(command, &name)
    })
}

fn with_examples(command: clap::Command, name: &str) -> clap::Command {
    let mut text =
        command.get_after_help().map(|after_help| format!("{after_help}\n\n")).unwrap_or_default() + "Examples:";
    for (_, purpose, arguments) in EXAMPLES.iter().filter(|example| example.0 == name) {
        let words: Vec<_> = ["slicelight", name, arguments].into_iter().filter(|word| !word.is_empty()).collect();
        _ = write!(text, "\n  # {purpose}\n  {}", words.join(" "));
    }
    command.after_help(text)
}
