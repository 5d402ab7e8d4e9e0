//! The budgets and the listings of Direct3D 9 programs.

use egui::{Color32, ProgressBar, RichText, Ui};

use crate::diag::{Result, Severity};
use crate::shader::d3d9::Counted;
use crate::shader::d3d9::bytecode::Listing;

const ROOMY: Color32 = Color32::from_rgb(52, 110, 72);
const TIGHT: Color32 = Color32::from_rgb(150, 112, 30);
const OVER: Color32 = Color32::from_rgb(170, 48, 44);

/// A meter for each limit, what fxc would refuse, and the uniform in each constant register.
pub fn meters(ui: &mut Ui, counted: &Result<Counted>) {
    let counted = match counted {
        Ok(counted) => counted,
        Err(error) => {
            ui.colored_label(ui.visuals().error_fg_color, error.to_string());
            return;
        }
    };
    let profile = counted.shader.profile;
    ui.label(
        RichText::new(format!("{}, {profile}: {}", counted.name, if counted.exact { "exact" } else { "an estimate" }))
            .strong(),
    );
    for (name, used, limit) in counted.shader.budget().meters(profile) {
        let share = used as f32 / limit.max(1) as f32;
        let fill =
            [(1.0, OVER), (0.9, TIGHT)].into_iter().find(|(above, _)| share > *above).map_or(ROOMY, |(_, fill)| fill);
        let text = RichText::new(format!("{used} / {limit} {name}")).color(Color32::WHITE);
        ui.add(ProgressBar::new(share).text(text).fill(fill).corner_radius(2));
    }
    for problem in counted.problems.iter().take(4) {
        let color =
            if problem.severity == Severity::Error { ui.visuals().error_fg_color } else { ui.visuals().warn_fg_color };
        let line = problem.place.as_ref().and_then(|place| place.line).map(|line| format!("line {line}: "));
        ui.colored_label(
            color,
            format!("{}{} {}", line.unwrap_or_default(), problem.code.unwrap_or_default(), problem.message),
        );
    }
    ui.collapsing("Constant registers", |ui| {
        egui::ScrollArea::vertical().id_salt("holders").max_height(160.0).show(ui, |ui| {
            for (registers, holder) in counted.holders().iter() {
                ui.monospace(format!("{registers:<10}{holder}"));
            }
        });
    });
}

/// Each instruction with the number of its source line.
pub fn listing(counted: &Counted) -> String {
    let mut listing = Listing::default();
    counted.add_to(&mut listing);
    let line = |(text, source): (String, Option<crate::shader::d3d9::bytecode::SourceLine>)| match source {
        Some(source) => format!("{text:<40}// line {}\n", source.number),
        None => text + "\n",
    };
    listing.lines.into_iter().map(line).collect()
}
