//! The budget of a program.

use egui::{Color32, ProgressBar, RichText, Ui};

use crate::diag::{Result, Severity};
use crate::shader::BudgetReport;

const ROOMY: Color32 = Color32::from_rgb(52, 110, 72);
const TIGHT: Color32 = Color32::from_rgb(150, 112, 30);
const OVER: Color32 = Color32::from_rgb(170, 48, 44);

/// A meter for each limit, what its compiler would refuse, and the uniform in each constant register.
pub fn meters(ui: &mut Ui, budget: &Result<BudgetReport>) {
    let budget = match budget {
        Ok(budget) => budget,
        Err(error) => {
            ui.colored_label(ui.visuals().error_fg_color, error.to_string());
            return;
        }
    };
    ui.label(RichText::new(&budget.title).strong());
    for &(ref name, used, limit) in &budget.meters {
        let share = used as f32 / limit.max(1) as f32;
        let fill =
            [(1.0, OVER), (0.9, TIGHT)].into_iter().find(|(above, _)| share > *above).map_or(ROOMY, |(_, fill)| fill);
        let text = RichText::new(format!("{used} / {limit} {name}")).color(Color32::WHITE);
        ui.add(ProgressBar::new(share).text(text).fill(fill).corner_radius(2));
    }
    for problem in budget.problems.iter().take(4) {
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
            for (registers, holder) in &budget.holders {
                ui.monospace(format!("{registers:<10}{holder}"));
            }
        });
    });
}
