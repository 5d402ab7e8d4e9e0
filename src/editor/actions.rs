//! What menus and keys do.

use std::path::PathBuf;

use egui::{Key, KeyboardShortcut, Modifiers};

use super::app::{Compare, Editor};
use super::dialogs::{Dialog, Purpose};
use crate::diag::Result;
use crate::document::{Edits, Refusal};
use crate::formats::{self, Content};
use crate::{capture, files};

#[derive(Clone, Debug, PartialEq)]
pub enum Action {
    Ask(Purpose),
    Open(Vec<PathBuf>),
    /// Shows another technique or keyframe of a bundle.
    Choose(crate::asset::Selector, String),
    Save,
    Revert,
    Reload,
    Undo,
    Redo,
    Capture,
    CopyCommand,
    CycleCompare,
    CompareSaved,
    CompareOriginal,
    Play,
    /// Plays another of the model's clips.
    Clip(String),
    ResetCamera,
    Shot(String),
    StoreShot(String),
    Panels,
    Help,
    Quit,
}

const SHIFT_COMMAND: Modifiers = Modifiers::COMMAND.plus(Modifiers::SHIFT);

/// Each with its name in the menus. One with Shift comes before the same key without.
pub const SHORTCUTS: [(Modifiers, Key, Action, &str); 16] = [
    (Modifiers::COMMAND, Key::O, Action::Ask(Purpose::Open), "Open…"),
    (SHIFT_COMMAND, Key::S, Action::Ask(Purpose::SaveAs), "Save as…"),
    (Modifiers::COMMAND, Key::S, Action::Save, "Save"),
    (Modifiers::COMMAND, Key::E, Action::Ask(Purpose::SaveScene), "Save scene as…"),
    (Modifiers::NONE, Key::F5, Action::Reload, "Reload"),
    (Modifiers::NONE, Key::F12, Action::Capture, "Capture a PNG"),
    (Modifiers::COMMAND, Key::K, Action::CopyCommand, "Copy as command"),
    (Modifiers::COMMAND, Key::Q, Action::Quit, "Quit"),
    (SHIFT_COMMAND, Key::Z, Action::Redo, "Redo"),
    (Modifiers::COMMAND, Key::Y, Action::Redo, "Redo"),
    (Modifiers::COMMAND, Key::Z, Action::Undo, "Undo"),
    (Modifiers::NONE, Key::B, Action::CycleCompare, "Next A/B mode"),
    (Modifiers::NONE, Key::Space, Action::Play, "Play or pause"),
    (Modifiers::NONE, Key::Enter, Action::ResetCamera, "Back to the shot"),
    (Modifiers::NONE, Key::Tab, Action::Panels, "Show or hide the panels"),
    (Modifiers::NONE, Key::H, Action::Help, "Keys"),
];

const DIGITS: [Key; 9] =
    [Key::Num1, Key::Num2, Key::Num3, Key::Num4, Key::Num5, Key::Num6, Key::Num7, Key::Num8, Key::Num9];

impl Editor {
    pub(super) fn read_keys(&mut self, context: &egui::Context) {
        let typing = context.text_edit_focused();
        let has_focus = context.memory(|memory| memory.focused().is_some());
        for (modifiers, key, action, _) in SHORTCUTS {
            // A focused text field takes unmodified keys and undo. Any other focused control takes the keys that
            // operate it.
            let is_free = match key {
                Key::F5 | Key::F12 => true,
                Key::Tab | Key::Space | Key::Enter => !has_focus,
                _ => !typing || modifiers.command && !matches!(action, Action::Undo | Action::Redo),
            };
            if is_free && context.input_mut(|input| input.consume_key(modifiers, key)) {
                if key == Key::Tab {
                    context.memory_mut(|memory| memory.move_focus(egui::FocusDirection::None));
                }
                if typing { self.waiting.push(action) } else { self.perform(context, action) }
            }
        }
        // Shift changes the character that a digit key types, so the physical key is used.
        let digit = |event: &egui::Event| match event {
            egui::Event::Key { key, physical_key, pressed: true, modifiers, .. } if !typing && !modifiers.command => {
                Some((DIGITS.iter().position(|&digit| digit == physical_key.unwrap_or(*key))?, modifiers.shift))
            }
            _ => None,
        };
        for (index, store) in context.input(|input| input.events.iter().filter_map(digit).collect::<Vec<_>>()) {
            let (names, number) = (self.session.document().shot_names(), (index + 1).to_string());
            let shot = names.iter().find(|name| **name == number).or(names.get(index)).cloned().map(Action::Shot);
            if let Some(action) = if store { Some(Action::StoreShot(number)) } else { shot } {
                self.perform(context, action);
            }
        }
    }

    /// A menu entry for `action`, with its shortcut.
    pub(super) fn menu_item(&mut self, ui: &mut egui::Ui, action: &Action, enabled: bool) {
        let Some((modifiers, key, _, name)) = SHORTCUTS.into_iter().find(|shortcut| shortcut.2 == *action) else {
            return;
        };
        let button =
            egui::Button::new(name).shortcut_text(ui.ctx().format_shortcut(&KeyboardShortcut::new(modifiers, key)));
        if ui.add_enabled(enabled, button).clicked() {
            self.perform(ui.ctx(), action.clone());
        }
    }

