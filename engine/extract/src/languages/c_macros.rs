//! Blanks the macros that decorate C and C++ declarations, which no parser can read unexpanded.
//!
//! A name in capitals is taken for one only where a name could not stand: `class API Pool`,
//! `API int open(..)`, `int size GUARDED_BY(lock);`, `void stop() NOEXCEPT {`. So is a
//! reserved name in lower case, as system code has them: `int __init start(char __user *name)`.

use std::ops::Range;

const STATEMENT_WORDS: &[&str] = &[
    "return",
    "else",
    "case",
    "goto",
    "do",
    "new",
    "delete",
    "throw",
    "sizeof",
    "if",
    "while",
    "for",
    "switch",
    "co_return",
    "co_await",
    "operator",
    "and",
    "or",
    "not",
    "in",
];
const QUALIFIERS: &[&str] = &[
    "const",
    "static",
    "extern",
    "inline",
    "virtual",
    "explicit",
    "volatile",
    "constexpr",
    "friend",
    "typedef",
    "mutable",
    "register",
    "struct",
    "class",
    "union",
    "enum",
    "namespace",
    "using",
    "typename",
];
const TYPE_WORDS: &[&str] = &[
    "void", "int", "char", "bool", "long", "short", "unsigned", "signed", "float", "double", "auto",
];

pub fn without_decorations(text: &str) -> String {
    let tokens = tokens(text);
    let at = |index: usize| tokens.get(index).map_or("", |token| &text[token.clone()]);
    let is_word = |index: usize| is_word(at(index));
    let is_name = |index: usize| is_name(at(index));
    let line_ends_after = |index: usize| {
        tokens.get(index + 1).is_none_or(|next| text[tokens[index].end..next.start].contains('\n'))
    };
    let mut code = text.to_owned();
    let is_string = |index: usize| at(index).starts_with('"');
    // The token before, leaving out those blanked, and for each open parenthesis the word before it.
    let (mut before, mut index) = (usize::MAX, 0);
    let (mut opened_after, mut closed_after) = (Vec::new(), usize::MAX);
    while index < tokens.len() {
        let mut last = index;
        // The grammar cannot read `new T*[n]`, or a format such as `"%" PRId64`.
        let is_unreadable =
            (at(index) == "*" && at(index + 1) == "[" && at(before.wrapping_sub(1)) == "new")
                || (at(index).starts_with("PRI") && (is_string(before) || is_string(index + 1)));
        let is_decoration = is_unreadable
            || is_reserved(at(index)) && {
                last = closing_parenthesis(&at, index + 1).unwrap_or(index);
                let follows_parameters =
                    at(before) == ")" && is_name(closed_after) && opened_after.is_empty();
                is_attribute(&at, before, last + 1, last > index)
                    || follows_parameters
                        && last > index
                        && (at(last + 1) == "{" || is_reserved(at(last + 1)))
            }
            || is_in_capitals(at(index)) && {
                last = closing_parenthesis(&at, index + 1).unwrap_or(index);
                let (has_arguments, next) = (last > index, last + 1);
                let starts_declaration = matches!(at(before), "" | ";" | "{" | "}" | ":" | ">")
                    || matches!(at(before), "static" | "extern" | "inline" | "virtual");
                let ends_declarator =
                    matches!(at(next), ";" | "{" | "=") || is_in_capitals(at(next));
                let follows_parameters = at(before) == ")"
                    && is_name(closed_after)
                    && opened_after.is_empty()
                    && (is_word(closed_after.wrapping_sub(1))
                        || matches!(at(closed_after.wrapping_sub(1)), "*" | "&" | ">" | "~"))
                    && !STATEMENT_WORDS.contains(&at(closed_after.wrapping_sub(1)));
                match at(before) {
                    "class" | "struct" | "union" => {
                        is_name(next)
                            && at(next) != "final"
                            && matches!(at(next + 1), "{" | ":" | "final")
                    }
                    _ if follows_parameters => ends_declarator,
                    "]" => has_arguments && ends_declarator,
                    "const" | "override" if at(before - 1) == ")" => ends_declarator,
                    _ if starts_declaration => {
                        let is_type_next = TYPE_WORDS.contains(&at(next))
                            || QUALIFIERS.contains(&at(next))
                                && (at(next) != "const"
                                    || is_word(next + 2)
                                    || is_word(next + 1) && at(next + 2) == "*")
                            || is_name(next)
                                && (is_name(next + 1)
                                    || matches!(at(next + 1), "*" | "&" | "<")
                                    || at(next + 1) == ":" && is_word(next + 4));
                        let stands_alone = !has_arguments
                            && line_ends_after(last)
                            && (at(next) == "}" || at(next).is_empty());
                        is_type_next && (!has_arguments || !line_ends_after(last))
                            || stands_alone && at(before) == ";"
                    }
                    _ if is_name(before) && has_arguments => {
                        ends_declarator
                            && (is_word(before.wrapping_sub(1))
                                || matches!(at(before.wrapping_sub(1)), "*" | "&" | ">"))
                            && (!QUALIFIERS[..3].contains(&at(before.wrapping_sub(1)))
                                || at(before.wrapping_sub(2)) == "*")
                    }
                    // A calling convention: `int WINAPI open(`.
                    _ => {
                        !has_arguments
                            && (TYPE_WORDS.contains(&at(before)) || at(before) == "*")
                            && is_name(next)
                            && at(next + 1) == "("
                    }
                }
            };
        if is_decoration {
            for token in &tokens[index..=last] {
                code.replace_range(token.clone(), &" ".repeat(token.len()));
            }
            index = last + 1;
            continue;
        }
        match at(index) {
            "(" => opened_after.push(before),
            ")" => closed_after = opened_after.pop().unwrap_or(usize::MAX),
            ";" | "{" | "}" => opened_after.clear(),
            _ => {}
        }
        (before, index) = (index, index + 1);
    }
    code
}

