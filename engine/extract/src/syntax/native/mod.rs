//! The safe side of `native.c`.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};

use tree_sitter::ffi::{TSLanguage, TSTree};
use tree_sitter::{Language, Tree};

use super::Entry;

/// A larger full table would take too much of a worker's memory.
const MAX_TABLE_BYTES: usize = 8 << 20;

/// What flattening does with the nodes of one kind.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Traits {
    /// Only such a node gets its field.
    pub is_named: bool,
    pub is_part: bool,
    /// Its children are copied too.
    pub is_entered: bool,
}

/// A grammar that becomes quicker with use. As generated, most of its states have a list that the
/// parser searches at each step. Once it has parsed as many bytes as full rows would take, it gets those.
pub struct AdaptiveGrammar {
    generated: Language,
    parsed_bytes: AtomicUsize,
    with_full_table: OnceLock<Language>,
}

unsafe extern "C" {
    fn codelake_flatten(
        tree: *const TSTree,
        traits: *const Traits,
        error_kind: u16,
        entries: *mut Entry,
        capacity: u32,
    ) -> u32;
    fn codelake_table_cells(language: *const TSLanguage) -> usize;
    fn codelake_with_full_table(language: *const TSLanguage, table: *mut u16) -> *const TSLanguage;
}

/// Gives the tree back with its nodes. `traits` has an item for each kind, and then one for errors.
pub(super) fn flatten(tree: Tree, traits: &[Traits]) -> (Tree, Vec<Entry>) {
    let error_kind = tree.language().node_kind_count();
    assert_eq!(traits.len(), error_kind + 1);
    // The count leaves out an end of input that the grammar has given a name.
    let mut capacity = tree.root_node().descendant_count() + 1;
    let (tree, mut entries) = (tree.into_raw(), Vec::new());
    while entries.is_empty() {
        entries.reserve_exact(capacity);
        // SAFETY: It writes at most `capacity` entries, and has written as many as it returns.
        unsafe {
            let (traits, to) = (traits.as_ptr(), entries.as_mut_ptr());
            let count = codelake_flatten(tree, traits, error_kind as u16, to, capacity as u32);
            entries.set_len(count as usize);
        }
        capacity *= 2;
    }
    // SAFETY: The tree was only read.
    (unsafe { Tree::from_raw(tree) }, entries)
}

impl AdaptiveGrammar {
    pub fn new(generated: Language) -> Self {
        Self { generated, parsed_bytes: AtomicUsize::new(0), with_full_table: OnceLock::new() }
    }

    pub fn language(&self) -> &Language {
        &self.generated
    }

    /// The form in which to parse so many more bytes. Both give the same trees.
    pub fn for_parsing(&self, bytes: usize) -> &Language {
        let parsed = self.parsed_bytes.fetch_add(bytes, Ordering::Relaxed);
        match self.table_cells() * size_of::<u16>() <= parsed.min(MAX_TABLE_BYTES) {
            true => self.with_full_table.get_or_init(|| self.fill_table()),
            false => &self.generated,
        }
    }

    fn table_cells(&self) -> usize {
        // SAFETY: Grammars are linked into the program, so they are never freed.
        unsafe { codelake_table_cells(self.generated.clone().into_raw()) }
    }

    /// The table is leaked, since trees may outlive the grammar.
    fn fill_table(&self) -> Language {
        let table = vec![0; self.table_cells()].leak();
        // SAFETY: The table has a zero for each cell, and it and the copy last for ever.
        unsafe {
            let generated = self.generated.clone().into_raw();
            let copy = codelake_with_full_table(generated, table.as_mut_ptr());
            Language::from_raw(if copy.is_null() { generated } else { copy })
        }
    }
}

#[cfg(test)]
mod tests;
