//! Packages, namespaces and open types: scopes that many files add to.
//!
//! Each file offers its definitions under the dotted name of their scope, so finding one costs the
//! same however many files share that scope.

use codelake_ir::{DefFlags, DefId, FileIr, Key, ScopeId, ScopeKind, SymbolKind, Visibility};
use rustc_hash::FxHashSet;

use crate::key::{self, Catalogue};
use crate::languages::{self, Language};
use crate::lookup::Space;
use crate::name::Name;
use crate::resolver::{Question, Resolver};
use crate::ty::{DefRef, Kind, Ty};
use crate::unit::outwards;
use crate::{FileId, paths};

/// The dotted name of a scope, in a language that has packages.
pub fn package_of_scope(path: &str, ir: &FileIr, scope: ScopeId) -> Option<String> {
    let mut package = (languages::of(ir).package)(path, ir)?;
    let around: Vec<ScopeId> = outwards(ir, scope).collect();
    for scope in around.iter().rev().skip(1).map(|&scope| ir.scope(scope)) {
        if matches!(scope.kind, ScopeKind::Module | ScopeKind::Type) {
            package = subpackage(&package, ir.names.get(ir.def(scope.owner).name));
        }
    }
    Some(package)
}

pub fn subpackage(package: &str, name: &str) -> String {
    if package.is_empty() || name.is_empty() {
        format!("{package}{name}")
    } else {
        format!("{package}.{name}")
    }
}

/// Where a namespace's private definitions are offered, to the file's other parts of it.
fn private_place(package: &str, path: &str) -> String {
    format!("{package}#{path}")
}

pub fn add_offers(path: &str, ir: &FileIr, offers: &mut Vec<(Key, DefId)>) {
    let Some(package) = package_of_scope(path, ir, ScopeId::FILE) else { return };
    let language = languages::of(ir);
    let mut offer = |place: &str, name, id| {
        offers.push((key::offer(Catalogue::Package, language.family, place, name), id));
    };
    offer(&package, Name::EMPTY, DefId::FILE);
    for (dot, _) in package.match_indices('.').filter(|_| language.has_namespaces) {
        offer(&package[..dot], Name::EMPTY, DefId::FILE);
    }
    let functions =
        ir.defs.iter().filter(|def| language.modules_are_mixins && def.kind.is_callable());
    let with_functions: FxHashSet<ScopeId> = functions.map(|def| def.scope).collect();
    for (def, id) in ir.defs.iter().zip((0..).map(DefId)).skip(1) {
        let (name, scope) = (ir.names.get(def.name), ir.scope(def.scope));
        let in_open_type =
            scope.kind == ScopeKind::Type && ir.def(scope.owner).flags.has(DefFlags::OPEN);
        let is_shared = scope.kind == ScopeKind::Module || in_open_type;
        if !is_shared
            || name.is_empty()
            || matches!(def.kind, SymbolKind::Impl | SymbolKind::TypeParameter)
        {
            continue;
        }
        let place = package_of_scope(path, ir, def.scope).unwrap_or_default();
        if def.kind == SymbolKind::Module && language.has_namespaces {
            offer(&subpackage(&place, name), Name::EMPTY, DefId::FILE);
            // Thousands of files may open a namespace, so only a mixin's openings are worth finding.
            if def.extends.is_empty() && !def.body.is_some_and(|it| with_functions.contains(&it)) {
                continue;
            }
        }
        let is_private = def.visibility == Visibility::Private && language.private_means_file;
        match (is_private, def.scope) {
            (true, ScopeId::FILE) => {}
            (true, _) if !language.modules_are_mixins => {
                offer(&private_place(&place, path), Name::new(name), id);
            }
            _ => offer(&place, Name::new(name), id),
        }
    }
}

impl<'p> Resolver<'p> {
    pub(crate) fn package_member(
        &mut self,
        language: &'static Language,
        package: Ty,
        name: Name<'p>,
        space: Space,
    ) -> Ty {
        self.ask(Question::InPackage(language.id(), package, name.hash, space), |this| {
            let Kind::Package(place) = this.kind(package) else { return Ty::UNKNOWN };
            match this.offered_in(language, &place, name, space) {
                Ty::MISSING => (language.submodule)(this, package, name, space),
                found => found,
            }
        })
    }

    pub(crate) fn package_type(
        &mut self,
        language: &Language,
        package: &str,
        name: Name<'p>,
    ) -> Ty {
        self.offered_in(language, package, name, Space::Type)
    }

    pub(crate) fn offered_in(
        &mut self,
        language: &Language,
        package: &str,
        name: Name<'p>,
        space: Space,
    ) -> Ty {
        let defs = self.offered_defs(language, package, name);
        match self.admitted(defs.into_iter(), Ty::NO_ENV, space, false) {
            Ty::MISSING => self.inner_namespace(language, package, name, space),
            found => found,
        }
    }

    /// Adds to what a file declares itself (`own`) what the other files of its package do.
    pub(crate) fn in_own_package(
        &mut self,
        file: FileId,
        scope: ScopeId,
        own: Ty,
        name: Name<'p>,
        space: Space,
    ) -> Ty {
        let is_settled = match self.first_def(own) {
            Some((def, _)) if def.file == file => {
                let language = self.language(file);
                self.has_body(own) && !language.overloads && !language.has_namespaces
            }
            _ => own != Ty::MISSING,
        };
        if is_settled { own } else { self.with_package(file, scope, own, name, space) }
    }

