//! `--help` and completions.

use slicelight::cli::grammar;

use crate::support::*;

fn commands() -> Vec<String> {
    grammar().get_subcommands().map(|command| command.get_name().to_owned()).collect()
}

#[test]
fn every_command_has_examples_that_parse() {
    for command in commands().into_iter().chain([String::new()]) {
        let help = folder().run(0, &format!("{command} --help"));
        let lines = help.split_once("Examples:").unwrap().1.lines().map(|line| line.split(" > ").next().unwrap());
        let examples: Vec<_> =
            lines.map(|line| shlex::split(line).unwrap()).filter(|words| !words.is_empty()).collect();
        assert!(!examples.is_empty(), "{command} has no example");
        for words in examples {
            let parsed = grammar().try_get_matches_from(&words).unwrap_or_else(|error| panic!("{words:?}: {error}"));
            assert!(
                words[0] == "slicelight" && (command.is_empty() || parsed.subcommand_name() == Some(&command)),
                "{words:?}"
            );
        }
    }
}

#[test]
fn every_command_and_option_is_in_the_manual() {
    let manual: String = super::pages::all().into_iter().map(|(_, text)| text).collect();
    let table = include_str!("../../../docs/commands.md");
    let mut grammar = grammar();
    grammar.build();
    for command in grammar.get_subcommands() {
        assert!([" ", "`", "]"].iter().any(|end| table.contains(&format!("{}{end}", command.get_name()))), "{command}");
        for option in command.get_arguments().filter(|option| !option.is_positional() && !option.is_hide_set()) {
            let spellings = [
                option.get_long().map(|long| format!("--{long}")),
                option.get_short().map(|short| format!("-{short}")),
            ];
            assert!(spellings.iter().flatten().any(|it| manual.contains(it)), "{command} {spellings:?}");
        }
    }
}

#[test]
fn each_shell_gets_every_command() {
    for shell in ["bash", "zsh", "fish", "powershell", "elvish"] {
        let script = folder().run(0, &format!("completions {shell}"));
        commands().iter().for_each(|command| assert_has(&script, &[command, "fixed-function"]));
    }
}

#[cfg(target_os = "linux")]
#[test]
fn bash_completes_commands_options_and_their_values() {
    let folder = folder();
    let script = folder.write("script", folder.run(0, "completions bash"));
    let complete = r#". "$0"; COMP_WORDS=(slicelight "$@"); COMP_CWORD=$#
        _slicelight slicelight "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"; echo "${COMPREPLY[*]}""#;
    for (typed, whole) in [
        ("tran", "translate"),
        ("capture --orb", "--orbit"),
        ("capture --shape to", "torus"),
        ("new --format xb", "xbox"),
        ("capture --shot tu", "tunnel"),
    ] {
        let output =
            std::process::Command::new("bash").args(["-c", complete]).arg(&script).args(typed.split(' ')).output();
        assert_eq!(String::from_utf8(output.unwrap().stdout).unwrap().trim(), whole);
    }
}

#[test]
fn a_mistyped_command_gets_a_suggestion() {
    assert_has(&folder().run(2, "tranlsate a.frag -o a.wgsl"), &["no command", "`translate`"]);
}
