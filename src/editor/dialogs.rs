//! Questions that the editor asks, and the key help.

use std::path::{Path, PathBuf};

use egui::{Context, Key, RichText, Ui};

use super::actions::{Action, SHORTCUTS};
use super::app::Editor;
use super::browser::{Browser, NO_SYSTEM_DIALOG, typed_path};
use super::export::ExportDialog;
use super::widgets;
use crate::asset::{Format, Search};
use crate::diag::{Diagnostic, Result};
use crate::document::Session;
use crate::document::recovery::Orphan;
use crate::files;

/// What a typed name is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    SaveAs,
    SaveScene,
    Export(usize),
    Bake,
    NameShot,
    NameLook,
}

impl Purpose {
    fn title(self) -> &'static str {
        match self {
            Self::SaveAs => "Save the game file as",
            Self::SaveScene => "Save the whole set-up as a scene file",
            Self::Export(_) => "Export the texture as a PNG",
            Self::Bake => "Bake the track's light into a new folder or a copy of its disc image",
            Self::NameLook => "Keep this look for any track",
            Self::NameShot => "Store this view as a shot",
        }
    }

    fn writes(self) -> bool {
        matches!(self, Self::SaveAs | Self::SaveScene | Self::Export(_) | Self::Bake)
    }
}

pub struct Prompt {
    purpose: Purpose,
    text: String,
    /// Why it is asked, or why the last answer failed.
    note: String,
    /// The existing file that the user has been asked about replacing.
    warned: Option<PathBuf>,
    fresh: bool,
    then: Option<Action>,
}

pub enum Dialog {
    Prompt(Prompt),
    /// Asks about unsaved edits, and holds the action that would discard them.
    Unsaved(Action),
    Conflict(Diagnostic, Option<Action>),
    Recover(Box<Orphan>),
    /// Asks whether to quit while a file is being written.
    Unfinished,
    Browser(Box<Browser>),
    Export(Box<ExportDialog>),
    OtherTracks(Box<super::sky::OtherTracks>),
}

/// A heading, a text and a row of buttons. Returns the one chosen; Enter chooses the first, and Escape the last.
fn choose(context: &Context, heading: &str, text: &str, buttons: &[&str]) -> Option<usize> {
    let by_key =
        widgets::is_confirmed(context).then_some(0).or(widgets::is_cancelled(context).then_some(buttons.len() - 1));
    let clicked = widgets::modal(context, "dialog", 480.0, |ui| {
        ui.label(RichText::new(heading).size(16.0).strong());
        ui.label(text);
        ui.add_space(4.0);
        widgets::buttons(ui, buttons)
    });
    clicked.or(by_key)
}

impl Editor {
    /// Where new files are proposed: beside `file`, or else beside the open ones.
    pub(super) fn usual_folder(&self, file: Option<&PathBuf>) -> PathBuf {
        let beside = file.or(self.first_file()).map(|path| files::on_disk(path));
        let folder = files::identity(files::folder_of(&beside.unwrap_or_default()));
        // Nobody would look for them among the start screen's scenes.
        if folder.starts_with(files::identity(&self.state_folder)) { files::identity(Path::new("")) } else { folder }
    }

    pub(super) fn ask(&mut self, purpose: Purpose, note: String, then: Option<Action>) {
        let document = self.session.document();
        let copied = if purpose == Purpose::SaveAs { self.session.file_to_copy() } else { None };
        let bundle = copied.as_ref().filter(|(_, format)| format.bundle_format().is_some()).map(|(path, _)| path);
        let folder = self.usual_folder(bundle);
        let name = match purpose {
            Purpose::SaveAs if let Some(tables) = copied.as_ref().and_then(|it| it.1.table_format()) => {
                tables.usual_output().into()
            }
            Purpose::SaveAs
                if let Some((image, _)) = copied.as_ref().and_then(|it| files::split_at_container(&it.0)) =>
            {
                format!("{}-edited.iso", image.file_stem().unwrap_or_default().display())
            }
            Purpose::SaveAs => {
                let usual = match &copied {
                    Some((_, Format { search: Search::ByName(name), .. })) => Path::new(name),
                    Some((path, _)) => path,
                    None => Path::new(""),
                };
                let [stem, extension] =
                    [usual.file_stem(), usual.extension()].map(|part| part.unwrap_or_default().to_string_lossy());
                let suffix = if bundle.is_some() || document.environment_path.is_some() { "-edited" } else { "" };
                format!("{stem}{suffix}.{extension}")
            }
            Purpose::SaveScene => document
                .scene_path
                .as_ref()
                .and_then(|path| path.file_name())
                .map_or("scene.toml".into(), |name| name.to_string_lossy().into_owned()),
            Purpose::Export(slot) => document
                .environment
                .textures()
                .into_iter()
                .find(|texture| texture.slot == slot)
                .map(|texture| texture.file_name)
                .unwrap_or_default(),
            Purpose::Bake | Purpose::NameShot | Purpose::NameLook => String::new(),
        };
        let text = match purpose {
            Purpose::NameShot => format!("shot{}", document.shot_names().len() + 1),
            Purpose::NameLook => "My look".into(),
            Purpose::Bake => self.session.usual_bake_output().display().to_string(),
            _ => folder.join(name).display().to_string(),
        };
        self.dialog = Some(Dialog::Prompt(Prompt { purpose, text, note, warned: None, fresh: true, then }));
    }