/// Whether a reserved name between these two tokens can only be an attribute.
fn is_attribute<'t>(
    at: &impl Fn(usize) -> &'t str,
    before: usize,
    next: usize,
    has_arguments: bool,
) -> bool {
    let ends_type = |word| is_name(word) || TYPE_WORDS.contains(&word) || word == "*";
    let [following, second, third] = [next, next + 1, next + 2].map(at);
    if STATEMENT_WORDS.contains(&at(before)) || matches!(at(before), "struct" | "union" | "enum") {
        return false;
    }
    if !ends_type(at(before)) && at(before) != "]" {
        return TYPE_WORDS.contains(&following)
            || QUALIFIERS.contains(&following) && is_word(second) && at(before) != ")"
            || is_name(following) && !is_reserved(following) && (is_name(second) || second == "*")
            || is_reserved(following) && is_word(second);
    }
    if matches!(following, ";" | "=") {
        let earlier = at(before.wrapping_sub(1));
        return at(before) == "]" || is_name(at(before)) && ends_type(earlier);
    }
    match (is_reserved(following), has_arguments) {
        // The first of two may be the name: `int __count __aligned(8)`.
        (true, false) => is_word(second) || second == "*" || second == "(" && is_word(third),
        (true, true) => false,
        (false, false) => is_word(following) || following == "*" && at(before) != "*",
        (false, true) => is_name(following) && second == "(" && at(before) != "*",
    }
}

/// The grammar reads the compiler's own words, and `__u32` and `__off_t` are types.
fn is_reserved(word: &str) -> bool {
    word.strip_prefix("__").is_some_and(|rest| {
        rest.starts_with(|c: char| c.is_ascii_lowercase())
            && rest.ends_with(|c: char| c.is_ascii_lowercase())
            && !rest.ends_with("_t")
            && !matches!(rest, "asm" | "attribute" | "declspec" | "typeof")
    })
}

fn is_word(token: &str) -> bool {
    token.starts_with(|c: char| c.is_alphabetic() || c == '_')
}

fn is_name(token: &str) -> bool {
    is_word(token)
        && ![STATEMENT_WORDS, QUALIFIERS, TYPE_WORDS].iter().any(|it| it.contains(&token))
}

