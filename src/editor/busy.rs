//! Changes of the session that read or write files. They are made to a copy on another thread, while the window waits
//! without freezing.

use std::path::PathBuf;
use std::time::Duration;

use egui::{Context, Key};

use super::job::{Job, POLL};
use super::{Editor, input, widgets};
use crate::diag::Result;
use crate::document::Session;
use crate::files::short_name;
use crate::options::{SceneOptions, Setup};

type Finish = Box<dyn FnOnce(&mut Editor) + Send>;

pub struct Busy {
    title: String,
    /// Work that writes is never abandoned.
    writes: bool,
    job: Job<Finish>,
}

impl Busy {
    pub fn writes(&self) -> bool {
        self.writes
    }
}

/// A file that did not open.
pub struct Failure {
    pub error: crate::diag::Diagnostic,
    pub paths: Vec<PathBuf>,
}

impl Editor {
    /// Runs `work` on the session, and `then` with what it returns. Nothing else changes the session meanwhile.
    pub(super) fn work<T: Send + 'static>(
        &mut self,
        (title, writes): (&str, bool),
        work: impl FnOnce(&mut Session) -> T + Send + 'static,
        then: impl FnOnce(&mut Self, T) + Send + 'static,
    ) {
        let mut session = self.session.clone();
        let job = Job::start(move |_| {
            let outcome = work(&mut session);
            Ok(Box::new(move |editor: &mut Self| {
                editor.session.give_way_to(session);
                then(editor, outcome);
            }) as Finish)
        });
        self.busy = Some(Busy { title: title.into(), writes, job });
        self.follow_work(self.patience);
    }

    pub(super) fn follow_work(&mut self, patience: Duration) {
        if let Some(outcome) = self.busy.as_ref().and_then(|busy| busy.job.finish(patience)) {
            self.busy = None;
            if let Some(finish) = self.attempt(outcome) {
                finish(self);
            }
        }
    }

    /// Changes what is on stage, and frames it again unless the user has moved the camera.
    pub(super) fn restage(&mut self, work: impl FnOnce(&mut Session) -> Result<()> + Send + 'static) {
        let look = |editor: &Self| {
            let SceneOptions { hide, shape, animation, track, fov, .. } = editor.session.document().setup.scene.clone();
            ((hide, shape, animation, track), fov)
        };
        let (staged, fov) = look(self);
        self.work(("Updating the scene", false), work, move |editor, outcome| {
            editor.attempt(outcome);
            editor.place_camera();
            let (now, new_fov) = look(editor);
            match new_fov {
                Some(new_fov) if Some(new_fov) != fov => editor.set_fov(new_fov),
                None if fov.is_some() => editor.reset_camera(),
                _ if now != staged && !editor.navigation.moved => editor.reset_camera(),
                _ => {}
            }
        });
    }

    pub(super) fn change(&mut self, change: impl FnOnce(&mut Setup) + Send + 'static) {
        self.restage(|session| session.change(None, change));
    }

    /// Opens `paths` through `open`, and looks in the folders that the user has located for whatever is missing.
    pub(super) fn open_with(
        &mut self,
        paths: Vec<PathBuf>,
        open: impl Fn(&mut Session, &[PathBuf]) -> Result<()> + Send + 'static,
    ) {
        let names = Vec::from_iter(paths.iter().map(|path| short_name(path))).join(", ");
        let (folders, understudy) = (self.settings.folders.clone(), self.pictures.as_ref().map(|it| it.understudy()));
        let work = move |session: &mut Session| {
            let opened = session.searching(&folders, |session| open(session, &paths));
            let ready = understudy.filter(|_| opened.is_ok()).map(|it| it.rehearse(session.document()));
            (opened, ready, paths)
        };
        self.work((&format!("Opening {names}"), false), work, |editor, (opened, ready, paths)| {
            editor.failure = opened.clone().err().map(|error| Failure { error, paths: paths.clone() });
            if editor.attempt(opened).is_some() {
                editor.pictures.iter_mut().zip(ready).for_each(|(pictures, ready)| pictures.take_over(ready));
                editor.say(format!(
                    "opened {}",
                    Vec::from_iter(paths.iter().map(|it| it.display().to_string())).join(", ")
                ));
                editor.recent.add(&paths);
                editor.place_camera();
            }
        });
    }

    pub(super) fn show_busy(&mut self, context: &Context) {
        input::hold_keys(context, self.busy.is_some());
        let Some(Busy { title, writes, .. }) = &self.busy else { return };
        context.request_repaint_after(POLL);
        let is_cancelled = widgets::modal(context, "busy", 360.0, |ui| {
            ui.add(egui::Label::new(format!("{title}…")).wrap());
            widgets::activity(ui);
            !writes && (widgets::buttons(ui, &["Cancel"]).is_some() || ui.input(|input| input.key_pressed(Key::Escape)))
        });
        if is_cancelled {
            self.busy = None;
            self.say("cancelled");
            context.request_repaint();
        }
    }
}
