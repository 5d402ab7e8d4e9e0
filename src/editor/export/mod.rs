//! Exports. They run on threads and devices of their own, from the flags that "copy as command" gives, so the
//! window stays usable and their result is that command's.

mod dialog;
mod order;

use std::path::{Path, PathBuf};
use std::time::Duration;

use egui::{Context, Ui};

use self::dialog::Answer;
pub use self::dialog::ExportDialog;
pub use self::order::{Order, Product};
use super::browser::Sort;
use super::dialogs::Dialog;
use super::job::{Job, Meter, POLL};
use super::{Compare, Editor, widgets};
use crate::capture::{self, Origin, Output, Progress};
use crate::diag::{Report, Result};
use crate::document::Document;
use crate::files::{self, Files};
use crate::formats::Content;
use crate::options::{Setup, Sweep};
use crate::render::{Gpu, Renderer};

/// A file that is being written.
pub struct Task {
    name: String,
    /// What the job advances by in all.
    total: f64,
    /// It gives what to tell the user.
    job: Job<Vec<String>>,
    /// The dialog to go back to, if it fails before it has made anything.
    dialog: Option<Box<ExportDialog>>,
}

/// Waits for it to stop, so that it leaves no half-written file.
impl Drop for Task {
    fn drop(&mut self) {
        self.job.stop();
        self.job.finish(Duration::from_secs(10));
    }
}

fn export(files: &Files, flags: Setup, path: &Path, meter: &Meter) -> Result<Vec<String>> {
    let (opened, log) = files.logging(|files| Document::open(files, flags.clone(), &mut Report::default()));
    let (document, mut report) = (opened?, Report::default());
    let output = Output::plan(&document, path, None)?;
    let gpu = Gpu::open(document.setup.capture.adapter.as_deref())?;
    let record = output.prepare(files, flags, &Origin::new(&gpu, &log), 0..output.count())?;
    output.write(files, &mut Renderer::new(&gpu), meter, (&record, 0..output.count()), &mut report)?;
    meter.go_on()?;
    output.remove_later_frames(files, &mut report);
    let wrote = format!("wrote {}", files::identity(path).display());
    Ok(report.warnings.iter().map(ToString::to_string).chain([wrote]).collect())
}

impl Editor {
    fn usual_order(&self) -> Order {
        let document = self.session.document();
        Order {
            product: Product::Still,
            size: document.size(),
            is_transparent: document.setup.scene.transparent,
            seconds: Product::Still.usual_seconds(document),
            fps: document.setup.capture.fps.unwrap_or(30.0),
            steps: 9,
            sweep: Sweep { name: String::new(), ends: Default::default(), place: None },
            output: String::new(),
        }
    }

    pub(super) fn ask_export(&mut self) {
        let mut order = self.order.clone().unwrap_or_else(|| self.usual_order());
        if self.compare != Compare::Off && !self.original {
            order.product = Product::BeforeAndAfter;
        }
        let document = self.session.document();
        let shown = document.setup.scene.files.iter().rfind(|path| Some(*path) != document.environment_path.as_ref());
        let file = document.scene_path.as_ref().or(shown).or(self.first_file());
        // Every track's file has the same name.
        let file = file.map(|path| if Sort::of(path) == Sort::Track { files::folder_of(path) } else { path });
        let stem = file.and_then(|path| path.file_stem()).map_or("slicelight".into(), |it| it.display().to_string());
        let place = (&*self.usual_folder(None), stem);
        let dialog = ExportDialog::new(order, document, self.session.changed_values().keys().next(), place);
        self.dialog = Some(Dialog::Export(dialog.into()));
    }

    fn flags_for(&self, order: &Order) -> Setup {
        // What is saved includes the scene file's values, so that file must stay one.
        let own = &self.session.document().setup.capture;
        let has_sequence = own.sweep.is_some() || own.orbit || own.sheet || own.frames.is_some();
        let loses_alpha = self.session.document().setup.scene.transparent && !order.is_transparent;
        let mut shown = self.capture_flags(has_sequence || loses_alpha);
        shown.capture.frames = None;
        order.flags(shown, self.session.against().map(|(path, _)| path))
    }

