//! What the library panel is looking at: the built-in patterns, or the files of a folder.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use super::files::{self, PATTERN_ENDINGS};
use super::host;
use super::jobs::{JobKind, Jobs};
use super::thumbnail::Thumbnail;
use crate::base::platform;
use crate::base::{Logged, Wake};
use crate::documents::format::ReadOptions;

/// The listing of a folder stops after this many files of any kind, in case it is a whole disk.
const MAX_FILES: usize = 200_000;

/// A larger file, or one whose cells take more memory, gets no thumbnail.
const LARGEST_FILE: u64 = 2 << 20;
const LARGEST_PATTERN: u64 = 64 << 20;

enum Outcome {
    Listed(Vec<PathBuf>),
    Drawn(PathBuf, Option<Thumbnail>),
}

/// A line of the listing. Its path is from the shelf's root.
pub(super) enum Entry {
    Folder(PathBuf),
    File(PathBuf),
}

pub(super) struct Shelf {
    pub search: String,
    pub wants_focus: bool,
    /// Those that a Golly has on this machine.
    pub golly_folders: Vec<PathBuf>,
    /// `None` for the built-in patterns.
    root: Option<PathBuf>,
    /// The folder in view, from the root.
    pub folder: PathBuf,
    files: Option<Vec<PathBuf>>,
    /// The listing, and the folder and the search that it is for.
    entries: Option<(PathBuf, String, Vec<Entry>)>,
    thumbnails: HashMap<PathBuf, Option<Thumbnail>>,
    jobs: Jobs<Outcome>,
}

/// Whether `text` has every word of a search.
pub(super) fn matches(search: &str, text: &str) -> bool {
    let text = text.to_lowercase();
    search.to_lowercase().split_whitespace().all(|word| text.contains(word))
}

impl Shelf {
    pub fn new(wake: Wake) -> Self {
        Self {
            search: String::new(),
            wants_focus: false,
            golly_folders: platform::pattern_folders(),
            root: None,
            folder: PathBuf::new(),
            files: None,
            entries: None,
            thumbnails: HashMap::new(),
            jobs: Jobs::new(wake),
        }
    }

    pub fn root(&self) -> Option<&Path> {
        self.root.as_deref()
    }

    /// A folder is listed afresh each time that it is chosen.
    pub fn choose(&mut self, root: Option<PathBuf>) {
        self.jobs.cancel(&[JobKind::Browsing]);
        (self.root, self.folder, self.files, self.entries) = (root.clone(), PathBuf::new(), None, None);
        self.thumbnails.clear();
        let Some(root) = root else { return };
        self.jobs.start(JobKind::Browsing, async move |watch| {
            let is_pattern = |path: &PathBuf| {
                let ending = path.extension().unwrap_or_default();
                PATTERN_ENDINGS.iter().chain(&["zip"]).any(|known| ending.eq_ignore_ascii_case(known))
            };
            let files =
                host::files_in(&root).take(MAX_FILES).take_while(|_| !watch.token().is_cancelled()).filter(is_pattern);
            Ok(Outcome::Listed(files.filter_map(|path| Some(path.strip_prefix(&root).ok()?.into())).collect()))
        });
    }

    pub fn catch_up(&mut self) {
        for outcome in self.jobs.take_outcomes().into_iter().flatten() {
            match outcome {
                Outcome::Listed(files) => self.files = Some(files),
                Outcome::Drawn(path, thumbnail) => _ = self.thumbnails.insert(path, thumbnail),
            }
        }
    }

    /// Brings the listing up to date: the folders and files in view, or all the files below that match the search.
    pub fn list(&mut self) {
        self.entries.take_if(|(folder, search, _)| (&*folder, &*search) != (&self.folder, &self.search));
        let Some(files) = self.files.as_ref().filter(|_| self.entries.is_none()) else { return };
        let (mut folders, mut found) = (Vec::new(), Vec::new());
        for (path, rest) in files.iter().filter_map(|path| Some((path, path.strip_prefix(&self.folder).ok()?))) {
            match rest.iter().next().filter(|_| self.search.trim().is_empty() && rest.iter().count() > 1) {
                Some(first) => folders.push(self.folder.join(first)),
                None if matches(&self.search, &rest.to_string_lossy()) => found.push(Entry::File(path.clone())),
                None => {}
            }
        }
        folders.dedup();
        let entries = folders.into_iter().map(Entry::Folder).chain(found).collect();
        self.entries = Some((self.folder.clone(), self.search.clone(), entries));
    }

    /// `None` until the folder has been read.
    pub fn entries(&self) -> Option<&[Entry]> {
        self.entries.as_ref().map(|(.., entries)| &entries[..])
    }

    pub fn thumbnail(&self, path: &Path) -> Option<&Thumbnail> {
        self.thumbnails.get(path)?.as_ref()
    }

    /// Starts on the first of these files that has not been drawn yet. One is read at a time.
    pub fn draw_one_of(&mut self, in_view: Vec<PathBuf>, options: ReadOptions) {
        if self.jobs.has(JobKind::Browsing) {
            return;
        }
        let Some(path) = in_view.into_iter().find(|path| !self.thumbnails.contains_key(path)) else { return };
        let whole = self.root.clone().unwrap_or_default().join(&path);
        self.jobs.start(JobKind::Browsing, async move |_| {
            let document = match whole.metadata().is_ok_and(|file| file.len() <= LARGEST_FILE) {
                true => files::read(&whole, options.memory(LARGEST_PATTERN)).await.or_log("make a thumbnail"),
                false => None,
            };
            Ok(Outcome::Drawn(path, document.and_then(|document| Thumbnail::of(&document.world))))
        });
    }
}