    pub(super) fn show_dialog(&mut self, context: &Context) {
        let Some(dialog) = self.dialog.take() else { return };
        let kind = std::mem::discriminant(&dialog);
        match dialog {
            Dialog::Prompt(prompt) => self.prompt(context, prompt),
            Dialog::Unsaved(action) => match choose(
                context,
                "There are unsaved edits",
                "Save them before going on?",
                &["Save", "Discard", "Cancel"],
            ) {
                Some(0) => self.save(false, Some(action)),
                Some(1) => self.proceed(action),
                Some(_) => {}
                None => self.dialog = Some(Dialog::Unsaved(action)),
            },
            Dialog::Conflict(problem, then) => {
                let file = problem.place.as_ref().map(|place| place.file.display().to_string()).unwrap_or_default();
                let text = format!(
                    "Another program changed {file} after you began to edit, so nothing was saved. Merging puts your edits into the file as it is now, and keeps its other changes."
                );
                match choose(
                    context,
                    "The file changed on disk",
                    &text,
                    &["Merge and save", "Save as…", "Drop my edits", "Cancel"],
                ) {
                    Some(0) => self.save(true, then),
                    Some(1) => self.ask(
                        if files::extension(Path::new(&file)) == "toml" { Purpose::SaveScene } else { Purpose::SaveAs },
                        String::new(),
                        then,
                    ),
                    Some(2) => self.perform(context, Action::Revert),
                    Some(_) => {}
                    None => self.dialog = Some(Dialog::Conflict(problem, then)),
                }
            }
            Dialog::Recover(orphan) => self.offer_recovery(context, orphan),
            Dialog::Unfinished => {
                let text = "Quit stops it now. Otherwise the window closes once it is done.";
                match choose(context, "A file is still being written", text, &["Quit", "Cancel"]) {
                    Some(0) => {
                        self.tasks.clear();
                        self.guarded(Action::Quit);
                    }
                    None if self.tasks.is_empty() => self.guarded(Action::Quit),
                    None => self.dialog = Some(Dialog::Unfinished),
                    Some(_) => {}
                }
            }
            Dialog::Browser(browser) => self.show_browser(context, browser),
            Dialog::OtherTracks(dialog) => self.show_other_tracks(context, dialog),
            Dialog::Export(dialog) => self.show_export(context, dialog),
        }
        if self.dialog.as_ref().map(std::mem::discriminant) != Some(kind) {
            context.request_repaint();
        }
    }

    fn offer_recovery(&mut self, context: &Context, orphan: Box<Orphan>) {
        let (edits, names) = (
            orphan.edits(),
            orphan.files().iter().map(|path| path.display().to_string()).collect::<Vec<_>>().join(", "),
        );
        let changed = edits.names();
        let text = format!(
            "Slicelight stopped before these were saved to {}: {changed}.",
            if names.is_empty() { "a file" } else { &names }
        );
        match choose(context, "Unsaved edits were recovered", &text, &["Restore", "Discard", "Later"]) {
            Some(0) => {
                let restored = orphan.restore(&self.session.document().mounts, &mut self.journal);
                if let Some(session) = self.attempt(restored) {
                    self.adopt(session);
                }
            }
            Some(1) => {
                orphan.discard();
                self.dialog = Orphan::find(&self.state_folder).map(|orphan| Dialog::Recover(orphan.into()));
            }
            Some(_) => {}
            None => self.dialog = Some(Dialog::Recover(orphan)),
        }
    }

    fn adopt(&mut self, session: Session) {
        self.session.give_way_to(session);
        self.placed_for = None;
        self.place_camera();
        self.say("restored the unsaved edits");
    }

    fn prompt(&mut self, context: &Context, mut prompt: Prompt) {
        let (is_confirmed, is_cancelled) = (widgets::is_confirmed(context), widgets::is_cancelled(context));
        let clicked = widgets::modal(context, "dialog", 560.0, |ui| prompt.ui(ui));
        if clicked == Some(false) || is_cancelled {
            return;
        }
        let path = typed_path(&prompt.text);
        if (clicked == Some(true) || is_confirmed) && path != Path::new("") {
            if prompt.purpose.writes() && path.is_file() && prompt.warned.as_ref() != Some(&path) {
                (prompt.note, prompt.warned) = ("That file exists. Confirm again to replace it.".into(), Some(path));
                context.request_repaint();
            } else {
                return self.answer(context, prompt, path);
            }
        }
        self.dialog = Some(Dialog::Prompt(prompt));
    }

