//! Arithmetic on the project's relative, `/`-separated paths. The root is the empty path.

pub fn folder(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(folder, _)| folder)
}

pub fn file_name(path: &str) -> &str {
    path.rsplit_once('/').map_or(path, |(_, name)| name)
}

/// The path without its last extension.
pub fn stem(path: &str) -> &str {
    match file_name(path).rfind('.') {
        Some(dot) if dot > 0 => &path[..path.len() - file_name(path).len() + dot],
        _ => path,
    }
}

/// The folder and those above it, the root last.
pub fn upwards(start: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(start), |path| (!path.is_empty()).then(|| folder(path)))
}

/// Joins and normalises. A path that climbs out of the project keeps its `..`, and so matches no file.
pub fn join(folder: &str, relative: &str) -> String {
    let mut parts: Vec<&str> = Vec::new();
    for part in folder.split('/').chain(relative.split('/')) {
        match part {
            "" | "." => {}
            ".." if parts.last().is_some_and(|last| *last != "..") => drop(parts.pop()),
            _ => parts.push(part),
        }
    }
    parts.join("/")
}

/// How many leading folders two paths share. The root counts as one for two files that are in it.
pub fn shared_depth(a: &str, b: &str) -> usize {
    let common = a.bytes().zip(b.bytes()).take_while(|(a, b)| a == b);
    match common.filter(|&(byte, _)| byte == b'/').count() {
        0 => usize::from(folder(a).is_empty() && folder(b).is_empty()),
        depth => depth,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn joins_within_the_project_only() {
        assert_eq!(join("a/b", "../c/./d"), "a/c/d");
        assert_eq!(join("a", "../../c"), "../c");
        assert_eq!(join("", "."), "");
    }

    #[test]
    fn a_stem_drops_one_extension_of_the_last_part() {
        assert_eq!(stem("a.b/c.d.ts"), "a.b/c.d");
        assert_eq!(stem("a.b/.env"), "a.b/.env");
    }
}
