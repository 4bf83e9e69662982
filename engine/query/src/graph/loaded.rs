//! What has been read or derived from one segment, hidden rows included.

use std::sync::{Arc, OnceLock};

use codelake_store::Segment;
use datafusion::arrow::array::{ArrayRef, AsArray};
use datafusion::arrow::datatypes::{Int32Type, Int64Type, UInt32Type};

use super::index::HashIndex;
use super::numbers::Narrow;
use super::postings::TermIndex;
use super::words::Coded;
use crate::detach::detached_column;
use crate::{Error, Result, Table};

/// A column is coded this many rows at a time, so that it is never in memory as text.
const CODED_ROWS: usize = 1 << 15;

pub struct Loaded {
    segment: Arc<Segment>,
    /// By table, then by column.
    slots: Vec<Vec<Slot>>,
    names: OnceLock<FoldedNames>,
    path_terms: OnceLock<TermIndex>,
    owner_terms: OnceLock<TermIndex>,
}

#[derive(Default)]
struct Slot {
    column: OnceLock<ArrayRef>,
    index: OnceLock<HashIndex>,
    coded: OnceLock<Coded>,
    narrow: OnceLock<Narrow>,
    overrides: OnceLock<Vec<(i64, u32)>>,
}

/// All symbol names in one text, a line each, so that one scan finds a substring.
pub struct FoldedNames {
    text: String,
    ends: Vec<u32>,
}

/// Lower case without underscores, so that `maxIdle` and `max_idle` are the same.
pub fn fold(name: &str) -> String {
    let mut folded = String::with_capacity(name.len());
    push_folded(&mut folded, name);
    folded
}

fn push_folded(text: &mut String, name: &str) {
    for c in name.chars().filter(|&c| c != '_' && c != '\n') {
        match c.is_ascii() {
            true => text.push(c.to_ascii_lowercase()),
            false => text.extend(c.to_lowercase()),
        }
    }
}

impl Loaded {
    pub fn new(segment: Arc<Segment>) -> Self {
        let slots = |table: &Table| table.columns().iter().map(|_| Slot::default()).collect();
        Self {
            segment,
            slots: Table::ALL.iter().map(slots).collect(),
            names: OnceLock::new(),
            path_terms: OnceLock::new(),
            owner_terms: OnceLock::new(),
        }
    }

    pub fn column(&self, table: Table, name: &str) -> Result<&ArrayRef> {
        get_or_load(&self.slot(table, name)?.column, || {
            // Strings would otherwise keep Parquet's whole pages.
            Ok(detached_column(self.segment.read(table, &[name])?.column(0)))
        })
    }

    pub fn index(&self, table: Table, name: &str) -> Result<&HashIndex> {
        get_or_load(&self.slot(table, name)?.index, || HashIndex::new(self.column(table, name)?))
    }

    pub fn coded(&self, table: Table, name: &str) -> Result<&Coded> {
        get_or_load(&self.slot(table, name)?.coded, || {
            let count = self.segment.row_count(table);
            let mut coded = Coded::with_capacity(count);
            for start in (0..count).step_by(CODED_ROWS) {
                let rows = start..count.min(start + CODED_ROWS);
                let batch = self.segment.read_range(table, &[name], rows)?;
                coded.extend(batch.column(0).as_string_view())?;
            }
            Ok(coded)
        })
    }

    pub fn narrow(&self, table: Table, name: &str) -> Result<&Narrow> {
        get_or_load(&self.slot(table, name)?.narrow, || {
            let batch = self.segment.read(table, &[name])?;
            Ok(Narrow::new(batch.column(0).as_primitive::<Int32Type>().values()))
        })
    }

    /// The rows of the `overrides` edges, sorted by the id in the column `end`.
    pub fn overrides(&self, end: &str) -> Result<&[(i64, u32)]> {
        let load = || {
            let ids = self.column(Table::Edges, end)?.as_primitive::<Int64Type>();
            let rows = self.coded(Table::Edges, "kind")?.rows_with("overrides");
            let mut found: Vec<_> = rows.map(|row| (ids.value(row as usize), row)).collect();
            found.sort_unstable();
            Ok(found)
        };
        Ok(get_or_load(&self.slot(Table::Edges, end)?.overrides, load)?)
    }

    pub fn file_numbers(&self, table: Table) -> Result<&[u32]> {
        Ok(self.column(table, "file")?.as_primitive::<UInt32Type>().values())
    }

    pub fn names(&self) -> Result<&FoldedNames> {
        get_or_load(&self.names, || {
            let (mut text, mut ends) = (String::new(), Vec::new());
            for name in self.column(Table::Symbols, "name")?.as_string_view() {
                push_folded(&mut text, name.unwrap_or_default());
                text.push('\n');
                ends.push(text.len() as u32);
            }
            Ok(FoldedNames { text, ends })
        })
    }

    /// Files by their path without its extension, or symbols by what qualifies their name.
    pub fn places(&self, table: Table) -> Result<&TermIndex> {
        let texts = |name| {
            let column = self.column(table, name)?.as_string_view();
            Ok::<_, Error>(column.iter().map(Option::unwrap_or_default))
        };
        if table == Table::Files {
            return get_or_load(&self.path_terms, || {
                let stems = texts("path")?.map(|it| it.rsplit_once('.').map_or(it, |it| it.0));
                Ok(TermIndex::new(stems))
            });
        }
        get_or_load(&self.owner_terms, || {
            let names = texts("qualified_name")?.zip(texts("name")?);
            let owners = names.map(|(qualified, name)| qualified.strip_suffix(name).unwrap_or(""));
            Ok(TermIndex::new(owners.map(|owner| if owner.ends_with('/') { "" } else { owner })))
        })
    }

    fn slot(&self, table: Table, name: &str) -> Result<&Slot> {
        let position = table.columns().iter().position(|column| column.name == name);
        let missing = || Error::Sql(format!("`{}` has no column `{name}`", table.name()));
        Ok(&self.slots[table as usize][position.ok_or_else(missing)?])
    }
}

impl FoldedNames {
    /// Ascending rows of `symbols`.
    pub fn containing(&self, needle: &str) -> Vec<u32> {
        let hits = memchr::memmem::find_iter(self.text.as_bytes(), needle);
        let mut rows: Vec<_> =
            hits.map(|at| self.ends.partition_point(|&end| end as usize <= at) as u32).collect();
        rows.dedup();
        rows
    }
}

pub fn get_or_load<T>(cell: &OnceLock<T>, load: impl FnOnce() -> Result<T>) -> Result<&T> {
    if let Some(value) = cell.get() {
        return Ok(value);
    }
    let value = load()?;
    Ok(cell.get_or_init(|| value))
}
