//! Questions that the editor asks, and the key help.

use std::path::{Path, PathBuf};

use egui::{Context, Key, RichText, Ui};

use super::actions::{Action, SHORTCUTS};
use super::app::{Compare, Editor};
use crate::asset::{Format, Game, Search};
use crate::diag::{Diagnostic, Result};
use crate::document::Session;
use crate::document::recovery::Orphan;
use crate::files;

/// What a typed name is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    Open,
    Against,
    SaveAs,
    SaveScene,
    Export(usize),
    Replace(usize),
    NameShot,
}

impl Purpose {
    fn title(self) -> &'static str {
        match self {
            Self::Open => "Open a file",
            Self::Against => "Compare against a file",
            Self::SaveAs => "Save the game file as",
            Self::SaveScene => "Save the whole set-up as a scene file",
            Self::Export(_) => "Export the texture as a PNG",
            Self::Replace(_) => "Replace the texture with an image",
            Self::NameShot => "Store this view as a shot",
        }
    }

    fn writes(self) -> bool {
        matches!(self, Self::SaveAs | Self::SaveScene | Self::Export(_))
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
    /// Asks which of a game's tracks and cars to open.
    Game(Game),
}

/// A heading, a text and a row of buttons. Returns the one chosen; Escape chooses the last.
fn choose(context: &Context, heading: &str, text: &str, buttons: &[&str]) -> Option<usize> {
    let modal = egui::Modal::new(egui::Id::unique("dialog")).show(context, |ui| {
        ui.set_width(480.0);
        ui.heading(heading);
        ui.label(text);
        ui.add_space(8.0);
        ui.horizontal(|ui| {
            buttons.iter().enumerate().filter(|(_, button)| ui.button(**button).clicked()).map(|(index, _)| index).max()
        })
        .inner
    });
    modal.inner.or(context.input(|input| input.key_pressed(Key::Escape)).then_some(buttons.len() - 1))
}

impl Editor {
    pub(super) fn ask(&mut self, purpose: Purpose, note: String, then: Option<Action>) {
        let document = self.session.document();
        let copied = if purpose == Purpose::SaveAs { self.session.file_to_copy() } else { None };
        let bundle = copied.as_ref().filter(|(_, format)| format.bundle_format().is_some()).map(|(path, _)| path);
        let beside = bundle.or(document.scene_path.as_ref()).or(document.environment_path.as_ref()).or(document
            .setup
            .scene
            .files
            .first());
        let folder = files::identity(files::folder_of(&beside.map(|path| files::on_disk(path)).unwrap_or_default()));
        let name = match purpose {
            Purpose::SaveAs if copied.as_ref().is_some_and(|it| it.1.table_format().is_some()) => "patch-L.MPQ".into(),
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
            Purpose::Open | Purpose::Against | Purpose::Replace(_) | Purpose::NameShot => String::new(),
        };
        let text = if purpose == Purpose::NameShot {
            format!("shot{}", document.shot_names().len() + 1)
        } else {
            folder.join(name).display().to_string()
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
            Dialog::Game(game) => self.choose_in_game(context, game),
        }
        if self.dialog.as_ref().map(std::mem::discriminant) != Some(kind) {
            context.request_repaint();
        }
    }

    /// Lists the tracks and cars of `game`, to open one.
    pub fn offer(&mut self, game: Game) {
        self.dialog = Some(Dialog::Game(game));
    }

