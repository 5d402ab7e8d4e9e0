//! What menus and keys do.

use std::path::PathBuf;

use egui::{Key, KeyboardShortcut, Modifiers};

use super::app::{Compare, Editor};
use super::browser::Errand;
use super::dialogs::{Dialog, Purpose};
use crate::diag::Result;
use crate::document::{Edits, Refusal, Session};
use crate::formats;
use crate::options::DebugView;

#[derive(Clone, Debug, PartialEq)]
pub enum Action {
    Ask(Purpose),
    Browse(Errand),
    Open(Vec<PathBuf>),
    OpenAsTrack(PathBuf),
    Close(PathBuf),
    CloseAll,
    StartScreen,
    /// Shows an image in the slot of that name.
    Texture(String, PathBuf),
    /// Shows another technique or keyframe of a bundle.
    Choose(crate::asset::Selector, String),
    Save,
    Revert,
    Reload,
    Undo,
    Redo,
    Export,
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
    Relit(bool),
    OtherTracks,
    View(Option<DebugView>),
    NextView,
    Frame,
    Hide,
    Isolate,
    ScenePanel,
    Panels,
    Help,
    Quit,
}

const SHIFT_COMMAND: Modifiers = Modifiers::COMMAND.plus(Modifiers::SHIFT);

/// Each with its name in the menus. One with Shift comes before the same key without.
pub const SHORTCUTS: [(Modifiers, Key, Action, &str); 22] = [
    (Modifiers::COMMAND, Key::O, Action::Browse(Errand::Open), "Open…"),
    (SHIFT_COMMAND, Key::E, Action::Export, "Export…"),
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
    (Modifiers::NONE, Key::F, Action::Frame, "Frame the selection"),
    (Modifiers::NONE, Key::X, Action::Hide, "Hide or show the selection"),
    (Modifiers::NONE, Key::I, Action::Isolate, "Isolate the selection"),
    (Modifiers::NONE, Key::V, Action::NextView, "Next view of the surfaces"),
    (Modifiers::NONE, Key::T, Action::ScenePanel, "Show or hide the scene panel"),
    (Modifiers::NONE, Key::Tab, Action::Panels, "Show or hide the panels"),
    (Modifiers::NONE, Key::H, Action::Help, "Keys"),
];

const DIGITS: [Key; 9] =
    [Key::Num1, Key::Num2, Key::Num3, Key::Num4, Key::Num5, Key::Num6, Key::Num7, Key::Num8, Key::Num9];

/// The lit picture, and the views that take its place.
pub fn views() -> Vec<(Option<DebugView>, String)> {
    let others = super::widgets::choices_of().map(|(view, name)| (Some(view), name));
    [(None, "Lit".into())].into_iter().chain(others).collect()
}