    fn answer(&mut self, context: &Context, prompt: Prompt, path: PathBuf) {
        let (purpose, view) = (prompt.purpose, self.described_view());
        let title = format!("Writing {}", files::short_name(&path));
        type Write = Box<dyn FnOnce(&mut Session) -> Result<String> + Send>;
        let write: Write = match purpose {
            Purpose::NameShot => return self.perform(context, Action::StoreShot(prompt.text.trim().into())),
            Purpose::NameLook => {
                let kept = self.keep_look(&prompt.text);
                return self.answered(prompt, kept);
            }
            Purpose::Bake => {
                let name = files::short_name(&path);
                return self.work(
                    ("Reading the track", false),
                    move |session| session.bake(&path),
                    |editor, bake| {
                        let started = bake.map(|bake| editor.start_baking(name, bake));
                        editor.answered(prompt, started);
                    },
                );
            }
            Purpose::SaveAs => Box::new(move |session| session.save_as(&path)),
            Purpose::Export(slot) => Box::new(move |session| session.export_texture(slot, &path)),
            Purpose::SaveScene => Box::new(move |session| session.save_scene_as(&path, view)),
        };
        self.work((&title, true), write, |editor, outcome| editor.answered(prompt, outcome));
    }

    /// After a failure, the prompt comes back with the reason.
    fn answered(&mut self, mut prompt: Prompt, outcome: Result<String>) {
        match outcome {
            Ok(message) => self.saved(message, prompt.then),
            Err(error) => {
                (prompt.note, prompt.fresh) = (error.to_string(), true);
                self.dialog = Some(Dialog::Prompt(prompt));
            }
        }
    }

    pub(super) fn show_help(&mut self, context: &Context) {
        let pointer = [
            ("Drag", "Orbit; or move the sun or the wipe"),
            ("Click", "Select; or show the shader's values at that pixel"),
            ("Double click", "Turn to that point, and orbit it"),
            ("Escape", "Select nothing"),
            ("Shift-drag, middle drag", "Pan"),
            ("Wheel", "Zoom towards the pointer"),
            ("Right drag", "Look around; the wheel then sets the flying speed"),
            ("W A S D, Q E", "Fly; down and up. Shift is faster"),
            ("1 to 9", "Go to a shot. With Shift, store one"),
        ];
        self.help &= !context.input(|input| input.key_pressed(Key::Escape));
        egui::Window::new("Keys")
            .open(&mut self.help)
            .collapsible(false)
            .resizable(false)
            .vscroll(true)
            .default_height(context.content_rect().height().min(780.0) - 70.0)
            .anchor(egui::Align2::CENTER_CENTER, [0.0; 2])
            .show(context, |ui| {
                let keys = SHORTCUTS.map(|(modifiers, key, _, name)| {
                    (context.format_shortcut(&egui::KeyboardShortcut::new(modifiers, key)), name)
                });
                egui::Grid::new("keys").striped(true).show(ui, |ui| {
                    for (keys, what) in pointer.map(|(keys, what)| (keys.to_owned(), what)).into_iter().chain(keys) {
                        ui.label(RichText::new(keys).strong());
                        ui.label(what.trim_end_matches('…'));
                        ui.end_row();
                    }
                });
            });
    }
}

impl Prompt {
    /// Returns whether it was confirmed or cancelled, once it is.
    fn ui(&mut self, ui: &mut Ui) -> Option<bool> {
        ui.label(RichText::new(self.purpose.title()).size(16.0).strong());
        if !self.note.is_empty() {
            ui.colored_label(ui.visuals().warn_fg_color, &self.note);
        }
        widgets::text_field(ui, "name", &mut self.text, "", &mut self.fresh);
        let row = ui.horizontal(|ui| {
            ui.set_min_height(widgets::BUTTON.y);
            let is_chosen = self.purpose.writes() && ui.button("System dialog…").clicked() && self.browse();
            widgets::buttons(ui, &["OK", "Cancel"]).map(|index| index == 0).or(is_chosen.then_some(true))
        });
        row.inner
    }

    /// Asks through the system's own dialog, which not every desktop has. Returns whether a file was chosen.
    fn browse(&mut self) -> bool {
        let path = Path::new(&self.text);
        let dialog = rfd::FileDialog::new().set_title(self.purpose.title()).set_directory(if path.is_dir() {
            path
        } else {
            files::folder_of(path)
        });
        let chosen = dialog.set_file_name(path.file_name().unwrap_or_default().to_string_lossy()).save_file();
        self.text = chosen.as_ref().map_or_else(|| self.text.clone(), |path| path.display().to_string());
        // That dialog has asked about replacing it.
        self.warned = chosen;
        if self.warned.is_none() && cfg!(target_os = "linux") {
            self.note = NO_SYSTEM_DIALOG.into();
        }
        self.warned.is_some()
    }
}