    fn choose_in_game(&mut self, context: &Context, game: Game) {
        let mut chosen = None;
        let modal = egui::Modal::new(egui::Id::unique("dialog")).show(context, |ui| {
            ui.set_width(480.0);
            ui.heading(format!("Open from {}", game.path.display()));
            egui::ScrollArea::vertical().max_height(0.6 * context.content_rect().height()).show(ui, |ui| {
                for (title, items) in [("Tracks", &game.tracks), ("Cars", &game.cars)] {
                    if !items.is_empty() {
                        ui.strong(title);
                    }
                    ui.horizontal_wrapped(|ui| {
                        for item in items {
                            if ui.button(&item.name).clicked() {
                                chosen = Some(item.path.clone());
                            }
                        }
                    });
                }
            });
            ui.add_space(8.0);
            ui.button("Cancel").clicked()
        });
        if let Some(path) = chosen {
            self.perform(context, Action::Open(vec![path]));
        } else if !modal.inner && !context.input(|input| input.key_pressed(Key::Escape)) {
            self.offer(game);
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
        let modal = egui::Modal::new(egui::Id::unique("dialog")).show(context, |ui| prompt.ui(ui));
        if modal.inner == Some(false) || context.input(|input| input.key_pressed(Key::Escape)) {
            return;
        }
        // File managers copy paths with quotes around them.
        let typed = prompt.text.trim().trim_matches('"');
        let path =
            typed.strip_prefix("~/").zip(dirs::home_dir()).map_or_else(|| typed.into(), |(rest, home)| home.join(rest));
        if modal.inner == Some(true) && !typed.is_empty() {
            if prompt.purpose.writes() && path.is_file() && prompt.warned.as_ref() != Some(&path) {
                (prompt.note, prompt.warned) = ("That file exists. Confirm again to replace it.".into(), Some(path));
            } else {
                match self.answer(context, &prompt, &path) {
                    Ok(()) => return,
                    Err(error) => prompt.note = error.to_string(),
                }
            }
        }
        self.dialog = Some(Dialog::Prompt(prompt));
    }

    fn answer(&mut self, context: &Context, prompt: &Prompt, path: &Path) -> Result<()> {
        let message = match prompt.purpose {
            Purpose::SaveAs => self.session.save_as(path)?,
            Purpose::SaveScene => self.session.save_scene_as(path, self.described_view())?,
            Purpose::Export(slot) => self.session.export_texture(slot, path)?,
            Purpose::Replace(slot) => self.replace_texture(slot, path)?,
            Purpose::Against => {
                self.session.compare_against(Some(path.into()))?;
                self.original = false;
                self.compare = if self.compare == Compare::Off { Compare::Wipe } else { self.compare };
                format!("comparing against {}", path.display())
            }
            Purpose::Open | Purpose::NameShot => {
                let files = self.session.files();
                let action = match prompt.purpose {
                    Purpose::Open if !files.exists(path) => return files.read(path).map(drop),
                    Purpose::Open => Action::Open(vec![path.into()]),
                    _ => Action::StoreShot(prompt.text.trim().into()),
                };
                self.perform(context, action);
                return Ok(());
            }
        };
        self.saved(message, prompt.then.clone());
        Ok(())
    }

    pub(super) fn show_help(&mut self, context: &Context) {
        let pointer = [
            ("Drag", "Orbit; or move the sun or the wipe"),
            ("Click", "Show the shader's values at that pixel"),
            ("Shift-drag, middle drag", "Pan"),
            ("Wheel", "Zoom"),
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
            .default_height(520.0)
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
        ui.set_width(520.0);
        ui.heading(self.purpose.title());
        if !self.note.is_empty() {
            ui.colored_label(ui.visuals().warn_fg_color, &self.note);
        }
        let mut field =
            egui::TextEdit::singleline(&mut self.text).desired_width(f32::INFINITY).return_key(None).show(ui);
        field.response.widget_info(|| egui::WidgetInfo::labeled(egui::Role::TextInput, true, "name"));
        if self.fresh && !ui.is_sizing_pass() {
            // All is selected, so that typing replaces it.
            let all = egui::text::CCursorRange::two(
                egui::text::CCursor::new(0),
                egui::text::CCursor::new(self.text.chars().count()),
            );
            field.state.cursor.set_char_range(Some(all));
            field.state.store(ui.ctx(), field.response.id);
            field.response.request_focus();
            self.fresh = false;
        }
        let entered = field.response.has_focus() && ui.input(|input| input.key_pressed(Key::Enter));
        let buttons = ui.horizontal(|ui| {
            let confirmed = ui.button("OK").clicked()
                || self.purpose != Purpose::NameShot && ui.button("Browse…").clicked() && self.browse();
            let cancelled = ui.button("Cancel").clicked();
            (entered || confirmed || cancelled).then_some(!cancelled)
        });
        buttons.inner
    }

    /// Asks through the system's own dialog, which not every desktop has. Returns whether a file was chosen.
    fn browse(&mut self) -> bool {
        let path = Path::new(&self.text);
        let dialog = rfd::FileDialog::new().set_title(self.purpose.title()).set_directory(if path.is_dir() {
            path
        } else {
            files::folder_of(path)
        });
        let chosen = if self.purpose.writes() {
            dialog.set_file_name(path.file_name().unwrap_or_default().to_string_lossy()).save_file()
        } else {
            dialog.pick_file()
        };
        self.text = chosen.as_ref().map_or_else(|| self.text.clone(), |path| path.display().to_string());
        // That dialog has asked about replacing it.
        self.warned = chosen;
        if self.warned.is_none() && cfg!(target_os = "linux") {
            self.note =
                "No file was chosen. Browse needs xdg-desktop-portal or zenity; a typed name needs neither.".into();
        }
        self.warned.is_some()
    }
}
