//! `slicelight completions`.

use clap::{Arg, Command, ValueHint};

pub fn script(shell: clap_complete::Shell, mut grammar: Command) -> Vec<u8> {
    grammar.build();
    let hinted = |command: Command| {
        let is_new = command.get_name() == "new";
        command.mut_args(|option| match option.get_id().as_str() {
            "format" if is_new => option.value_parser(super::new::formats()),
            "shot" => option.value_parser(["chase", "sun", "tunnel", "vista", "studio", "front", "side", "top"]),
            _ => whole_paths(option),
        })
    };
    let mut script = Vec::new();
    clap_complete::generate(
        shell,
        &mut grammar.mut_args(whole_paths).mut_subcommands(hinted),
        "slicelight",
        &mut script,
    );
    script
}

/// Only with this hint does Bash keep a name with spaces in one piece. It offers folders too.
fn whole_paths(option: Arg) -> Arg {
    if option.get_value_hint() == ValueHint::AnyPath { option.value_hint(ValueHint::FilePath) } else { option }
}
