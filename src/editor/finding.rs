//! What becomes of a choice in the browser, and how missing files are located.

use std::path::{Path, PathBuf};

use egui::Context;

use super::actions::Action;
use super::browser::{Answer, Browser, Errand};
use super::dialogs::Dialog;
use super::{Compare, Editor, settings};
use crate::diag::Result;
use crate::document::Session;
use crate::{files, formats};

impl Editor {
    /// Opens the browser where it was last, or else beside the open files.
    pub(super) fn browse(&mut self, errand: Errand) {
        let beside = || {
            let file = self.first_file().map(|path| files::on_disk(path)).unwrap_or_default();
            if file.is_file() && formats::is_named_as_container(&file) { file } else { files::folder_of(&file).into() }
        };
        let folder = self.browsed.clone().unwrap_or_else(beside);
        self.browse_in(errand, &folder);
    }

    pub fn browse_in(&mut self, errand: Errand, folder: &Path) {
        let mounts = &self.session.document().mounts;
        let browser = Browser::new(errand, mounts, folder, &self.settings.games, &self.recent.paths);
        (self.dialog, self.start) = (Some(Dialog::Browser(browser.into())), None);
    }

    pub(super) fn show_browser(&mut self, context: &Context, mut browser: Box<Browser>) {
        let answer = browser.show(context, &mut self.thumbnails, self.patience);
        self.browsed = Some(browser.folder().into());
        if let Some(game) = browser.game().filter(|game| self.settings.games.first().is_none_or(|it| it != game)) {
            settings::remember(&mut self.settings.games, game);
        }
        match (answer, browser.errand.clone()) {
            (None, _) => self.dialog = Some(Dialog::Browser(browser)),
            (Some(Answer::Cancelled), _) => {}
            (Some(Answer::AsTrack(path)), _) => self.perform(context, Action::OpenAsTrack(path)),
            (Some(Answer::Chosen(path)), Errand::Open) => self.perform(context, Action::Open(vec![path])),
            (Some(Answer::Chosen(path)), Errand::Against) => {
                let message = format!("comparing against {}", path.display());
                let compare = move |session: &mut Session| session.compare_against(Some(path));
                self.work(("Opening the other file", false), compare, |editor, outcome| {
                    if editor.accepts(browser, outcome.map(|()| message)) {
                        editor.original = false;
                        editor.compare = if editor.compare == Compare::Off { Compare::Wipe } else { editor.compare };
                    }
                });
            }
            (Some(Answer::Chosen(path)), Errand::Texture(slot)) => {
                self.replace_texture(slot, path, |editor, outcome| _ = editor.accepts(browser, outcome))
            }
            (Some(Answer::Chosen(path)), Errand::Reference) => {
                let shown = self.show_reference_picture(&path);
                self.accepts(browser, shown.map(|()| "a colour's eyedropper picks from the reference picture".into()));
            }
            (Some(Answer::Chosen(folder)), Errand::Locate) => {
                settings::remember(&mut self.settings.folders, &folder);
                self.try_again();
            }
            (Some(Answer::Chosen(folder)), Errand::LocateEngine) => {
                let outcome = formats::remember_engine(&self.session.files(), &folder);
                if self.accepts(browser, outcome.map(|()| format!("{} is remembered", formats::ENGINE_NAME))) {
                    self.try_again();
                }
            }
        }
    }

    /// Says the message, or goes back to `browser` with the error.
    fn accepts(&mut self, mut browser: Box<Browser>, outcome: Result<String>) -> bool {
        match &outcome {
            Ok(message) => self.say(message),
            Err(error) => {
                browser.note = error.to_string();
                self.dialog = Some(Dialog::Browser(browser));
            }
        }
        outcome.is_ok()
    }

    /// Opens what failed, or else reads the open files again, with all that has been located.
    pub(super) fn try_again(&mut self) {
        if let Some(failure) = self.failure.take() {
            return self.open_with(failure.paths, Session::open_files);
        }
        let (folders, missing) = (self.settings.folders.clone(), self.session.count_missing());
        let search = move |session: &mut Session| {
            session.reload();
            session.search_again(&folders);
        };
        self.work(("Looking for the missing files", false), search, move |editor, ()| {
            let left = editor.session.count_missing();
            editor.place_camera();
            editor.say(match left {
                0 => "found all that was missing".into(),
                _ => format!("found {} of the {missing} missing files", missing.saturating_sub(left)),
            });
        });
    }

    /// The file that the window is named after.
    pub(super) fn first_file(&self) -> Option<&PathBuf> {
        let document = self.session.document();
        if self.session.is_placeholder {
            return self.session.flags().scene.files.first();
        }
        let scene = &document.setup.scene;
        let environment = document.environment_path.as_ref();
        document.scene_path.as_ref().or(environment).or(scene.files.first()).or(scene.track.model.as_ref())
    }
}
