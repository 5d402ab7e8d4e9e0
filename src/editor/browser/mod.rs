//! The file browser, for folders, disc images and archives alike.

mod entry;
mod listing;

use std::path::{Path, PathBuf};
use std::time::Duration;

use egui::{Align, Context, Key, Layout, Modifiers, Rect, RichText, Ui, vec2};

pub use self::entry::Sort;
use self::listing::{Filter, Listing};
use super::job::POLL;
use super::thumbnails::{self, Card, Thumbnails};
use super::{lists, widgets};
use crate::diag::{Diagnostic, Result};
use crate::files::{self, Files, Mounts};
use crate::formats;

const CARD_WIDTH: f32 = 136.0;
const PLACES_WIDTH: f32 = 140.0;
const SORTS: [(Option<Sort>, &str); 7] = [
    (None, "This folder"),
    (Some(Sort::Track), "Tracks"),
    (Some(Sort::Model), "Models"),
    (Some(Sort::Material), "Materials"),
    (Some(Sort::Environment), "Environments"),
    (Some(Sort::Image), "Images"),
    (Some(Sort::Scene), "Scenes"),
];

/// What a file or a folder is chosen for.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Errand {
    Open,
    Against,
    /// An image for the texture slot of that name.
    Texture(String),
    /// A picture to match.
    Reference,
    /// A folder, an archive or a game that holds missing files.
    Locate,
    LocateEngine,
}

impl Errand {
    fn title(&self) -> String {
        match self {
            Self::Open => "Open".into(),
            Self::Against => "Compare against a file".into(),
            Self::Texture(slot) => format!("Choose an image for {slot}"),
            Self::Reference => "Choose a reference picture".into(),
            Self::Locate => "Go to the folder, game or archive that holds the missing files".into(),
            Self::LocateEngine => format!("Go to the folder of {}", formats::ENGINE_NAME),
        }
    }

    fn wants_folder(&self) -> bool {
        matches!(self, Self::Locate | Self::LocateEngine)
    }
}

pub enum Answer {
    Chosen(PathBuf),
    AsTrack(PathBuf),
    Cancelled,
}

pub struct Browser {
    pub errand: Errand,
    /// Why the last choice failed.
    pub note: String,
    listing: Listing,
    mounts: Mounts,
    /// Folders to go to at once, in groups with their headings.
    places: Vec<(&'static str, Vec<PathBuf>)>,
    /// Words to search for, or a path.
    text: String,
    sort: Option<Sort>,
    shows_others: bool,
    selected: Option<usize>,
    takes_focus: bool,
    scrolls_to_selected: bool,
    columns: usize,
    /// How long the next frame may wait for a folder that has just been entered.
    is_new: bool,
}

/// A path as a user typed or pasted it.
pub fn typed_path(text: &str) -> PathBuf {
    // File managers copy paths with quotes around them.
    let typed = text.trim().trim_matches('"');
    let in_home = typed.strip_prefix("~/").or((typed == "~").then_some(""));
    in_home.zip(dirs::home_dir()).map_or_else(|| typed.into(), |(rest, home)| home.join(rest))
}

fn name_of(folder: &Path) -> String {
    folder.file_name().unwrap_or(folder.as_os_str()).display().to_string()
}

impl Browser {
    pub fn new(errand: Errand, mounts: &Mounts, folder: &Path, games: &[PathBuf], recent: &[PathBuf]) -> Self {
        let drives = ('A'..='Z').filter(|_| cfg!(windows)).map(|letter| PathBuf::from(format!("{letter}:\\")));
        let usual = [std::env::current_dir().ok(), dirs::home_dir(), dirs::desktop_dir(), dirs::download_dir()];
        let usual: indexmap::IndexSet<_> = usual.into_iter().flatten().chain(drives).filter(|it| it.is_dir()).collect();
        let recent = recent.iter().map(|path| files::folder_of(&files::on_disk(path)).to_owned());
        let recent: indexmap::IndexSet<_> = recent.filter(|it| !usual.contains(it) && it.is_dir()).collect();
        let games = games.iter().filter(|game| game.exists()).cloned().collect();
        Self {
            errand,
            note: String::new(),
            listing: Listing::new(mounts, &files::identity(folder)),
            mounts: mounts.clone(),
            places: vec![
                ("Places", usual.into_iter().collect()),
                ("Games", games),
                ("Recent", recent.into_iter().collect()),
            ],
            text: String::new(),
            sort: None,
            shows_others: false,
            selected: None,
            takes_focus: true,
            scrolls_to_selected: false,
            columns: 1,
            is_new: true,
        }
    }

