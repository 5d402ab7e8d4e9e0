//! The editor's state, and one frame of its interface.

use std::fmt::Display;
use std::path::{Path, PathBuf};
use std::time::Duration;

use glam::UVec2;

use super::actions::Action;
use super::busy::{Busy, Failure};
use super::dialogs::Dialog;
use super::export::{Order, Task};
use super::inspector::Inspector;
use super::navigation::Navigation;
use super::pictures::Pictures;
use super::recent::Recent;
use super::route_tool::Tool;
use super::scene_panel::Tree;
use super::selection::Selection;
use super::settings::Settings;
use super::start::Start;
use super::texture_panel::TexturePanel;
use super::thumbnails::Thumbnails;
use super::viewport::Viewport;
use super::widgets;
use crate::diag::{Diagnostic, Result};
use crate::document::recovery::{Journal, Orphan};
use crate::document::{Session, Watcher};
use crate::options::StageKind;
use crate::render::Gpu;
use crate::scene::View;

/// The least width of a window that has room for the scene panel beside the picture.
const WIDE: f32 = 1060.0;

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
    /// Only where the window is too narrow for a panel of its own.
    Scene,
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
    /// This and the dialog are dropped first, which stops their jobs before `pictures` waits for them.
    pub(super) sky: super::sky::SkyTools,
    pub(super) dialog: Option<Dialog>,
    pub(super) reference_picture: Option<super::reference_picture::ReferencePicture>,
    /// Absent where there is no window.
    pub(super) pictures: Option<Pictures>,
    pub viewport: Viewport,
    pub(super) tab: Tab,
    /// How long a frame waits for work on another thread. With no window, it waits until that is done.
    pub patience: Duration,
    pub(super) busy: Option<Busy>,
    pub(super) tasks: Vec<Task>,
    /// The last export's settings.
    pub(super) order: Option<Order>,
    pub(super) selection: Option<Selection>,
    pub(super) tool: Option<Tool>,
    /// Whether the tool has moved the camera.
    pub(super) is_over_track: bool,
    pub(super) tree: Tree,
    pub(super) inspector: Inspector,
    pub(super) start: Option<Start>,
    pub(super) thumbnails: Thumbnails,
    /// The folder that the browser showed last.
    pub(super) browsed: Option<PathBuf>,
    pub(super) failure: Option<Failure>,
    /// The warnings whose notice has been closed.
    pub(super) dismissed: Vec<Diagnostic>,
    pub(super) settings: Settings,
    stored_settings: Settings,
    pub(super) light_follows_sun: bool,
    pub(super) textures: TexturePanel,
    pub(super) source: super::source_panel::SourcePanel,
    pub(super) states: super::states_panel::StatesPanel,
    pub(super) help: bool,
    /// What was asked for while a number was being typed. It waits until that number has been taken.
    pub(super) waiting: Vec<Action>,
    typing: bool,
    pub(super) recent: Recent,
    pub(super) journal: Journal,
    pub(super) state_folder: PathBuf,
    /// The last message, and whether it is an error.
    pub(super) status: (String, bool),
    /// The session's revision when an error was shown. It leaves with the next edit.
    failed_at: u64,
    messages: Vec<String>,
    /// The problems already among the messages.
    told: Vec<Diagnostic>,
    watcher: Option<Watcher>,
    /// What the camera was placed for: the files, and the stage.
    pub(super) placed_for: Option<(Vec<PathBuf>, StageKind)>,
}

impl Editor {
    /// Recent files and unsaved edits are kept in `state_folder`. `wake` asks for a frame, from another thread.
    pub fn new(mut session: Session, state_folder: &Path, wake: impl Fn() + Send + 'static) -> Result<Self> {
        let settings = Settings::load(state_folder);
        session.search_again(&settings.folders);
        let document = session.document();
        let mut editor = Self {
            navigation: Navigation::new(document.opening_shot(document.size())?),
            viewport: Viewport::new(document.size()),
            compare: if session.against().is_some() { Compare::Wipe } else { Compare::Off },
            original: false,
            panels: true,
            closed: false,
            sky: Default::default(),
            reference_picture: None,
            pictures: None,
            tab: Tab::Values,
            patience: Duration::MAX,
            busy: None,
            tasks: Vec::new(),
            order: None,
            selection: None,
            tool: None,
            is_over_track: false,
            tree: Tree::default(),
            inspector: Inspector::default(),
            start: None,
            thumbnails: Thumbnails::default(),
            browsed: None,
            failure: None,
            dismissed: Vec::new(),
            stored_settings: settings.clone(),
            settings,
            failed_at: 0,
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
        editor.recent.add(&editor.session.flags().scene.files);
        Ok(editor)
    }

    /// Draws with `gpu` from now on, for a surface of that format. After a lost device, egui's context must be new too.
    pub fn use_device(&mut self, gpu: &Gpu, format: wgpu::TextureFormat) {
        (self.textures, self.inspector.swatches, self.sky) = Default::default();
        self.reference_picture.iter_mut().for_each(|picture| picture.texture = None);
        self.thumbnails.forget();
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
            widgets::set_style(ui);
            super::input::install(ui.ctx());
        }
        if super::input::is_behind(ui.ctx()) {
            ui.ctx().request_repaint();
        }
        self.follow_work(Duration::ZERO);
        self.follow_files();
        if self.failed_at != self.session.revision() {
            self.clear_error();
        }
        let had_dialog = self.dialog.is_some();
        if !had_dialog && self.busy.is_none() {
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
            self.side_panels(ui);
            if !self.session.is_placeholder {
                egui::Panel::bottom("timeline").show(ui, |ui| self.timeline(ui));
            }
        }
        egui::CentralPanel::no_frame().show(ui, |ui| self.viewport_and_reference(ui));
        for action in std::mem::take(&mut self.waiting) {
            self.perform(ui.ctx(), action);
        }
        self.typing = self.dialog.is_none() && ui.ctx().text_edit_focused();
        if !had_dialog {
            // The key that opened a dialog does not confirm it too.
            ui.input_mut(|input| input.consume_key(egui::Modifiers::NONE, egui::Key::Enter));
        }
        self.start_screen(ui.ctx());
        self.show_dialog(ui.ctx());
        self.show_busy(ui.ctx());
        self.follow_tasks(ui.ctx());
        if self.pictures.is_some() {
            let document = self.session.document();
            self.thumbnails.update(ui.ctx(), &document.mounts, document.setup.capture.adapter.as_deref());
        }
        self.show_help(ui.ctx());
        if !ui.input(|input| input.pointer.any_down()) {
            if !ui.ctx().text_edit_focused() {
                self.session.end_gesture();
            }
            if !self.closed {
                let recorded = self.journal.record(&mut self.session);
                self.attempt(recorded);
            }
            self.keep_settings();
        }
        self.follow_files();
    }