fn is_in_capitals(word: &str) -> bool {
    word.len() > 2
        && word.bytes().all(|byte| matches!(byte, b'A'..=b'Z' | b'0'..=b'9' | b'_'))
        && !word.starts_with(|c: char| c.is_ascii_digit())
}

fn closing_parenthesis<'t>(at: &impl Fn(usize) -> &'t str, open: usize) -> Option<usize> {
    let mut depth = 0;
    (open..open + 40).take_while(|_| at(open) == "(").find(|&index| {
        depth += i32::from(at(index) == "(") - i32::from(at(index) == ")");
        depth == 0
    })
}

/// Words, literals and single marks, without comments and preprocessor lines.
pub(super) fn tokens(text: &str) -> Vec<Range<usize>> {
    let (bytes, mut tokens, mut start) = (text.as_bytes(), Vec::new(), 0);
    let is_word = |byte: &u8| byte.is_ascii_alphanumeric() || *byte == b'_' || *byte >= 0x80;
    // The end of a run that stops at `close` or at the end of the line, unless they are escaped.
    let escaped_run = |from: usize, close: u8| {
        let mut end = from + 1;
        while end < bytes.len() && bytes[end] != close && bytes[end] != b'\n' {
            end += if bytes[end] == b'\\' {
                2 + usize::from(bytes.get(end + 1) == Some(&b'\r'))
            } else {
                1
            };
        }
        (end + usize::from(bytes.get(end) == Some(&close))).min(bytes.len())
    };
    while let Some(&first) = bytes.get(start) {
        let (end, is_token) = match (first, bytes.get(start + 1)) {
            (b'/', Some(b'/')) | (b'#', _) => (escaped_run(start, b'\n'), false),
            (b'/', Some(b'*')) => {
                (text[start + 2..].find("*/").map_or(text.len(), |it| start + it + 4), false)
            }
            (b'"' | b'\'', _) => (escaped_run(start, first), true),
            _ if is_word(&first) => {
                (start + bytes[start..].iter().take_while(|it| is_word(it)).count(), true)
            }
            _ => (start + 1, !first.is_ascii_whitespace()),
        };
        tokens.extend(is_token.then_some(start..end));
        start = end;
    }
    tokens
}

#[cfg(test)]
mod tests {
    use super::without_decorations;

    #[test]
    fn blanks_decorations_and_nothing_else() {
        let tidy =
            |code| without_decorations(code).split_whitespace().collect::<Vec<_>>().join(" ");
        assert_eq!(tidy("class API Pool : Base {"), "class Pool : Base {");
        assert_eq!(tidy("API Pool *open(int n) PURE;"), "Pool *open(int n) ;");
        assert_eq!(tidy("int size GUARDED_BY(lock) = 0;"), "int size = 0;");
        assert_eq!(tidy("void WINAPI stop() const NEEDS(a) {"), "void stop() const {");
        for (code, plain) in [
            ("bool __must_check ok(__force const void *p)", "bool ok( const void *p)"),
            ("inline __alloc_size(1) void *make(char __user *to)", "inline void *make(char *to)"),
            ("__printf(1, 2) __cold\nvoid warn();", "void warn();"),
            ("static __always_inline __u32 __get(int a)", "static __u32 __get(int a)"),
            ("int __init __start(void) __acquires(lock) {", "int __start(void) {"),
            ("static int __count __read_mostly = 1;", "static int __count = 1;"),
        ] {
            assert_eq!(tidy(code), plain);
        }
        for code in [
            "struct __pool *p, __other;",
            "static size_t __count;",
            "a = b * __scale * c + __step(d);",
            "if (a) __stop(b); else __go();",
            "x = a * b * __scale;",
            "x = a * __scale;",
            "__each(a) run(a);",
            "DWORD size = MAX;",
            "FILE *open();",
            "if (a) STOP(b);",
            "int MAX(int a);",
            "x = (int) MAX;",
        ] {
            assert_eq!(tidy(code), code);
        }
    }
}