    /// The folder on show, if it is a game's.
    pub fn game(&self) -> Option<&Path> {
        self.listing.is_game.then_some(&self.listing.folder)
    }

    pub fn folder(&self) -> &Path {
        &self.listing.folder
    }

    fn go_to(&mut self, folder: &Path) {
        self.listing = Listing::new(&self.mounts, &files::identity(folder));
        (self.text, self.note, self.sort, self.selected) = Default::default();
        (self.takes_focus, self.is_new, self.scrolls_to_selected) = (true, true, true);
    }

    fn filter(&self) -> Filter {
        let is_path = typed_path(&self.text).has_root();
        let text = if is_path { String::new() } else { self.text.to_lowercase().replace('\\', "/") };
        let words: Vec<_> = text.split_whitespace().map(str::to_owned).collect();
        let usual = match self.errand {
            Errand::Texture(_) | Errand::Reference => Some(Sort::Image),
            Errand::Locate | Errand::LocateEngine => Some(Sort::Folder),
            Errand::Open | Errand::Against => None,
        };
        Filter {
            is_deep: !words.is_empty() || self.sort.is_some(),
            words,
            sort: self.sort.or(usual).filter(|_| self.sort.is_some() || !self.shows_others),
            shows_others: self.shows_others,
        }
    }

    /// Goes into a place, or chooses a file.
    fn enter(&mut self, path: PathBuf, sort: Sort) -> Option<Answer> {
        if sort.is_place() || sort == Sort::Track && !matches!(self.errand, Errand::Open | Errand::Against) {
            self.go_to(&path);
            return None;
        }
        Some(Answer::Chosen(path))
    }

    /// What the typed text names, if it is a path.
    fn typed(&self) -> Result<Option<(PathBuf, Sort)>> {
        let (files, typed) = (Files::new(&self.mounts), typed_path(&self.text));
        let paths = [self.listing.folder.join(&typed), typed.clone()].map(|path| files.as_stored(&path));
        let Some(path) = paths.into_iter().find(|path| !self.text.trim().is_empty() && files.exists(path)) else {
            return if typed.has_root() { files.read(&typed).map(|_| None) } else { Ok(None) };
        };
        let sort = match files.is_folder(&path) {
            true if formats::track_in(&files, &path).is_some() => Sort::Track,
            true => Sort::Folder,
            false if files.container(&path)?.is_some() => Sort::Container,
            false => Sort::Other,
        };
        Ok(Some((path, sort)))
    }

    /// The selected entry, or else what is typed, or else the first match. A folder errand takes the folder on show.
    fn confirm(&mut self) -> Option<Answer> {
        let entry = |index| self.listing.get(index).map(|entry| (entry.path.clone(), entry.sort));
        let first = entry(0).filter(|_| !self.filter().words.is_empty());
        let meant = match self.selected.and_then(entry) {
            Some(selected) => Some(selected),
            None => self.typed().map_err(|error: Diagnostic| self.note = error.to_string()).ok()?.or(first),
        };
        match meant {
            _ if self.errand.wants_folder() => {
                Some(Answer::Chosen(meant.map_or_else(|| self.folder().into(), |it| it.0)))
            }
            Some((path, sort)) => self.enter(path, sort),
            None => None,
        }
    }

    fn read_keys(&mut self, context: &Context) {
        let take = |modifiers, key| context.input_mut(|input| input.consume_key(modifiers, key));
        let goes_up =
            take(Modifiers::ALT, Key::ArrowUp) || self.text.is_empty() && take(Modifiers::NONE, Key::Backspace);
        if let Some(parent) = self.folder().parent().filter(|_| goes_up).map(Path::to_owned) {
            self.go_to(&parent);
        }
        let row = self.columns as isize;
        for (key, step) in [(Key::ArrowDown, row), (Key::ArrowUp, -row), (Key::ArrowRight, 1), (Key::ArrowLeft, -1)] {
            let is_for_list = self.selected.is_some() || self.text.is_empty() || key == Key::ArrowDown;
            if is_for_list && self.listing.count() > 0 && take(Modifiers::NONE, key) {
                let next = self.selected.map_or(0, |index| index.saturating_add_signed(step));
                (self.selected, self.scrolls_to_selected) = (Some(next.min(self.listing.count() - 1)), true);
            }
        }
    }

