//! Columns of small numbers, such as a reference's line, in no more bytes a row than they need.

use datafusion::arrow::buffer::ScalarBuffer;

use super::{Graph, Row};
use crate::{Result, Table};

/// One such column across a graph's segments. It has no nulls.
pub struct Numbers<'a> {
    parts: Vec<Option<&'a Narrow>>,
}

/// One segment's share of it.
pub enum Narrow {
    OneByte(Box<[u8]>),
    TwoBytes(Box<[u16]>),
    Whole(ScalarBuffer<i32>),
}

impl Graph {
    pub(crate) fn numbers(&self, table: Table, column: &str) -> Result<Numbers<'_>> {
        Ok(Numbers { parts: self.by_part(table, |loaded| loaded.narrow(table, column))? })
    }
}

impl Numbers<'_> {
    /// The row must be of the table that the column is from.
    #[inline]
    pub fn get(&self, row: Row) -> i32 {
        let index = row.index as usize;
        match self.parts[row.part as usize].expect("the row is of this column's table") {
            Narrow::OneByte(values) => values[index].into(),
            Narrow::TwoBytes(values) => values[index].into(),
            Narrow::Whole(values) => values[index],
        }
    }
}

impl Narrow {
    pub fn new(values: &ScalarBuffer<i32>) -> Self {
        match values.iter().fold(0, |bits, value| bits | value) {
            0..=0xff => Self::OneByte(values.iter().map(|&it| it as u8).collect()),
            0x100..=0xffff => Self::TwoBytes(values.iter().map(|&it| it as u16).collect()),
            _ => Self::Whole(values.clone()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_number_at_the_edge_of_a_width_comes_back_whole() {
        for number in [0, 255, 256, 65_535, 65_536, i32::MAX, -1] {
            let narrow = Narrow::new(&vec![1, number].into());
            let numbers = Numbers { parts: vec![Some(&narrow)] };
            assert_eq!([0, 1].map(|index| numbers.get(Row { part: 0, index })), [1, number]);
        }
    }
}
