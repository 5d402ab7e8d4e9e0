//! The editor's state, and one frame of its interface.

use std::fmt::Display;
use std::path::{Path, PathBuf};

use glam::UVec2;

use super::actions::Action;
use super::dialogs::Dialog;
use super::navigation::Navigation;
use super::pictures::Pictures;
use super::recent::Recent;
use super::texture_panel::TexturePanel;
use super::viewport::Viewport;
use crate::diag::{Diagnostic, Result};
use crate::document::recovery::{Journal, Orphan};
use crate::document::{Session, Watcher};
use crate::options::StageKind;
use crate::render::Gpu;
use crate::scene::View;

/// How the edited picture is shown beside the reference: what is saved, or a second file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Compare {
    Off,
    Wipe,
    Flicker,
    Difference,
}

impl Compare {
    pub const ALL: [Self; 4] = [Self::Off, Self::Wipe, Self::Flicker, Self::Difference];
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Tab {
    Values,
    Textures,
    Source,
    States,
}

pub struct Editor {
    pub session: Session,
    pub compare: Compare,
    /// Whether A is the open shader as its own driver or interpreter draws it, and B its translation or port.
    pub original: bool,
    /// Whether anything but the picture is shown.
    pub panels: bool,
    /// Set once the window should go.
    pub closed: bool,
    pub(super) navigation: Navigation,
    /// Absent where there is no window.
    pub(super) pictures: Option<Pictures>,
    pub viewport: Viewport,
    pub(super) tab: Tab,
    pub(super) search: String,
    pub(super) light_follows_sun: bool,
    pub(super) textures: TexturePanel,
    pub(super) source: super::source_panel::SourcePanel,
    pub(super) states: super::states_panel::StatesPanel,
    pub(super) dialog: Option<Dialog>,
    pub(super) help: bool,
    /// What was asked for while a number was being typed. It waits until that number has been taken.
    pub(super) waiting: Vec<Action>,
    typing: bool,
    pub(super) recent: Recent,
    pub(super) journal: Journal,
    pub(super) state_folder: PathBuf,
    /// The last message, and whether it is an error.
    pub(super) status: (String, bool),
    messages: Vec<String>,
    /// The problems already among the messages.
    told: Vec<Diagnostic>,
    watcher: Option<Watcher>,
    /// What the camera was placed for: the files, and the stage.
    pub(super) placed_for: Option<(Vec<PathBuf>, StageKind)>,
}

impl Editor {
    /// Recent files and unsaved edits are kept in `state_folder`. `wake` asks for a frame, from another thread.
    pub fn new(session: Session, state_folder: &Path, wake: impl Fn() + Send + 'static) -> Result<Self> {
        let document = session.document();
        let mut editor = Self {
            navigation: Navigation::new(document.opening_shot(document.size())?),
            viewport: Viewport::new(document.size()),
            compare: if session.against().is_some() { Compare::Wipe } else { Compare::Off },
            original: false,
            panels: true,
            closed: false,
            pictures: None,
            tab: Tab::Values,
            search: String::new(),
            light_follows_sun: true,
            textures: TexturePanel::default(),
            source: Default::default(),
            states: Default::default(),
            dialog: Orphan::find(state_folder).map(|orphan| Dialog::Recover(orphan.into())),
            help: false,
            waiting: Vec::new(),
            typing: false,
            recent: Recent::load(state_folder),
            journal: Journal::new(state_folder),
            state_folder: state_folder.into(),
            status: ("Press H for the keys".into(), false),
            messages: Vec::new(),
            told: Vec::new(),
            watcher: None,
            placed_for: None,
            session,
        };
        let watcher = Watcher::new(wake);
        editor.watcher = editor.attempt(watcher);
        Ok(editor)
    }

    /// Draws with `gpu` from now on, for a surface of that format. After a lost device, egui's context must be new too.
    pub fn use_device(&mut self, gpu: &Gpu, format: wgpu::TextureFormat) {
        self.textures = TexturePanel::default();
        self.pictures = Some(Pictures::new(gpu, format));
    }

    /// Adds to the `error` that ends the window what became of the unsaved edits.
    pub fn abandon(&mut self, mut error: Diagnostic) -> Diagnostic {
        if !self.closed && self.session.has_unsaved_edits() {
            error.notes.push(match self.journal.record(&mut self.session) {
                Ok(()) => "the unsaved edits are kept, and the next start offers them".into(),
                Err(failure) => format!("the unsaved edits could not be kept: {}", failure.message),
            });
        }
        error
    }