    pub fn show(&mut self, context: &Context, thumbnails: &mut Thumbnails, patience: Duration) -> Option<Answer> {
        let (is_confirmed, is_cancelled) = (widgets::is_confirmed(context), widgets::is_cancelled(context));
        self.read_keys(context);
        let is_new = std::mem::take(&mut self.is_new);
        self.listing.update(self.filter(), if is_new { patience } else { Duration::ZERO });
        let room = context.content_rect().size();
        let answer = widgets::modal(context, "browser", (0.7 * room.x).max(1000.0), |ui| {
            let bottom = ui.cursor().top() + (room.y - 56.0).min((0.75 * room.y).max(680.0));
            self.header(ui);
            let height = (bottom - ui.cursor().top() - widgets::BUTTON.y - 6.0).max(60.0);
            let body = ui.allocate_ui_with_layout(
                vec2(ui.available_width(), height),
                Layout::left_to_right(Align::Min),
                |ui| {
                    ui.set_min_height(height);
                    ui.allocate_ui_with_layout(
                        vec2(PLACES_WIDTH, height),
                        Layout::top_down_justified(Align::Min),
                        |ui| {
                            ui.set_width(PLACES_WIDTH);
                            egui::ScrollArea::vertical().id_salt("places").show(ui, |ui| self.places(ui));
                        },
                    );
                    ui.vertical(|ui| self.cards(ui, thumbnails)).inner
                },
            );
            self.footer(ui).or(body.inner)
        });
        if self.is_new {
            context.request_repaint();
        } else if self.listing.is_reading() {
            context.request_repaint_after(POLL);
        }
        answer
            .or(is_cancelled.then_some(Answer::Cancelled))
            .or_else(|| if is_confirmed { self.confirm() } else { None })
    }

    fn header(&mut self, ui: &mut Ui) {
        let folder = self.listing.folder.clone();
        ui.horizontal(|ui| {
            ui.label(RichText::new(self.errand.title()).size(16.0).strong());
        });
        ui.horizontal(|ui| {
            if let Some(parent) = folder.parent()
                && ui.button("Up").on_hover_text("Backspace").clicked()
            {
                self.go_to(parent);
            }
            // As many of the last folders as fit.
            let mut room = ui.available_width();
            let fits = |above: &&Path| {
                room -= 7.0 * name_of(above).chars().count().min(40) as f32 + 22.0;
                room > 0.0
            };
            ui.spacing_mut().item_spacing.x = 2.0;
            for above in Vec::from_iter(folder.ancestors().take_while(fits)).into_iter().rev() {
                let text = RichText::new(name_of(above));
                let crumb = egui::Button::new(if above == folder { text.strong() } else { text });
                if ui.add(crumb.frame_when_inactive(false).truncate()).clicked() {
                    self.go_to(above);
                }
                if above != folder {
                    ui.weak("›");
                }
            }
        });
        let hint = "Search this folder and all below it, or type a path";
        let field = widgets::text_field(ui, "name", &mut self.text, hint, &mut self.takes_focus);
        if field.changed() {
            (self.selected, self.scrolls_to_selected, self.is_new) = (None, true, true);
            self.note.clear();
        }
        if ui.memory(|memory| memory.focused().is_none()) && !ui.input(|input| input.pointer.any_down()) {
            field.request_focus();
        }
        if !self.note.is_empty() {
            ui.colored_label(ui.visuals().error_fg_color, &self.note);
        }
    }

    fn places(&mut self, ui: &mut Ui) {
        ui.spacing_mut().item_spacing.y = 2.0;
        let mut picked = None;
        for (title, folders) in self.places.iter().filter(|(_, folders)| !folders.is_empty()) {
            widgets::heading(ui, title, |_| ());
            for folder in folders {
                let button = egui::Button::selectable(*folder == self.listing.folder, name_of(folder)).truncate();
                if ui.add(button).on_hover_text(folder.display().to_string()).clicked() {
                    picked = Some(folder.clone());
                }
            }
        }
        picked.into_iter().for_each(|folder| self.go_to(&folder));
    }