    fn with_package(
        &mut self,
        file: FileId,
        scope: ScopeId,
        own: Ty,
        name: Name<'p>,
        space: Space,
    ) -> Ty {
        let unit = self.read_file(file);
        let Some(mut package) = package_of_scope(&unit.path, &unit.ir, scope) else { return own };
        if self.is_stub(file) || unit.ir.scope(scope).kind != ScopeKind::Module {
            return own;
        }
        if scope != ScopeId::FILE && unit.language.private_means_file {
            let private =
                self.offered_defs(unit.language, &private_place(&package, &unit.path), name);
            let private = self.admitted(private.into_iter(), Ty::NO_ENV, space, false);
            if private != Ty::MISSING {
                return private;
            }
        }
        let mut shared = self.offered_in(unit.language, &package, name, space);
        while shared == Ty::MISSING && unit.language.packages_nest && !package.is_empty() {
            package.truncate(package.rfind('.').unwrap_or(0));
            shared = self.offered_in(unit.language, &package, name, space);
        }
        let is_private = |this: &mut Self, meaning| {
            this.first_def(meaning)
                .is_some_and(|(def, _)| this.def(def).visibility == Visibility::Private)
        };
        if shared == Ty::MISSING || is_private(self, own) {
            return own;
        }
        self.nearest_types(file, shared)
    }

    /// Where separate programs of one repository declare the same type, a file means the nearest.
    pub(crate) fn nearest_types(&mut self, file: FileId, meaning: Ty) -> Ty {
        if !matches!(self.types.get(meaning), Kind::Defs(_)) {
            return meaning;
        }
        let mut defs = self.types.alternatives(meaning);
        if self.first_def(meaning).is_some_and(|(def, _)| self.def(def).kind.is_nominal()) {
            let path = self.path(file);
            let follows_includes = defs.len() > 1 && self.language(file).has_prototypes;
            let included =
                if follows_includes { self.included_files(file) } else { self.types.none.clone() };
            defs.sort_by_key(|&it| {
                let other = self.first_def(it).map_or(file, |(def, _)| def.file);
                (
                    other != file,
                    !self.is_among(other, &included),
                    usize::MAX - paths::shared_depth(path, self.path(other)),
                )
            });
        }
        self.types.defs(&defs)
    }

    pub(crate) fn offered_defs(
        &mut self,
        language: &Language,
        package: &str,
        name: Name,
    ) -> Vec<DefRef> {
        // A syntax error can leave an empty name, under which every file of a package is offered.
        if name.text.is_empty() {
            return Vec::new();
        }
        self.offered(key::offer(Catalogue::Package, language.family, package, name))
    }

    /// The namespace of this name inside a package, if anything is in it.
    pub(crate) fn inner_namespace(
        &mut self,
        language: &Language,
        package: &str,
        name: Name,
        space: Space,
    ) -> Ty {
        let may_be_one = !name.text.is_empty() && matches!(space, Space::Type | Space::Value);
        if !language.has_namespaces || !may_be_one {
            return Ty::MISSING;
        }
        let inner = subpackage(package, name.text);
        let key = key::offer(Catalogue::Package, language.family, &inner, Name::EMPTY);
        if self.is_offered(key) { self.package(&inner) } else { Ty::MISSING }
    }

    /// The dotted name under which a type's members are offered.
    pub(crate) fn package_of_type(&mut self, def: DefRef) -> Option<String> {
        let (body, unit) = (self.def(def).body?, self.read_file(def.file));
        package_of_scope(&unit.path, &unit.ir, body)
    }

    /// The declarations that make up one type, where interfaces merge or classes reopen.
    pub(crate) fn parts_of(&mut self, def: DefRef) -> Vec<DefRef> {
        let (declared, language) = (self.def(def), self.language(def.file));
        let mut parts = if declared.flags.has(DefFlags::OPEN) {
            let (unit, name) = (self.read_file(def.file), self.def_name(def));
            let package = package_of_scope(&unit.path, &unit.ir, declared.scope);
            self.offered_defs(language, &package.unwrap_or_default(), name)
        } else if language.declarations_merge {
            let name = self.def_name(def);
            let defs = crate::resolver::defs_in(self.entries(def.file, declared.scope, name));
            defs.map(|id| DefRef { file: def.file, id }).collect()
        } else {
            return vec![def];
        };
        parts.retain(|&it| it != def && self.def(it).kind.is_nominal());
        parts.insert(0, def);
        parts
    }

    /// The one part that stands for an open type: that in the file with the shortest path, which
    /// by custom is named after it.
    pub(crate) fn main_part(&mut self, def: DefRef) -> DefRef {
        if !self.def(def).flags.has(DefFlags::OPEN) {
            return def;
        }
        let main = self.ask(Question::MainPart(def), |this| {
            let mut parts = this.parts_of(def);
            let arity = this.def(def).generics.len();
            parts.retain(|&it| this.def(it).generics.len() == arity);
            let main = parts.into_iter().min_by_key(|part| {
                let path = this.path(part.file);
                (path.len(), path, part.id)
            });
            this.def_meaning(main.unwrap_or(def))
        });
        self.first_def(main).map_or(def, |(main, _)| main)
    }
}
