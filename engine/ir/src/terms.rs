//! Search terms. Indexing and querying both make them here, so they always agree.

use rust_stemmers::{Algorithm, Stemmer};
use xxhash_rust::xxh3::xxh3_64;

/// The hash of a lower-cased word or stem.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Term(pub u32);

impl Term {
    fn of(text: &[u8]) -> Self {
        Self(xxh3_64(text) as u32)
    }
}

/// Where in a symbol a word stands. Paths and enclosing names are columns of `symbols` already.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Field {
    Name,
    Signature,
    Doc,
    Code,
    Comment,
    String,
}

impl Field {
    pub const COUNT: usize = 6;
}

/// The runs of letters, digits and underscores in a text.
pub fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.is_empty())
}

/// The term that every occurrence of this exact word yields.
pub fn whole(word: &str) -> Term {
    of_word(word)[0]
}

/// A word's terms: [`whole`] first, then the stem of each part if it has several.
pub fn of_word(word: &str) -> Vec<Term> {
    let mut terms = Vec::new();
    each_of_word(word, stem, |term| terms.push(term));
    terms
}

/// Like [`of_word`], for a caller with much text, which keeps the results of the slow [`stem`].
pub fn each_of_word(word: &str, mut stem: impl FnMut(&str) -> Term, mut take: impl FnMut(Term)) {
    let mut rest = parts(word);
    let (first, second) = (rest.next(), rest.next());
    if let (Some(only), None) = (first, second) {
        return take(stem(only));
    }
    take(joined(word));
    let parts = first.into_iter().chain(second).chain(rest);
    parts.filter(|part| part.len() > 1).for_each(|part| take(stem(part)));
}

/// The term of a word in lower case and without underscores.
fn joined(word: &str) -> Term {
    let mut bytes = word.to_lowercase().into_bytes();
    bytes.retain(|&byte| byte != b'_');
    Term::of(&bytes)
}

/// Splits `parseHTTPDate_v2` into `parse`, `HTTP`, `Date`, `v` and `2`.
pub fn parts(word: &str) -> impl Iterator<Item = &str> {
    let mut rest = word;
    std::iter::from_fn(move || {
        rest = rest.trim_start_matches('_');
        let mut chars = rest.char_indices().peekable();
        let (_, mut before) = chars.next()?;
        let mut end = rest.len();
        while let Some((at, c)) = chars.next() {
            let lower_follows = chars.peek().is_some_and(|&(_, next)| next.is_lowercase());
            let starts_word = c.is_uppercase() && (!before.is_uppercase() || lower_follows);
            if c == '_' || starts_word || c.is_numeric() != before.is_numeric() {
                end = at;
                break;
            }
            before = c;
        }
        let (part, tail) = rest.split_at(end);
        rest = tail;
        Some(part)
    })
}

/// The term of one of a word's [`parts`].
pub fn stem(part: &str) -> Term {
    Term::of(Stemmer::create(Algorithm::English).stem(&part.to_lowercase()).as_bytes())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn splits_at_case_digits_and_underscores() {
        let split: Vec<_> = parts("__parseHTTPDate_v2").collect();
        assert_eq!(split, ["parse", "HTTP", "Date", "v", "2"]);
        assert_eq!(parts("größeÄnderung").collect::<Vec<_>>(), ["größe", "Änderung"]);
    }

    #[test]
    fn spellings_of_one_name_share_their_terms() {
        assert_eq!(of_word("maxIdleTimes"), of_word("max_idle_times"));
        assert_eq!(whole("Connections"), whole("connection"));
        assert!(of_word("reap_connections").contains(&whole("connection")));
    }
}