impl Editor {
    pub(super) fn read_keys(&mut self, context: &egui::Context) {
        let typing = context.text_edit_focused();
        let has_focus = context.memory(|memory| memory.focused().is_some());
        let is_pressed = |key| !has_focus && context.input(|input| input.key_pressed(key));
        if self.tool.is_some() && (is_pressed(Key::Enter) || is_pressed(Key::Escape)) {
            return self.put_down();
        }
        if is_pressed(Key::Escape) && !self.help && !egui::Popup::is_any_open(context) {
            (self.selection, self.failure) = (None, None);
        }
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
        if self.busy.is_some() {
            return self.waiting.push(action);
        }
        self.clear_error();
        self.start = None;
        match action {
            Action::Ask(purpose) => self.ask(purpose, String::new(), None),
            Action::Browse(errand) => self.browse(errand),
            Action::Open(ref paths)
                if let [path] = &paths[..]
                    && formats::is_place(&self.session.files(), path) =>
            {
                self.browse_in(Errand::Open, path)
            }
            // Another model or material may take the edited materials of a bundle off the stage.
            Action::Open(_) if self.has_edits_of(crate::asset::Selector::Technique) => self.guarded(action),
            Action::Open(ref paths) if self.session.has_unsaved_edits() => {
                let paths = paths.clone();
                let would_replace = move |session: &mut Session| session.would_replace(&paths);
                self.work(("Reading the file", false), would_replace, |editor, would| match would {
                    true => editor.guarded(action),
                    false => editor.proceed(action),
                });
            }
            Action::Open(_) => self.proceed(action),
            Action::OpenAsTrack(path) => self.open_with(vec![path], |session, paths| session.use_as_track(&paths[0])),
            Action::Close(path) => self.restage(move |session| session.close_file(&path)),
            Action::StartScreen => self.show_start_screen(),
            Action::Texture(slot, path) => self.replace_texture(slot, path, Self::report),
            Action::Choose(selector, _) if self.has_edits_of(selector) => self.guarded(action),
            Action::Choose(..) => self.proceed(action),
            Action::Quit if !self.tasks.is_empty() => self.dialog = Some(Dialog::Unfinished),
            Action::Quit | Action::CloseAll => self.guarded(action),
            Action::Save => self.save(false, None),
            Action::Revert => {
                let options = self.session.edits().options.clone();
                self.step(|session| session.replace_edits(Edits { options, ..Edits::default() }))
            }
            Action::Reload => self.step(Session::reload),
            Action::Undo => self.step(Session::undo),
            Action::Redo => self.step(Session::redo),
            Action::Export => self.ask_export(),
            Action::Capture => {
                let written = self.capture();
                self.attempt(written);
            }
            Action::CopyCommand => self.copy_command(context, &self.capture_flags(false), "capture.png".as_ref()),
            Action::CycleCompare => self.compare = Compare::ALL[(self.compare as usize + 1) % Compare::ALL.len()],
            Action::CompareOriginal => {
                self.original = true;
                self.compare = if self.compare == Compare::Off { Compare::Wipe } else { self.compare };
            }
            Action::CompareSaved => {
                self.original = false;
                self.restage(|session| session.compare_against(None));
            }
            Action::Play => self.navigation.playing ^= true,
            Action::Clip(name) => self.change(|setup| setup.scene.animation = Some(name)),
            Action::ResetCamera => self.reset_camera(),
            Action::Shot(name) => self.go_to(&name),
            Action::StoreShot(name) => {
                self.session.store_shot(&name, self.described_view());
                self.say(format!("stored the shot `{name}`; a scene file keeps it"));
                (self.navigation.shot.name, self.navigation.moved) = (name, false);
            }
            Action::Relit(is_relit) => {
                let name = crate::document::track::RELIGHT;
                let outcome = self.session.set(name, name, &crate::params::Value::Bool(is_relit));
                self.attempt(outcome);
            }
            Action::View(view) => self.change(move |setup| setup.scene.view = view),
            Action::NextView => {
                let (views, now) = (views(), self.session.document().setup.scene.view);
                let next = views.iter().skip_while(|(view, _)| *view != now).nth(1).and_then(|(view, _)| *view);
                self.perform(context, Action::View(next));
            }
            Action::Frame => self.frame_selection(),
            Action::Hide => self.selection().into_iter().for_each(|selection| self.toggle_hidden(selection.item)),
            Action::Isolate => self.selection().into_iter().for_each(|selection| self.isolate(selection.item)),
            Action::ScenePanel => self.settings.hides_scene ^= true,
            Action::Panels => self.panels ^= true,
            Action::OtherTracks => self.offer_other_tracks(),
            Action::Help => self.help ^= true,
        }
    }

    /// Changes the session in a way that cannot fail, but may read its files again.
    fn step(&mut self, change: impl FnOnce(&mut Session) + Send + 'static) {
        self.restage(|session| {
            change(session);
            Ok(())
        });
    }

    fn go_to(&mut self, name: &str) {
        let document = self.session.document();
        let (shot, fov) = (document.shot(name, self.viewport.size), self.session.edits().options.keys.get("fov"));
        let fov = fov.and(document.setup.scene.fov);
        if let Some(shot) = self.attempt(shot) {
            self.navigation.go_to(shot);
            fov.into_iter().for_each(|fov| self.set_fov(fov));
        }
    }

    /// Goes back to the last shot, or to the first if that is gone, and keeps the time.
    pub(super) fn reset_camera(&mut self) {
        let (time, names) = (self.navigation.shot.time, self.session.document().shot_names());
        let name = names.iter().find(|name| **name == self.navigation.shot.name).or(names.first());
        name.into_iter().for_each(|name| self.go_to(name));
        self.navigation.shot.time = time;
    }

    pub(super) fn set_fov(&mut self, fov: f32) {
        self.navigation.set_fov(&self.session.document().scene(), self.view().aspect(), fov);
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

    /// Opens, chooses, closes or quits, without asking.
    pub(super) fn proceed(&mut self, action: Action) {
        match action {
            Action::Open(paths) => self.open_with(paths, Session::open_files),
            Action::Choose(selector, name) => self.restage(move |session| session.choose(selector, name)),
            Action::CloseAll => self.restage(Session::close_all),
            _ => {
                self.journal.clear();
                self.closed = true;
            }
        }
    }

    /// Saves, with any dialogs that this needs, and afterwards performs `then`.
    pub(super) fn save(&mut self, merge: bool, then: Option<Action>) {
        self.work(
            ("Saving", true),
            move |session| session.save(merge),
            |editor, outcome| match outcome {
                Ok(message) => editor.saved(message, then),
                Err(Refusal::ChangedOnDisk(problem)) => editor.dialog = Some(Dialog::Conflict(problem, then)),
                Err(Refusal::NeedsNewFile(reason)) => editor.ask(Purpose::SaveAs, reason, then),
                Err(Refusal::NeedsScene) => {
                    editor.ask(Purpose::SaveScene, "these changes are kept in a scene file".into(), then)
                }
                Err(Refusal::Failed(error)) => editor.report(Err(error)),
            },
        );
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
}
