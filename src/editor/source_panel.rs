//! A user's shader as it was written, as it was expanded, and as WGSL.

use egui::{RichText, Ui};
use naga::ShaderStage;

use super::Editor;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Form {
    #[default]
    Original,
    Glsl,
    Wgsl,
}

#[derive(Default)]
pub struct SourcePanel {
    form: Form,
    pass: usize,
    vertex: bool,
    /// The text on show, and the revision and choices that it is for.
    shown: Option<((u64, Form, usize, bool), String)>,
}

impl Editor {
    pub(super) fn source_panel(&mut self, ui: &mut Ui) {
        let (panel, programs) = (&mut self.source, &self.session.document().programs);
        let Some(last) = programs.len().checked_sub(1) else {
            ui.weak("Open an .effect, .mtl, .frag, .vert or .wgsl file to see its source.");
            return;
        };
        panel.pass = panel.pass.min(last);
        ui.horizontal_wrapped(|ui| {
            for (form, name) in [(Form::Original, "Original"), (Form::Glsl, "Expanded GLSL"), (Form::Wgsl, "WGSL")] {
                ui.selectable_value(&mut panel.form, form, name);
            }
        });
        let (program, stage) =
            (&programs[panel.pass], if panel.vertex { ShaderStage::Vertex } else { ShaderStage::Fragment });
        let key = (self.session.revision(), panel.form, panel.pass, panel.vertex);
        panel.shown.take_if(|(known, _)| *known != key);
        let (_, text) = panel.shown.get_or_insert_with(|| match (panel.form, program.listing(stage)) {
            (Form::Original, Some(listing)) => (key, listing.original.text.clone()),
            (Form::Glsl, Some(listing)) => (key, listing.text()),
            (Form::Wgsl, Some(_)) => (key, crate::shader::tidy(program.wgsl(stage))),
            _ => (key, program.wgsl(stage).into()),
        });
        ui.horizontal_wrapped(|ui| {
            ui.selectable_value(&mut panel.vertex, true, "Vertex");
            ui.selectable_value(&mut panel.vertex, false, "Fragment");
            for (index, program) in programs.iter().enumerate().filter(|_| last > 0) {
                ui.selectable_value(&mut panel.pass, index, format!("Pass {index}")).on_hover_text(&program.name);
            }
            if ui.button("Copy").clicked() {
                ui.ctx().copy_text(text.clone());
            }
        });
        ui.separator();
        let lines: Vec<_> = text.lines().collect();
        ui.spacing_mut().item_spacing.y = 0.0;
        egui::ScrollArea::both()
            .id_salt(("source", panel.form as u8, panel.pass, panel.vertex))
            .auto_shrink(false)
            .show_rows(ui, ui.text_style_height(&egui::TextStyle::Monospace), lines.len(), |ui, rows| {
                rows.for_each(|row| {
                    _ = ui.add(
                        egui::Label::new(RichText::new(format!("{:>4}  {}", row + 1, lines[row])).monospace()).extend(),
                    )
                });
            });
    }
}
