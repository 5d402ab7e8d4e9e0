//! JUnit XML: a suite for each scene file, and a case for each shot. It has no times, so equal runs give equal files.

use super::{Outcome, Status, escape};
use crate::files::ShortPaths;

fn counts(outcomes: &[Outcome]) -> String {
    let count = |status| outcomes.iter().filter(|outcome| outcome.status == status).count();
    format!(r#"tests="{}" failures="{}" errors="{}""#, outcomes.len(), count(Status::Failed), count(Status::Error))
}

pub fn junit(outcomes: &[Outcome], short: &ShortPaths) -> String {
    let mut xml = String::from("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n");
    xml += &format!("<testsuites name=\"slicelight\" {}>\n", counts(outcomes));
    for suite in outcomes.chunk_by(|a, b| a.case.scene == b.case.scene) {
        let scene = escape(&suite[0].case.short_name(short));
        xml += &format!("  <testsuite name=\"{scene}\" {}>\n", counts(suite));
        for outcome @ Outcome { case, status, message, .. } in suite {
            let message = short.apply(message);
            let first_line = escape(message.lines().next().unwrap_or_default());
            let whole = escape(&outcome.details(short));
            let body = match status {
                Status::Error => format!("<error message=\"{first_line}\">{whole}</error>"),
                Status::Failed => format!("<failure message=\"{first_line}\">{whole}</failure>"),
                Status::Updated => format!("<system-out>updated: {whole}</system-out>"),
                Status::Passed => format!("<system-out>{whole}</system-out>"),
            };
            let name = escape(&case.name);
            xml += &format!("    <testcase classname=\"{scene}\" name=\"{name}\" file=\"{scene}\">{body}</testcase>\n");
        }
        xml += "  </testsuite>\n";
    }
    xml + "</testsuites>\n"
}