    /// Lays out the whole interface, and acts on its input.
    pub fn ui(&mut self, ui: &mut egui::Ui) {
        if ui.ctx().cumulative_frame_nr() == 0 {
            set_style(ui);
            super::input::install(ui.ctx());
        }
        if super::input::is_behind(ui.ctx()) {
            ui.ctx().request_repaint();
        }
        self.follow_files();
        if self.dialog.is_none() {
            self.read_keys(ui.ctx());
            let dropped: Vec<PathBuf> =
                ui.input(|input| input.raw.dropped_files.iter().map(|file| file.path().into()).collect());
            if !dropped.is_empty() {
                self.drop_files(ui.ctx(), dropped);
            }
        }
        if !self.waiting.is_empty() {
            ui.memory_mut(egui::Memory::stop_text_input);
        }
        if self.panels {
            egui::Panel::top("menu").show(ui, |ui| self.menu_bar(ui));
            egui::Panel::bottom("status").show(ui, |ui| self.status_bar(ui));
            egui::Panel::right("side").default_size(350.0).min_size(330.0).show(ui, |ui| {
                ui.add_space(4.0);
                ui.horizontal(|ui| {
                    ui.selectable_value(&mut self.tab, Tab::Values, "Values");
                    ui.selectable_value(&mut self.tab, Tab::Textures, "Textures");
                    ui.selectable_value(&mut self.tab, Tab::Source, "Source");
                    ui.selectable_value(&mut self.tab, Tab::States, "WFX");
                });
                ui.separator();
                match self.tab {
                    Tab::Values => self.values_panel(ui),
                    Tab::Textures => self.texture_panel(ui),
                    Tab::Source => self.source_panel(ui),
                    Tab::States => self.states_panel(ui),
                }
            });
            egui::Panel::bottom("timeline").show(ui, |ui| self.timeline(ui));
        }
        egui::CentralPanel::no_frame().show(ui, |ui| self.viewport(ui));
        for action in std::mem::take(&mut self.waiting) {
            self.perform(ui.ctx(), action);
        }
        self.typing = self.dialog.is_none() && ui.ctx().text_edit_focused();
        self.show_dialog(ui.ctx());
        self.show_help(ui.ctx());
        if !ui.input(|input| input.pointer.any_down()) {
            if !ui.ctx().text_edit_focused() {
                self.session.end_gesture();
            }
            if !self.closed {
                let recorded = self.journal.record(&mut self.session);
                self.attempt(recorded);
            }
        }
        self.follow_files();
    }

    /// Takes what has been reloaded, and passes on new problems.
    pub(super) fn follow_files(&mut self) {
        self.watcher.iter_mut().for_each(|watcher| _ = watcher.update(&mut self.session));
        let problems = || self.session.problem.iter().chain(&self.session.warnings);
        if problems().ne(&self.told) {
            self.messages.extend(problems().filter(|problem| !self.told.contains(problem)).map(ToString::to_string));
            self.told = problems().cloned().collect();
        }
        if self.session.problem.is_none() && self.placed_for.is_none() {
            self.place_camera();
        }
    }

    /// Goes to the opening shot if what is on stage is new; a change of environment alone keeps the camera.
    pub(super) fn place_camera(&mut self) {
        let document = self.session.document();
        let shown = document
            .setup
            .scene
            .files
            .iter()
            .filter(|path| Some(*path) != document.environment_path.as_ref())
            .chain(&document.scene_path)
            .chain(document.track.as_ref().map(|track| &track.path));
        let now = Some((shown.cloned().collect(), document.stage));
        let shot = (now != self.placed_for).then(|| document.opening_shot(self.viewport.size));
        self.placed_for = now;
        self.recent.add(&self.session.flags().scene.files);
        if let Some(shot) = shot.and_then(|shot| self.attempt(shot)) {
            self.navigation.go_to(shot);
            let setup = &self.session.document().setup;
            self.navigation.moved = setup.scene.camera.or(setup.scene.target).is_some();
        }
    }

    /// What the viewport shows, at full quality.
    pub fn view(&self) -> View {
        self.view_at(self.viewport.size)
    }

    pub(super) fn view_at(&self, size: UVec2) -> View {
        let (document, shot) = (self.session.document(), &self.navigation.shot);
        document.view_of(&document.scene(), shot, shot.time, size)
    }

    pub fn title(&self) -> String {
        let document = self.session.document();
        let path =
            document.scene_path.as_ref().or(document.environment_path.as_ref()).or(document.setup.scene.files.first());
        let name = path.map_or_else(|| "built-in scene".into(), |path| crate::files::short_name(path));
        format!(
            "{}{name}{} - Slicelight",
            if self.session.has_unsaved_edits() { "*" } else { "" },
            if self.session.problem.is_some() { " (stale)" } else { "" }
        )
    }

    /// Closes, after asking if there are unsaved edits.
    pub fn request_close(&mut self) {
        if self.typing { self.waiting.push(Action::Quit) } else { self.guarded(Action::Quit) }
    }

    /// The messages shown since the last call.
    pub fn take_messages(&mut self) -> Vec<String> {
        std::mem::take(&mut self.messages)
    }

    pub(super) fn say(&mut self, message: impl Display) {
        self.status = (message.to_string(), false);
        self.messages.push(message.to_string());
    }

    /// Shows the error, if there is one.
    pub(super) fn attempt<T>(&mut self, result: Result<T>) -> Option<T> {
        let show = |error: Diagnostic| {
            if self.status.0 != error.to_string() {
                self.say(error);
            }
            self.status.1 = true;
        };
        result.map_err(show).ok()
    }
}

/// Dark, so that the panels do not tint the eye's judgement of the picture, with text that stays easy to read.
fn set_style(ui: &mut egui::Ui) {
    ui.ctx().set_theme(egui::Theme::Dark);
    ui.ctx().style_mut_of(egui::Theme::Dark, |style| {
        style.visuals.widgets.noninteractive.fg_stroke.color = egui::Color32::from_gray(196);
        style.visuals.error_fg_color = egui::Color32::from_rgb(255, 120, 110);
    });
    ui.reset_style();
}