    pub(super) fn show_export(&mut self, context: &Context, mut dialog: Box<ExportDialog>) {
        let Some(answer) = dialog.show(context, self.session.document(), self.viewport.size) else {
            self.dialog = Some(Dialog::Export(dialog));
            return;
        };
        let order = self.order.insert(dialog.order.clone()).clone();
        match answer {
            Answer::Export(path) => self.start_export(&order, path, Some(dialog)),
            Answer::Copy(path) => self.copy_command(context, &self.flags_for(&order), &path),
            Answer::Cancelled => {}
        }
    }

    fn start_export(&mut self, order: &Order, path: PathBuf, dialog: Option<Box<ExportDialog>>) {
        let (files, flags, name) = (self.session.files(), self.flags_for(order), files::short_name(&path));
        let total = order.frames().unwrap_or(1 + u32::from(order.product == Product::BeforeAndAfter)).into();
        self.start_task(name, total, move |meter| export(&files, flags, &path, meter));
        self.tasks.last_mut().into_iter().zip(dialog).for_each(|(task, dialog)| task.dialog = Some(dialog));
    }

    /// Runs `work` with a bar in the status bar, which is full when it has advanced by `total`. It returns messages.
    pub(super) fn start_task(
        &mut self,
        name: String,
        total: f64,
        work: impl FnOnce(&Meter) -> Result<Vec<String>> + Send + 'static,
    ) {
        self.tasks.push(Task { name, total, job: Job::start(work), dialog: None });
    }

    /// Writes the first free `slicelight-NNNN.png` in the current folder. A comparison gives both its sides.
    pub(super) fn capture(&mut self) -> Result<()> {
        let mut names = (1..).map(|number| PathBuf::from(format!("slicelight-{number:04}.png")));
        let is_taken = |path: &PathBuf| self.tasks.iter().any(|task| task.name == files::short_name(path));
        let path = names.find(|path| path.symlink_metadata().is_err() && !is_taken(path)).unwrap_or_default();
        if self.compare != Compare::Off && !self.original {
            let order = Order { product: Product::BeforeAndAfter, size: self.capture_size(), ..self.usual_order() };
            self.start_export(&order, path, None);
            return Ok(());
        }
        let view = self.view_at(self.capture_size());
        let Some(pictures) = self.pictures.as_mut().filter(|_| !self.session.is_placeholder) else {
            self.say("there is no picture to capture");
            return Ok(());
        };
        pictures.invalidate();
        let picture = capture::still(&mut pictures.renderer, &self.session.document().scene(), &view)?;
        let gpu = pictures.renderer.gpu().clone();
        self.session.files().stage(&path, Content::PNG, &self.record(&gpu, &path)?.encode(&picture)?)?.commit()?;
        let side =
            if self.compare == Compare::Off { "" } else { "; it shows the translation alone, and `verify` shows both" };
        self.say(format!("wrote {}{side}", files::identity(&path).display()));
        Ok(())
    }

    pub(super) fn follow_tasks(&mut self, context: &Context) {
        if !self.tasks.is_empty() {
            context.request_repaint_after(2 * POLL);
        }
        // Only an editor with no window waits for them.
        let patience = if self.patience == Duration::MAX { self.patience } else { Duration::ZERO };
        for mut task in std::mem::take(&mut self.tasks) {
            match task.job.finish(patience) {
                None => self.tasks.push(task),
                Some(Ok(notes)) => notes.into_iter().for_each(|note| self.say(note)),
                Some(Err(_)) if task.job.is_stopped() => self.say(format!("cancelled {}", task.name)),
                Some(Err(error)) => {
                    if let Some(mut dialog) =
                        task.dialog.take().filter(|_| self.dialog.is_none() && task.job.done() == 0.0)
                    {
                        dialog.note = error.to_string();
                        self.dialog = Some(Dialog::Export(dialog));
                    }
                    self.report(Err(error));
                }
            }
        }
    }

    /// A bar for each task, in a layout that runs from the right.
    pub(super) fn task_bars(&self, ui: &mut Ui) {
        for task in &self.tasks {
            if widgets::named(ui.small_button("Cancel"), egui::Role::Button, format!("cancel {}", task.name)).clicked()
            {
                task.job.stop();
            }
            let share = (task.job.done() / task.total).min(1.0) as f32;
            let bar = egui::ProgressBar::new(share).desired_width(130.0).desired_height(14.0).corner_radius(2);
            ui.add(bar.text(format!("{:.0}%", 100.0 * share))).on_hover_text(&task.name);
            ui.label(Path::new(&task.name).file_name().unwrap_or_default().display().to_string());
            ui.separator();
        }
    }
}
