//! What a name means in C, where a file sees what it includes and the linker finds the rest.
//!
//! A large program has hundreds of namesakes, in files that have nothing to do with each other. So
//! the files are chosen by their paths first, and only those are loaded.

use std::cmp::Reverse;

use codelake_ir::{DefFlags, DefId, Expr, FileIr, Key, ScopeId, SymbolKind, Visibility};
use rustc_hash::FxHashSet;

use super::files;
use crate::key::{self, Catalogue};
use crate::lookup::Space;
use crate::name::Name;
use crate::resolver::Resolver;
use crate::ty::{DefRef, Kind, Ty};
use crate::{FileId, paths};

/// The search for a definition that is not included gives up rather than load more files.
const MAX_FILES: usize = 64;
/// More headers than this that are equally near leave the name open, and can be huge.
const MAX_HEADERS: usize = 2;

/// Offers what only inclusion shows: `static` definitions, and the values of unscoped enums.
pub fn offers(path: &str, ir: &FileIr, offers: &mut Vec<(Key, DefId)>) {
    files::offers(path, ir, offers);
    let globs = ir.imports.iter().filter(|import| import.scope == ScopeId::FILE);
    let enums: FxHashSet<ScopeId> = globs
        .filter_map(|import| match ir.expr(import.target) {
            Expr::Def(id) => ir.def(id).body,
            _ => None,
        })
        .collect();
    for (def, id) in ir.defs.iter().zip((0..).map(DefId)).skip(1) {
        let is_static = def.scope == ScopeId::FILE && def.visibility == Visibility::Private;
        if is_static || enums.contains(&def.scope) {
            offers.push((offer_key(Catalogue::Included, Name::new(ir.names.get(def.name))), id));
        }
    }
}

fn offer_key(catalogue: Catalogue, name: Name) -> Key {
    key::offer(catalogue, "c", "", name)
}

/// What the included files keep from the rest of the program.
pub fn find_unshared<'p>(
    resolver: &mut Resolver<'p>,
    file: FileId,
    name: Name<'p>,
    space: Space,
) -> Ty {
    let defs = included_defs(resolver, file, offer_key(Catalogue::Included, name));
    resolver.admitted(defs.into_iter(), Ty::NO_ENV, space, false)
}

/// What the included files define, else the nearest definition in the program.
pub fn find<'p>(resolver: &mut Resolver<'p>, file: FileId, name: Name<'p>, space: Space) -> Ty {
    let shared = offer_key(Catalogue::Package, name);
    let mut defs = included_defs(resolver, file, offer_key(Catalogue::Included, name));
    let sharing = resolver.offering_in_any_order(shared);
    // Most names have one header, which spares the walk through the includes.
    if let ([], &[only]) = (&defs[..], &sharing[..])
        && !is_source(resolver.path(only))
    {
        return resolver.admitted(resolver.offered_by(only, shared), Ty::NO_ENV, space, false);
    }
    defs.extend(included_defs(resolver, file, shared));
    let seen = resolver.admitted(defs.iter().copied(), Ty::NO_ENV, space, false);
    let seen_defs = defs_of(resolver, seen);
    let awaits_linker = |resolver: &mut Resolver, def| {
        let def = resolver.def(def);
        def.flags.has(DefFlags::DECLARATION) && def.visibility != Visibility::Private
    };
    let is_declared = seen_defs.iter().any(|&def| awaits_linker(resolver, def));
    let mut others = sharing.to_vec();
    others.retain(|&other| defs.iter().all(|def| def.file != other));
    if seen != Ty::MISSING && !is_declared {
        let is_uncertain = seen_defs.iter().any(|def| has_rival(resolver, file, def.file, name));
        return if is_uncertain { ambiguous(resolver, seen) } else { seen };
    }
    let linked = nearest_definitions(resolver, file, others, (shared, space), is_declared);
    match linked {
        _ if seen == Ty::MISSING => linked,
        Ty::MISSING | Ty::UNKNOWN => seen,
        _ => {
            let both = [seen, linked].map(|it| resolver.types.alternatives(it)).concat();
            resolver.types.defs(&both)
        }
    }
}

fn included_defs(resolver: &mut Resolver, file: FileId, key: Key) -> Vec<DefRef> {
    let mut files = resolver.offering_in_any_order(key);
    if !files.is_empty() {
        let included = resolver.included_files(file);
        files.retain(|&mut other| resolver.is_among(other, &included));
    }
    files.sort_unstable_by_key(|&other| resolver.path(other));
    files.into_iter().flat_map(|other| resolver.offered_by(other, key)).collect()
}