    fn cards(&mut self, ui: &mut Ui, thumbnails: &mut Thumbnails) -> Option<Answer> {
        if matches!(self.errand, Errand::Open | Errand::Against)
            && let Some(sort) = widgets::segments(ui, self.sort, &SORTS)
        {
            (self.sort, self.selected, self.scrolls_to_selected, self.is_new) = (sort, None, true, true);
        }
        if let Some(problem) = &self.listing.problem {
            ui.colored_label(ui.visuals().error_fg_color, problem.to_string());
        } else if self.listing.count() == 0 && !self.listing.is_reading() {
            ui.add_space(12.0);
            ui.weak(match self.errand.wants_folder() {
                _ if self.filter().is_deep => "Nothing in this folder or below it matches.",
                true => "There are no folders in this one.",
                false => "Nothing here can be opened.",
            });
        }
        let (mut entered, scrolls) = (None, std::mem::take(&mut self.scrolls_to_selected));
        egui::ScrollArea::vertical().id_salt("cards").auto_shrink(false).animated(false).show(ui, |ui| {
            self.columns = ((ui.available_width() / CARD_WIDTH) as usize).max(1);
            let (size, corner) = (thumbnails::card_size(ui.available_width() / self.columns as f32), ui.cursor().min);
            let columns = self.columns;
            let place = |index: usize| {
                Rect::from_min_size(corner + size * vec2((index % columns) as f32, (index / columns) as f32), size)
            };
            let rows = lists::rows_in_view(ui, self.listing.count().div_ceil(columns), size.y);
            if scrolls {
                ui.scroll_to_rect(place(self.selected.unwrap_or(0)), None);
            }
            for (index, entry) in
                (rows.start * columns..rows.end * columns).filter_map(|it| Some((it, self.listing.get(it)?)))
            {
                let card = Card {
                    title: &entry.title,
                    caption: if entry.within.is_empty() { entry.sort.name() } else { &entry.within },
                    icon: entry.sort.icon(),
                    pictured: Some(&*entry.path).filter(|_| !entry.sort.is_place() && entry.sort != Sort::Other),
                    is_selected: self.selected == Some(index),
                };
                let response = ui.push_id(index, |ui| thumbnails.card(ui, place(index), &card)).inner;
                if response.clicked() {
                    // A second click opens it, however slow the frame between them.
                    entered = card.is_selected.then(|| (entry.path.clone(), entry.sort));
                    self.selected = Some(index);
                }
            }
        });
        entered.and_then(|(path, sort)| self.enter(path, sort))
    }

    fn footer(&mut self, ui: &mut Ui) -> Option<Answer> {
        let selected = self.selected.and_then(|index| self.listing.get(index)).map(|it| (it.path.clone(), it.sort));
        let second = match selected.as_ref().map(|it| it.1) {
            Some(Sort::Model) if self.errand == Errand::Open => Some("Open as the track"),
            Some(Sort::Track) => Some("Look inside"),
            _ => None,
        };
        let first = match self.errand {
            Errand::Open => "Open",
            Errand::Locate | Errand::LocateEngine => "Use this folder",
            Errand::Against | Errand::Texture(_) | Errand::Reference => "Choose",
        };
        let names = Vec::from_iter([first].into_iter().chain(second).chain(["Cancel"]));
        let row = ui.horizontal(|ui| {
            ui.set_min_height(widgets::BUTTON.y);
            let from_system = ui.button("System dialog…").clicked().then(|| self.ask_system()).flatten();
            ui.checkbox(&mut self.shows_others, "All files");
            let count = self.listing.count();
            ui.weak(match self.listing.is_reading() {
                true => format!("{count} so far…"),
                false if self.listing.is_cut_short() => format!("{count} of the first {}", entry::MAX_ENTRIES),
                false => format!("{count} found"),
            });
            (from_system, widgets::buttons(ui, &names))
        });
        match (row.inner, selected) {
            ((Some(path), _), _) => {
                (self.text, self.selected) = (path.display().to_string(), None);
                self.confirm()
            }
            ((_, Some(0)), _) => self.confirm(),
            ((_, Some(1)), Some((path, Sort::Model))) if second.is_some() => Some(Answer::AsTrack(path)),
            ((_, Some(1)), Some((path, _))) if second.is_some() => {
                self.go_to(if path.file_name().is_some() && Sort::of(&path) == Sort::Track {
                    files::folder_of(&path)
                } else {
                    &path
                });
                None
            }
            ((_, clicked), _) => clicked.map(|_| Answer::Cancelled),
        }
    }

    fn ask_system(&mut self) -> Option<PathBuf> {
        let folder = files::on_disk(self.folder());
        let folder = if folder.is_dir() { &folder } else { files::folder_of(&folder) };
        let dialog = rfd::FileDialog::new().set_title(self.errand.title()).set_directory(folder);
        let chosen = if self.errand.wants_folder() { dialog.pick_folder() } else { dialog.pick_file() };
        if chosen.is_none() && cfg!(target_os = "linux") {
            self.note = NO_SYSTEM_DIALOG.into();
        }
        chosen
    }
}

/// What to say when the system's own dialog gives nothing, since not every desktop has one.
pub const NO_SYSTEM_DIALOG: &str = "Nothing was chosen. The system's dialog needs xdg-desktop-portal or zenity.";
