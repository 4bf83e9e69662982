//! The `offers` of one segment or of several in memory, since the resolver asks for very many keys.

use arrow::array::{AsArray, RecordBatch};
use arrow::buffer::ScalarBuffer;
use arrow::datatypes::{UInt32Type, UInt64Type};
use codelake_ir::Key;
use rayon::prelude::*;

use crate::{Result, SegmentView, Table};

/// Keys are hashes, so their leading bits spread them evenly over buckets of about this size.
const BUCKET_ROWS: usize = 4;

pub struct Offers {
    /// Ascending.
    keys: ScalarBuffer<u64>,
    files: ScalarBuffer<u32>,
    /// The first row of each bucket, and then the number of rows.
    starts: Vec<u32>,
}

impl Offers {
    /// Those of the live files, which are numbered through the segments, hidden ones included.
    pub fn merged<'a>(views: impl Iterator<Item = &'a SegmentView>) -> Result<Self> {
        let (mut rows, mut first) = (Vec::new(), 0);
        for view in views {
            let (keys, files) = columns(&view.read(Table::Offers, &Table::Offers.column_names())?);
            rows.extend(keys.iter().zip(&files).map(|(&key, file)| (key, first + file)));
            first += view.live.len() as u32;
        }
        rows.par_sort_unstable();
        let (keys, files): (Vec<u64>, Vec<u32>) = rows.into_iter().unzip();
        Ok(Self::new(keys.into(), files.into()))
    }

    /// The numbers of the files that offer a key. Those of one segment may be hidden.
    pub fn files(&self, key: Key) -> &[u32] {
        let bucket = bucket_of(key.0, self.starts.len() - 1);
        let rows = self.starts[bucket] as usize..self.starts[bucket + 1] as usize;
        let keys = &self.keys[rows.clone()];
        let (first, end) =
            (keys.partition_point(|&it| it < key.0), keys.partition_point(|&it| it <= key.0));
        &self.files[rows][first..end]
    }

    /// `None` unless the rows are in the order of their keys.
    pub(crate) fn from_batch(batch: &RecordBatch) -> Option<Self> {
        let (keys, files) = columns(batch);
        keys.is_sorted().then(|| Self::new(keys, files))
    }

    fn new(keys: ScalarBuffer<u64>, files: ScalarBuffer<u32>) -> Self {
        let buckets = keys.len() / BUCKET_ROWS + 1;
        let mut starts = vec![0; buckets + 1];
        keys.iter().for_each(|&key| starts[bucket_of(key, buckets) + 1] += 1);
        (1..=buckets).for_each(|bucket| starts[bucket] += starts[bucket - 1]);
        Self { keys, files, starts }
    }
}

fn columns(batch: &RecordBatch) -> (ScalarBuffer<u64>, ScalarBuffer<u32>) {
    let keys = batch["key"].as_primitive::<UInt64Type>().values().clone();
    (keys, batch["file"].as_primitive::<UInt32Type>().values().clone())
}

fn bucket_of(key: u64, buckets: usize) -> usize {
    ((u128::from(key) * buckets as u128) >> 64) as usize
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use arrow::array::{ArrayRef, UInt32Array, UInt64Array};

    use super::*;

    #[test]
    fn finds_what_a_scan_finds() {
        for count in [0, 1, 7, 500] {
            let key = |number: u64| (number % 101).wrapping_mul(0x9e37_79b9_7f4a_7c15);
            let mut keys: Vec<_> = (0..count).map(key).chain([u64::MAX]).collect();
            keys.sort_unstable();
            let columns: [(_, ArrayRef); _] = [
                ("key", Arc::new(UInt64Array::from(keys.clone()))),
                ("file", Arc::new(UInt32Array::from_iter_values(0..keys.len() as u32))),
            ];
            let offers = Offers::from_batch(&RecordBatch::try_from_iter(columns).unwrap()).unwrap();
            for wanted in (0..101).map(key).chain([1, u64::MAX]) {
                let rows = (0..).zip(&keys).filter(|(_, key)| **key == wanted);
                assert_eq!(offers.files(Key(wanted)), Vec::from_iter(rows.map(|(row, _)| row)));
            }
        }
    }
}
