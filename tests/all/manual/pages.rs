//! Runs each page's commands in order, in a folder that has the files that they name. CONTRIBUTING.md has the rules.

use std::path::{Path, PathBuf};
use std::process::Command;

use rayon::prelude::*;
use slicelight::cli::grammar;
use slicelight::files::folder_of;

use super::props;
use crate::support::*;

pub fn all() -> Vec<(PathBuf, String)> {
    let paths = files_below(&root().join("docs"), "md")
        .into_iter()
        .chain(["README.md", "CONTRIBUTING.md"].map(|name| root().join(name)));
    paths.map(|path| (path.clone(), std::fs::read_to_string(path).unwrap())).collect()
}

/// The same command with little to draw.
fn shrunk(mut words: Vec<String>) -> Vec<String> {
    let is_sequence =
        words[0] == "bench" || words.iter().any(|word| ["--frames", "--orbit", "--sweep"].contains(&&**word));
    let small: &[_] = match &*words[0] {
        "capture" | "bench" if is_sequence => &[["--size", "64x36"], ["--frames", "2"]],
        // A picture can only be redone in place as it was.
        "capture" if words.len() == 3 && words[1] == "--redo" => &[],
        "capture" => &[["--size", "64x36"]],
        _ => &[],
    };
    for flag in small {
        if let Some(at) = words.iter().position(|word| word == flag[0]) {
            words.drain(at..at + 2);
        }
        words.extend(flag.map(String::from));
    }
    words
}

/// In place of a window, `inspect` on the same files and options, and on the one that it is compared with.
fn without_window(mut words: Vec<String>) -> Vec<Vec<String>> {
    words.retain(|word| !["view", "--original", "--no-panels"].contains(&&**word));
    let against = words.iter().position(|word| word == "--against").map(|at| words.drain(at..at + 2).skip(1).collect());
    [words].into_iter().chain(against).map(|words| [vec!["inspect".into()], words].concat()).collect()
}

/// Runs one line of a shell, and returns what it printed.
fn run(folder: &Folder, line: &str, code: i32) -> String {
    let line = line.replace("${{ matrix.shard }}", "1").replace("$SLURM_ARRAY_TASK_ID", "1");
    let mut words = shlex::split(&line).unwrap();
    words.truncate(words.iter().position(|word| word == ">").unwrap_or(words.len()));
    props::copy_from_checkout(folder, &words);
    let finish = |command: &mut Command| {
        let output = command.current_dir(folder.path("")).output().unwrap();
        let printed = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
        assert_eq!(output.status.code(), Some(code), "{line}\n{printed}");
        printed
    };
    let Some((program, rest)) = words.split_first() else { return String::new() };
    match &**program {
        "slicelight" => {
            let parsed = grammar().try_get_matches_from(&words).unwrap_or_else(|error| panic!("{line}: {error}"));
            let is_window = parsed.subcommand_name().is_none_or(|name| name == "view");
            let runs = if is_window { without_window(rest.into()) } else { vec![shrunk(rest.into())] };
            return runs.iter().map(|words| finish(folder.command("").args(words))).collect();
        }
        "ffmpeg" => return finish(Command::new("ffmpeg").arg("-nostdin").args(rest)),
        "xdelta3" => return finish(Command::new("xdelta3").args(rest)),
        "sbatch" => return run(folder, words.last().unwrap(), code),
        "cargo" => {
            for pair in rest.windows(2) {
                let home = [("--example", "examples"), ("--bench", "benches")].into_iter().find(|it| it.0 == pair[0]);
                assert!(
                    home.map(|it| root().join(it.1).join(&pair[1]))
                        .is_none_or(|path| path.with_extension("rs").is_file() || path.join("main.rs").is_file()),
                    "{line}"
                );
            }
        }
        "sudo" => assert_eq!(rest[0], "apt-get"),
        _ => {
            let script = words.iter().find(|word| !word.contains('=')).unwrap();
            assert!(root().join(script).is_file(), "nothing runs `{line}`");
        }
    }
    String::new()
}

/// Returns the number of its commands.
fn follow(text: &str) -> usize {
    let (folder, mut count) = (props::folder_for(text), 0);
    let mut run = |line: &str, fails: bool| {
        count += 1;
        run(&folder, line, i32::from(fails || line.contains("exits with 1")))
    };
    for block in text.split("```").skip(1).step_by(2) {
        let (language, body) = block.split_once('\n').unwrap();
        let body = body.replace("\\\n", "");
        let (first, rest) = body.split_once('\n').unwrap();
        match language {
            "sh" => body.trim().lines().for_each(|line| _ = run(line, false)),
            "yaml" => body.lines().filter_map(|line| line.split_once("- run: ")).for_each(|it| _ = run(it.1, false)),
            "toml" if let Some(name) = first.strip_prefix("# ") => _ = folder.write(name, &body),
            _ if let Some(line) = first.strip_prefix("$ ") => {
                let printed = run(line, rest.starts_with("error:")).replace('\\', "/");
                rest.split("...").flat_map(str::lines).for_each(|part| assert_has(&printed, &[part.trim()]));
            }
            _ => assert!(!body.lines().any(|line| line.starts_with("slicelight ")), "mark this block as `sh`: {body}"),
        }
    }
    count
}

#[test]
fn every_command_runs() {
    let count: usize = all().par_iter().with_max_len(1).map(|(_, text)| follow(text)).sum();
    assert!(count > 80, "only {count} commands were found");
}

#[test]
fn every_link_and_picture_is_there() {
    let anchors = |page: &Path| {
        let text = std::fs::read_to_string(page).unwrap().to_lowercase();
        let titles = text.lines().filter_map(|line| line.strip_prefix('#')?.split_once(' ')).map(|(_, title)| title);
        titles
            .map(|title| title.replace(' ', "-").replace(|c: char| !c.is_alphanumeric() && c != '-', ""))
            .collect::<Vec<_>>()
    };
    for (page, text) in all() {
        let prose: String = text.split('`').step_by(2).collect();
        for link in
            prose.split("](").skip(1).map(|rest| rest.split(')').next().unwrap()).filter(|it| !it.contains("://"))
        {
            let (name, anchor) = link.split_once('#').unwrap_or((link, ""));
            let target = if name.is_empty() { page.clone() } else { folder_of(&page).join(name) };
            assert!(
                target.exists() && (anchor.is_empty() || anchors(&target).contains(&anchor.into())),
                "{}: {link}",
                page.display()
            );
        }
    }
}