    fn side_panels(&mut self, ui: &mut egui::Ui) {
        let (room, document) = (ui.available_width(), self.session.document());
        let is_apart = room >= WIDE && !self.settings.hides_scene;
        if self.session.is_placeholder {
            return;
        }
        let has_textures = !document.environment.slot_roles().is_empty()
            && (document.environment_path.is_some() || document.stage == StageKind::Drive);
        let tabs = [
            (Tab::Scene, "Scene", !is_apart),
            (Tab::Values, "Values", true),
            (Tab::Textures, "Textures", has_textures),
            (Tab::Source, "Source", !document.programs.is_empty()),
            (Tab::States, "WFX", !self.states.mappings(document.graph()).is_empty()),
        ];
        let tabs = Vec::from_iter(tabs.into_iter().filter(|&(.., is_there)| is_there));
        if tabs.iter().all(|&(tab, ..)| tab != self.tab) {
            self.tab = Tab::Values;
        }
        // A width is remembered once it has been dragged.
        let is_dragging = ui.ctx().dragged_id().is_some();
        let keep = |width: &mut Option<u16>, panel: egui::Response| {
            *width = if is_dragging { Some(panel.rect.width() as u16) } else { *width };
        };
        if is_apart {
            let width = self.settings.scene_width.map_or(252.0, f32::from);
            let panel = egui::Panel::left("scene").default_size(width).size_range(252.0..=0.3 * room);
            let shown = panel.show(ui, |ui| widgets::within(ui, |ui| self.scene_panel(ui)));
            keep(&mut self.settings.scene_width, shown.response);
        }
        let width = self.settings.side_width.map_or(if room < WIDE { 336.0 } else { 370.0 }, f32::from);
        let panel = egui::Panel::right("side").default_size(width).size_range(336.0..=(0.55 * room).max(336.0));
        let shown = panel.show(ui, |ui| {
            widgets::within(ui, |ui| {
                ui.add_space(4.0);
                if tabs.len() > 1 {
                    ui.horizontal(|ui| {
                        tabs.iter().for_each(|&(tab, name, _)| _ = ui.selectable_value(&mut self.tab, tab, name))
                    });
                    ui.separator();
                }
                match self.tab {
                    Tab::Scene => self.scene_panel(ui),
                    Tab::Values => self.inspector(ui),
                    Tab::Textures => self.texture_panel(ui),
                    Tab::Source => self.source_panel(ui),
                    Tab::States => self.states_panel(ui),
                }
            })
        });
        keep(&mut self.settings.side_width, shown.response);
    }

    pub(super) fn keep_settings(&mut self) {
        if self.settings != self.stored_settings {
            self.settings.store(&self.state_folder);
            self.stored_settings.clone_from(&self.settings);
        }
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
            .chain(&document.setup.scene.track.model)
            .chain(document.track.as_ref().map(|track| &track.path));
        let now = Some((shown.cloned().collect(), document.stage));
        let shot = (now != self.placed_for).then(|| document.opening_shot(self.viewport.size));
        self.placed_for = now;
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
        let name = self.first_file().map_or_else(|| "built-in scene".into(), |path| crate::files::short_name(path));
        let state = match self.session.problem {
            Some(_) if self.session.is_placeholder => " (not opened)",
            Some(_) => " (stale)",
            None => "",
        };
        format!("{}{name}{state} - Slicelight", if self.session.has_unsaved_edits() { "*" } else { "" })
    }

    /// Closes, after asking if there are unsaved edits.
    pub fn request_close(&mut self) {
        self.busy.take_if(|busy| !busy.writes());
        if self.typing || self.busy.is_some() || !self.tasks.is_empty() {
            self.waiting.push(Action::Quit)
        } else {
            self.guarded(Action::Quit)
        }
    }

    /// The messages shown since the last call.
    pub fn take_messages(&mut self) -> Vec<String> {
        std::mem::take(&mut self.messages)
    }

    pub(super) fn say(&mut self, message: impl Display) {
        self.status = (message.to_string(), false);
        self.messages.push(message.to_string());
    }

    pub(super) fn clear_error(&mut self) {
        if self.status.1 {
            self.status = Default::default();
        }
    }

    /// Shows the error, if there is one.
    pub(super) fn attempt<T>(&mut self, result: Result<T>) -> Option<T> {
        let show = |error: Diagnostic| {
            if self.status.0 != error.to_string() {
                self.say(error);
            }
            (self.status.1, self.failed_at) = (true, self.session.revision());
        };
        result.map_err(show).ok()
    }
}
