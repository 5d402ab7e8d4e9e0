//! Estimated slots against fxc's. `SLICELIGHT_FXC_PAIRS` names a folder in which each `NAME.hlsl` has fxc's `NAME.cso`
//! beside it, and each `NAME.fx` has its `NAME.fxb`.

use std::collections::BTreeSet;

use super::*;

fn slots(program: &Json) -> u64 {
    ["arithmetic", "texture"].iter().map(|key| program["budget"][key].as_u64().unwrap()).sum()
}

/// A file's vertex or pixel programs.
fn programs(file: &Json, stage: &str) -> Vec<Json> {
    let all = file["programs"].as_array().into_iter().flatten();
    all.filter(|program| program["profile"].as_str().unwrap().starts_with(stage)).cloned().collect()
}

#[test]
#[ignore = "needs SLICELIGHT_FXC_PAIRS"]
fn nine_estimates_in_ten_are_within_15_percent_of_fxcs_slots() {
    let pairs = PathBuf::from(std::env::var_os("SLICELIGHT_FXC_PAIRS").expect("SLICELIGHT_FXC_PAIRS is not set"));
    let (mut seen, mut close) = (BTreeSet::new(), 0);
    for path in [files_below(&pairs, "cso"), files_below(&pairs, "fxb")].concat() {
        let (compiled, is_effect) = (check(&path), path.extension().unwrap() == "fxb");
        let source = if is_effect {
            check(&path.with_extension("fx"))
        } else {
            let (path, profile) = (path.with_extension("hlsl"), compiled["programs"][0]["profile"].as_str().unwrap());
            folder().json(&format!("check --json '{}' -T {profile}", path.display()))["files"][0].take()
        };
        for stage in ["vs", "ps"] {
            let (mut theirs, ours) = (programs(&compiled, stage), programs(&source, stage));
            // fxc stores the programs of passes last first, and those of arrays in order.
            if theirs.iter().all(|program| !program["name"].as_str().unwrap().contains('[')) {
                theirs.reverse();
            }
            if theirs.len() != ours.len() {
                println!("{}: the programs cannot be paired", path.display());
                continue;
            }
            for (theirs, ours) in theirs.iter().zip(&ours) {
                // Effects share programs through their includes.
                if !seen.insert(format!("{} {} {}", ours["name"], theirs["budget"], theirs["registers"])) {
                    continue;
                }
                if 100 * slots(ours).abs_diff(slots(theirs)) <= 15 * slots(theirs) {
                    close += 1;
                } else {
                    println!("{} {}: {} for fxc's {}", path.display(), ours["name"], slots(ours), slots(theirs));
                }
            }
        }
    }
    println!("{close} of {} are close", seen.len());
    assert!(close > 0 && close * 10 >= seen.len() * 9);
}
