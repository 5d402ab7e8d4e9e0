//! A user's shader as it was written, as it was expanded or compiled, and as WGSL.

use std::sync::Arc;

use egui::{RichText, Ui};
use naga::ShaderStage;

use super::{Editor, budget_panel};
use crate::diag::Result;
use crate::shader::d3d9::Counted;
use crate::shader::hlsl::{Program, Translation};

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Form {
    #[default]
    Original,
    /// Expanded GLSL, or the listing of a Direct3D 9 program.
    Between,
    Wgsl,
}

#[derive(Default)]
pub struct SourcePanel {
    form: Form,
    pass: usize,
    vertex: bool,
    /// The text on show, and the revision and choices that it is for.
    shown: Option<((u64, Form, usize, bool), String)>,
    /// The budget of the Direct3D 9 program on show, and the program.
    counted: Option<(Arc<Translation>, bool, Result<Counted>)>,
}

impl Editor {
    pub(super) fn source_panel(&mut self, ui: &mut Ui) {
        let (panel, programs) = (&mut self.source, &self.session.document().programs);
        let Some(last) = programs.len().checked_sub(1) else {
            ui.weak("Open a shader or an effect to see its source.");
            return;
        };
        panel.pass = panel.pass.min(last);
        let translation = programs[panel.pass].d3d9.as_ref();
        let own = translation.and_then(|it| it.programs.iter().find(|program| program.profile().pixel != panel.vertex));
        panel.counted.take_if(|(known, vertex, _)| {
            *vertex != panel.vertex || translation.is_none_or(|it| !Arc::ptr_eq(known, it))
        });
        let counted = translation.zip(own).map(|(translation, own)| {
            &panel.counted.get_or_insert_with(|| (Arc::clone(translation), panel.vertex, own.count())).2
        });
        counted.iter().for_each(|counted| budget_panel::meters(ui, counted));
        ui.horizontal_wrapped(|ui| {
            let between = if translation.is_some() { "Listing" } else { "Expanded GLSL" };
            for (form, name) in [(Form::Original, "Original"), (Form::Between, between), (Form::Wgsl, "WGSL")] {
                ui.selectable_value(&mut panel.form, form, name);
            }
        });
        let (program, stage) =
            (&programs[panel.pass], if panel.vertex { ShaderStage::Vertex } else { ShaderStage::Fragment });
        let key = (self.session.revision(), panel.form, panel.pass, panel.vertex);
        panel.shown.take_if(|(known, _)| *known != key);
        let (_, text) = panel.shown.get_or_insert_with(|| match (panel.form, program.listing(stage)) {
            (Form::Original, _) if let Some(Program::Source(hlsl, _)) = own => (key, hlsl.source().text.clone()),
            (Form::Original | Form::Between, _) if let Some(Ok(counted)) = counted => {
                (key, budget_panel::listing(counted))
            }
            (Form::Original, Some(listing)) => (key, listing.original.text.clone()),
            (Form::Between, Some(listing)) => (key, listing.text()),
            _ => (key, program.entry_point(stage).wgsl.to_string()),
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
