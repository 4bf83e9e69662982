//! The snapshot that the next commit would have.

use anyhow::Result;
use codelake_store::Manifest;
use gix::index::entry::{Flags, Mode, Stage};

use crate::build::Build;
use crate::content::Entry;
use crate::git::{Blobs, blob_id};
use crate::listing::Listing;
use crate::{Project, Report, Update};

impl Project {
    /// The files as git's index has them. The snapshot lasts only while it is open.
    pub fn staged(&self, report: Report) -> Result<Update> {
        self.require_index()?;
        let (git, settings) = (self.git()?, &self.settings()?);
        let (hash, options) = (git.repository().object_hash(), Default::default());
        let index = gix::index::File::at_or_default(git.index_path(), hash, true, options)?;
        let mut listing = Vec::new();
        for entry in index.entries() {
            let Ok(path) = std::str::from_utf8(entry.path(&index)) else { continue };
            let is_staged = matches!(entry.stage(), Stage::Unconflicted | Stage::Ours)
                && !entry.flags.contains(Flags::INTENT_TO_ADD);
            let mut folders = path.match_indices('/').map(|(end, _)| &path[..end]);
            if !is_staged || !folders.all(|folder| settings.allows(folder, true)) {
                continue;
            }
            match entry.mode {
                // A sparse index has one entry for a whole folder that is not checked out.
                Mode::DIR => {
                    listing.extend(git.files_under(path.to_owned(), entry.id, settings)?)
                }
                Mode::FILE | Mode::FILE_EXECUTABLE if settings.allows(path, false) => {
                    let blob = blob_id(&entry.id);
                    listing.push(Entry { path: path.to_owned(), blob, stamp: Default::default() });
                }
                _ => {}
            }
        }
        let content = &Blobs { git: &git, max_size: settings.config.max_file_size };
        let writing = &self.store().begin_writing()?;
        let build = Build::new(self, writing, settings, content, report);
        build.run(
            Listing::new(&listing),
            None,
            self.stored_snapshots(settings, None)?,
            Manifest::default(),
        )
    }
}