/// Whether the `#include` that led to a header could as well have meant another that has the name,
/// as when each processor has an `asm/io.h`.
fn has_rival(resolver: &mut Resolver, file: FileId, header: FileId, name: Name) -> bool {
    let (from, path) = (resolver.path(file), resolver.path(header));
    [Catalogue::Package, Catalogue::Included].into_iter().any(|catalogue| {
        resolver.offering_in_any_order(offer_key(catalogue, name)).into_iter().any(|other| {
            let rival = resolver.path(other);
            other != header
                && paths::file_name(rival) == paths::file_name(path)
                && paths::file_name(paths::folder(rival)) == paths::file_name(paths::folder(path))
                && files::distance(from, rival) == files::distance(from, path)
                && {
                    let included = resolver.included_files(file);
                    !resolver.is_among(other, &included)
                }
        })
    })
}

/// A header may count on what its includer has included, and the compiler's flags can add more. So
/// without a prototype any definition will do, but for the macros and types of a far source file.
fn nearest_definitions(
    resolver: &mut Resolver,
    file: FileId,
    mut others: Vec<FileId>,
    (key, space): (Key, Space),
    is_declared: bool,
) -> Ty {
    let from = resolver.path(file);
    let depth = |resolver: &Resolver, other| paths::shared_depth(from, resolver.path(other));
    others.sort_by_cached_key(|&other| (Reverse(depth(resolver, other)), resolver.path(other)));
    let (mut defs, mut next, mut loaded) = (Vec::new(), 0, 0);
    while let Some(&first) = others.get(next) {
        let is_as_near = |other: &&FileId| depth(resolver, **other) == depth(resolver, first);
        let group = &others[next..next + others[next..].iter().take_while(is_as_near).count()];
        next += group.len();
        let (mut headers, mut chosen): (Vec<FileId>, Vec<FileId>) =
            group.iter().partition(|&&other| resolver.path(other).ends_with(".h"));
        let distance = |other: &FileId| files::distance(from, resolver.path(*other));
        let nearest = headers.iter().map(distance).min();
        headers.retain(|other| Some(distance(other)) == nearest);
        let is_crowded = headers.len() > MAX_HEADERS;
        chosen.extend(headers.into_iter().filter(|_| !is_crowded));
        loaded += chosen.len();
        if loaded > MAX_FILES {
            return Ty::UNKNOWN;
        }
        for other in chosen {
            let path = resolver.path(other);
            let is_in_sight = !is_source(path) || paths::folder(path) == paths::folder(from);
            let offered = resolver.offered_by(other, key);
            defs.extend(
                offered.filter(|&def| is_linked(resolver, def) || (!is_declared && is_in_sight)),
            );
        }
        let found = resolver.admitted(defs.iter().copied(), Ty::NO_ENV, space, false);
        if is_crowded && !is_declared && !defs.iter().any(|&def| is_linked(resolver, def)) {
            return Ty::UNKNOWN;
        }
        if resolver.has_body(found) {
            break;
        }
    }
    let found = resolver.admitted(defs.into_iter(), Ty::NO_ENV, space, false);
    let mut defs = defs_of(resolver, found);
    if defs.iter().any(|&def| is_linked(resolver, def)) {
        return found;
    }
    let nearest = defs.iter().map(|def| files::distance(from, resolver.path(def.file))).min();
    defs.retain(|def| Some(files::distance(from, resolver.path(def.file))) == nearest);
    let found = resolver.admitted(defs.iter().copied(), Ty::NO_ENV, space, false);
    if defs.iter().all(|def| def.file == defs[0].file) { found } else { ambiguous(resolver, found) }
}

fn is_source(path: &str) -> bool {
    path.ends_with(".c")
}

fn is_linked(resolver: &mut Resolver, def: DefRef) -> bool {
    use SymbolKind::{Constant, Function, Variable};
    matches!(resolver.def(def).kind, Function | Variable | Constant)
}

fn defs_of(resolver: &Resolver, meaning: Ty) -> Vec<DefRef> {
    let alternatives = resolver.types.alternatives(meaning).into_iter();
    alternatives.filter_map(|it| resolver.first_def(it)).map(|(def, _)| def).collect()
}

fn ambiguous(resolver: &mut Resolver, meaning: Ty) -> Ty {
    let alternatives = resolver.types.alternatives(meaning);
    resolver.types.intern(Kind::Ambiguous(alternatives[..].into()))
}