    pub(super) fn perform(&mut self, context: &egui::Context, action: Action) {
        context.request_repaint();
        match action {
            Action::Ask(purpose) => self.ask(purpose, String::new(), None),
            Action::Open(ref paths)
                if let [path] = &paths[..]
                    && let Some(game) = formats::find_game(&self.session.files(), path) =>
            {
                self.offer(game)
            }
            // Another model or material may take the edited materials of a bundle off the stage.
            Action::Open(ref paths)
                if self.session.would_replace(paths) || self.has_edits_of(crate::asset::Selector::Technique) =>
            {
                self.guarded(action)
            }
            Action::Open(_) => self.proceed(action),
            Action::Choose(selector, _) if self.has_edits_of(selector) => self.guarded(action),
            Action::Choose(..) => self.proceed(action),
            Action::Quit => self.guarded(action),
            Action::Save => self.save(false, None),
            Action::Revert => {
                let options = self.session.edits().options.clone();
                self.session.replace_edits(Edits { options, ..Edits::default() })
            }
            Action::Reload => self.session.reload(),
            Action::Undo => self.session.undo(),
            Action::Redo => self.session.redo(),
            Action::Capture => {
                let written = self.capture();
                self.report(written);
            }
            Action::CopyCommand => {
                let command = self.command();
                context.copy_text(command.clone());
                self.say(format!("copied: {command}"));
            }
            Action::CycleCompare => self.compare = Compare::ALL[(self.compare as usize + 1) % Compare::ALL.len()],
            Action::CompareOriginal => {
                self.original = true;
                self.compare = if self.compare == Compare::Off { Compare::Wipe } else { self.compare };
            }
            Action::CompareSaved => {
                self.original = false;
                let done = self.session.compare_against(None);
                self.attempt(done);
            }
            Action::Play => self.navigation.playing ^= true,
            Action::Clip(name) => {
                let played = self.session.change(None, |setup| setup.scene.animation = Some(name));
                // Each clip has its own framing.
                if self.attempt(played).is_some() && !self.navigation.moved {
                    self.perform(context, Action::ResetCamera);
                }
            }
            Action::ResetCamera => {
                let time = self.navigation.shot.time;
                self.perform(context, Action::Shot(self.navigation.shot.name.clone()));
                self.navigation.shot.time = time;
            }
            Action::Shot(name) => {
                let shot = self.session.document().shot(&name, self.viewport.size);
                if let Some(shot) = self.attempt(shot) {
                    self.navigation.go_to(shot);
                }
            }
            Action::StoreShot(name) => {
                self.session.store_shot(&name, self.described_view());
                self.say(format!("stored the shot `{name}`; a scene file keeps it"));
                (self.navigation.shot.name, self.navigation.moved) = (name, false);
            }
            Action::Panels => self.panels ^= true,
            Action::Help => self.help ^= true,
        }
    }

    /// Shows the message or the error.
    pub(super) fn report(&mut self, outcome: Result<String>) {
        if let Some(message) = self.attempt(outcome) {
            self.say(message);
        }
    }

    /// Performs an action that discards the edits, after asking for confirmation if any are unsaved.
    pub(super) fn guarded(&mut self, action: Action) {
        if self.session.has_unsaved_edits() {
            self.dialog = Some(Dialog::Unsaved(action))
        } else {
            self.proceed(action)
        }
    }

    /// Opens, chooses or quits, without asking.
    pub(super) fn proceed(&mut self, action: Action) {
        if let Action::Open(paths) = action {
            let opened = self.session.open_files(&paths);
            if self.attempt(opened).is_some() {
                self.say(format!(
                    "opened {}",
                    paths.iter().map(|path| path.display().to_string()).collect::<Vec<_>>().join(", ")
                ));
                self.place_camera();
            }
        } else if let Action::Choose(selector, name) = action {
            let chosen = self.session.choose(selector, name);
            self.attempt(chosen);
        } else {
            self.journal.clear();
            self.closed = true;
        }
    }

    /// Saves, with any dialogs that this needs, and afterwards performs `then`.
    pub(super) fn save(&mut self, merge: bool, then: Option<Action>) {
        match self.session.save(merge) {
            Ok(message) => self.saved(message, then),
            Err(Refusal::ChangedOnDisk(problem)) => self.dialog = Some(Dialog::Conflict(problem, then)),
            Err(Refusal::NeedsNewFile(reason)) => self.ask(Purpose::SaveAs, reason, then),
            Err(Refusal::NeedsScene) => {
                self.ask(Purpose::SaveScene, "material values and shots are kept in a scene file".into(), then)
            }
            Err(Refusal::Failed(error)) => self.report(Err(error)),
        }
    }

    pub(super) fn saved(&mut self, message: String, then: Option<Action>) {
        self.say(message);
        self.recent.add(&self.session.flags().scene.files);
        if let Some(action) = then {
            self.guarded(action);
        }
    }

    pub(super) fn described_view(&self) -> crate::options::ShotSetup {
        let document = self.session.document();
        let mut view = self.navigation.describe(&document.scene(), self.view().aspect());
        for point in view.camera.iter_mut().chain(&mut view.target) {
            point.0 += document.origin;
        }
        view
    }

    /// `--size` if it was given, else the viewport's.
    pub(super) fn capture_size(&self) -> glam::UVec2 {
        self.session.document().setup.capture.size.map_or(self.viewport.size, |size| size.0)
    }

    /// Writes the first free `slicelight-NNNN.png` in the current folder.
    fn capture(&mut self) -> Result<String> {
        let view = self.view_at(self.capture_size());
        let Some(pictures) = &mut self.pictures else { return Ok("there is no picture to capture".into()) };
        pictures.invalidate();
        let picture = capture::still(&mut pictures.renderer, &self.session.document().scene(), &view)?;
        let gpu = pictures.renderer.gpu().clone();
        let mut names = (1..).map(|number| PathBuf::from(format!("slicelight-{number:04}.png")));
        let path = names.find(|path| path.symlink_metadata().is_err()).unwrap_or_default();
        self.session.files().stage(&path, Content::PNG, &self.record(&gpu, &path)?.encode(&picture)?)?.commit()?;
        Ok(format!("wrote {}", files::identity(&path).display()))
    }
}
