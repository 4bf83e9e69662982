//! Columns of a few distinct words, such as an edge's kind, at one byte a row instead of sixteen.

use datafusion::arrow::array::StringViewArray;

use super::{Graph, Row};
use crate::{Error, Result, Table};

/// One such column across a graph's segments.
pub struct Words<'a> {
    parts: Vec<Option<&'a Coded>>,
}

/// One segment's share of it.
pub struct Coded {
    words: Vec<Box<str>>,
    codes: Vec<u8>,
}

impl Graph {
    pub(crate) fn words(&self, table: Table, column: &str) -> Result<Words<'_>> {
        Ok(Words { parts: self.by_part(table, |loaded| loaded.coded(table, column))? })
    }
}

impl<'a> Words<'a> {
    /// The row must be of the table that the column is from.
    #[inline]
    pub fn get(&self, row: Row) -> &'a str {
        let coded = self.parts[row.part as usize].expect("the row is of this column's table");
        &coded.words[usize::from(coded.codes[row.index as usize])]
    }

    /// Returns a test of a row's word, which asks `is_wanted` only once for each word.
    pub fn selector(&self, is_wanted: &dyn Fn(&str) -> bool) -> impl Fn(Row) -> bool + use<'a> {
        let of_part = |coded: &Option<&'a Coded>| match coded {
            Some(it) => (&it.codes[..], it.words.iter().map(|word| is_wanted(word)).collect()),
            None => (&[][..], Vec::new()),
        };
        let parts: Vec<(&[u8], Vec<bool>)> = self.parts.iter().map(of_part).collect();
        move |row| {
            let (codes, wanted) = &parts[row.part as usize];
            wanted[usize::from(codes[row.index as usize])]
        }
    }
}

impl Coded {
    pub fn with_capacity(rows: usize) -> Self {
        Self { words: Vec::new(), codes: Vec::with_capacity(rows) }
    }

    pub fn rows_with(&self, word: &str) -> impl Iterator<Item = u32> {
        let code = self.words.iter().position(|other| **other == *word);
        let rows = code.into_iter().flat_map(|code| memchr::memchr_iter(code as u8, &self.codes));
        rows.map(|row| row as u32)
    }

    pub fn extend(&mut self, texts: &StringViewArray) -> Result<()> {
        for text in texts.iter().map(Option::unwrap_or_default) {
            let code = self.words.iter().position(|word| **word == *text).unwrap_or_else(|| {
                self.words.push(text.into());
                self.words.len() - 1
            });
            let too_many = |_| Error::Sql("the index has too many kinds; rebuild it".to_owned());
            self.codes.push(u8::try_from(code).map_err(too_many)?);
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn gives_back_each_rows_word_and_refuses_more_than_a_byte_can_number() {
        let mut coded = Coded::with_capacity(3);
        coded.extend(&StringViewArray::from(vec!["calls", "uses"])).unwrap();
        coded.extend(&StringViewArray::from(vec!["calls"])).unwrap();
        let words = Words { parts: vec![None, Some(&coded)] };
        let rows = [0, 1, 2].map(|index| Row { part: 1, index });
        assert_eq!(rows.map(|row| words.get(row)), ["calls", "uses", "calls"]);
        assert_eq!(rows.map(words.selector(&|word| word == "uses")), [false, true, false]);

        let numbers = StringViewArray::from_iter_values((0..255).map(|it| it.to_string()));
        assert!(coded.extend(&numbers).is_err());
    }
}
