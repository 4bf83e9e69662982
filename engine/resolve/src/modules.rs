//! What modules hold, seen from outside.

use codelake_ir::{DefFlags, Expr, Import, ImportKind, ScopeId, SymbolKind, Visibility};
use rustc_hash::FxHashSet;

use crate::FileId;
use crate::languages::Language;
use crate::locals::bindings_in;
use crate::lookup::Space;
use crate::name::Name;
use crate::namespaces::package_of_scope;
use crate::resolver::{Question, Resolver, defs_in};
use crate::ty::{DefRef, Kind, Ty, Tys};
use crate::unit::{GLOBS, Item};

/// The name of the export that stands for the whole module, as `module.exports = a` makes.
pub const WHOLE_MODULE: Name<'static> = Name::new("=");

impl<'p> Resolver<'p> {
    pub(crate) fn locate(&mut self, file: FileId, specifier: Name<'p>) -> Ty {
        self.ask(Question::Located(file, specifier.hash), |this| {
            (this.language(file).locate)(this, file, specifier.text)
        })
    }

    /// The module that a file is, if it is code.
    pub(crate) fn module_at(&mut self, path: &str) -> Option<Ty> {
        let file = self.file_at(path)?;
        (!self.unit(file).ir.scopes.is_empty()).then(|| self.file_module(file))
    }

    pub(crate) fn file_module(&mut self, file: FileId) -> Ty {
        self.types.intern(Kind::Module { file, scope: ScopeId::FILE })
    }

    pub(crate) fn package(&mut self, name: &str) -> Ty {
        self.types.intern(Kind::Package(name.into()))
    }

    /// The standard library, whose stub keeps all of its modules in one scope.
    pub(crate) fn standard_library(&mut self, language: &Language) -> Ty {
        self.program.stub(language).map_or(Ty::EXTERNAL, |stub| self.file_module(stub))
    }

    /// The module that a `mod` or `namespace` declares.
    pub(crate) fn declared_module(&mut self, def: DefRef) -> Ty {
        let Some(scope) = self.def(def).body else {
            return (self.language(def.file).locate_declared)(self, def);
        };
        let unit = self.read_file(def.file);
        match package_of_scope(&unit.path, &unit.ir, scope) {
            Some(package) => self.package(&package),
            None => self.types.intern(Kind::Module { file: def.file, scope }),
        }
    }

    pub(crate) fn module_member(&mut self, module: Ty, name: Name<'p>, space: Space) -> Ty {
        let Kind::Module { file, scope } = self.kind(module) else { return Ty::UNKNOWN };
        let found = self.exported(file, scope, name, space, false);
        if self.types.is_found(found) {
            return found;
        }
        let language = self.language(file);
        match (language.submodule)(self, module, name, space) {
            Ty::MISSING if self.is_stub(file) => self.types.external(name),
            Ty::MISSING => found,
            submodule => submodule,
        }
    }

    pub(crate) fn exported(
        &mut self,
        file: FileId,
        scope: ScopeId,
        name: Name<'p>,
        space: Space,
        only_visible: bool,
    ) -> Ty {
        self.ask(Question::Exported(file, scope, name.hash, space, only_visible), |this| {
            let language = this.language(file);
            if language.has_exports && scope == ScopeId::FILE {
                return this.explicit_export(file, name, space);
            }
            let entries = this.entries(file, scope, name);
            match this.named(file, entries, space, only_visible && language.imports_are_private) {
                Ty::MISSING => match bindings_in(entries).next() {
                    Some(index) => {
                        let ty = this.binding_type(file, index);
                        this.types.intern(Kind::Local(ty))
                    }
                    None if language.globs_are_shallow => Ty::MISSING,
                    None => this.in_globs(file, scope, name, space, only_visible),
                },
                found => found,
            }
        })
    }

    /// In a language where a file shares only what it exports.
    fn explicit_export(&mut self, file: FileId, name: Name<'p>, space: Space) -> Ty {
        let exported = self.export_statement(file, name, space);
        if exported != Ty::MISSING {
            return exported;
        }
        let defs = defs_in(self.entries(file, ScopeId::FILE, name)).map(|id| DefRef { file, id });
        let is_ambient = self.path(file).ends_with(".d.ts");
        let declared = self.admitted(defs, Ty::NO_ENV, space, !is_ambient);
        if declared != Ty::MISSING {
            return self.through_alias(declared, space);
        }
        let whole = self.export_statement(file, WHOLE_MODULE, Space::Value);
        if name.text == "default" {
            return if whole == Ty::MISSING { self.file_module(file) } else { whole };
        }
        if whole != Ty::MISSING {
            let object = self.value_of(whole);
            return self.member(self.language(file), object, name, space);
        }
        let mut result = Ty::MISSING;
        for (index, import) in self.imports_named(file, ScopeId::FILE, GLOBS) {
            if import.kind == ImportKind::ExportAll {
                let module = self.glob_target(file, index);
                let found = self.member(self.language(file), module, name, space);
                if self.types.is_found(found) {
                    return found;
                }
                result = result.or(found);
            }
        }
        result
    }

    pub(crate) fn export_statement(&mut self, file: FileId, name: Name<'p>, space: Space) -> Ty {
        let mut result = Ty::MISSING;
        for (_, import) in self.imports_named(file, ScopeId::FILE, name) {
            if matches!(import.kind, ImportKind::Export(_)) && !self.types.is_found(result) {
                result = self.nested(|this| this.meaning(file, import.target, space));
            }
        }
        result
    }

    pub(crate) fn imports_named(
        &mut self,
        file: FileId,
        scope: ScopeId,
        name: Name,
    ) -> impl Iterator<Item = (u32, &'p Import)> + use<'p> {
        let imports = &self.unit(file).ir.imports;
        self.entries(file, scope, name).iter().filter_map(move |entry| match entry.item {
            Item::Import(at) => Some((at, &imports[at as usize])),
            _ => None,
        })
    }

    /// What a scope's glob imports bring in. One from outside the project proves nothing about a name.
    pub(crate) fn in_globs(
        &mut self,
        file: FileId,
        scope: ScopeId,
        name: Name<'p>,
        space: Space,
        only_visible: bool,
    ) -> Ty {
        let language = self.language(file);
        let mut globs: Vec<_> = self.imports_named(file, scope, GLOBS).collect();
        if language.last_glob_wins {
            globs.reverse();
        }
        globs.sort_by_key(|(_, import)| import.flags.has(DefFlags::FALLBACK));
        for (index, import) in globs {
            let is_private =
                language.imports_are_private && import.visibility == Visibility::Private;
            if import.kind != ImportKind::Glob || (only_visible && is_private) {
                continue;
            }
            let target = self.glob_target(file, index);
            let (found, is_proof) = match self.kind(target) {
                Kind::Module { file: other, .. } if self.is_stub(other) => continue,
                Kind::Module { file: other, scope: inner } => {
                    let is_outsider =
                        only_visible || !(language.sees_private)(self, file, scope, target);
                    (self.exported(other, inner, name, space, is_outsider), true)
                }
                Kind::Package(package) => (self.offered_in(language, &package, name, space), true),
                _ => (self.member(language, target, name, space), false),
            };
            if !language.globs_bring_namespaces && matches!(self.types.get(found), Kind::Package(_))
            {
                continue;
            }
            if self.types.is_found(found) || (is_proof && found.is_known()) {
                return found;
            }
        }
        Ty::MISSING
    }

    /// A file and those that it includes, directly or not, for [`Self::is_among`].
    pub(crate) fn included_files(&mut self, file: FileId) -> Tys {
        let all = self.ask(Question::AllIncluded(file), |this| {
            let mut found = vec![(file, this.file_module(file))];
            let (mut seen, mut next) = (FxHashSet::from_iter([file]), 0);
            while let Some(&(includer, _)) = found.get(next) {
                for &module in this.direct_includes(includer).iter() {
                    found.extend(
                        this.file_of(module).filter(|&it| seen.insert(it)).map(|it| (it, module)),
                    );
                }
                next += 1;
            }
            found.sort_unstable_by_key(|&(file, _)| file);
            this.types.intern(Kind::Tuple(found.into_iter().map(|(_, module)| module).collect()))
        });
        self.items(all)
    }

    pub(crate) fn is_among(&self, file: FileId, included: &Tys) -> bool {
        included.binary_search_by_key(&Some(file), |&module| self.file_of(module)).is_ok()
    }

    fn direct_includes(&mut self, file: FileId) -> Tys {
        let all = self.ask(Question::Includes(file), |this| {
            let ir = &this.unit(file).ir;
            let imports = this.imports_named(file, ScopeId::FILE, GLOBS);
            let targets = imports
                .filter(|(_, import)| matches!(ir.expr(import.target), Expr::Module { .. }))
                .map(|(index, _)| this.glob_target(file, index))
                .collect();
            this.types.intern(Kind::Tuple(targets))
        });
        self.items(all)
    }

    fn file_of(&self, module: Ty) -> Option<FileId> {
        match *self.types.get(module) {
            Kind::Module { file, .. } => Some(file),
            _ => None,
        }
    }

    pub(crate) fn glob_target(&mut self, file: FileId, index: u32) -> Ty {
        self.ask(Question::Glob(file, index), |this| {
            this.qualifier(file, this.unit(file).ir.imports[index as usize].target)
        })
    }

    /// Whether any of the definitions is more than a prototype or signature.
    pub(crate) fn has_body(&mut self, meaning: Ty) -> bool {
        self.types.alternatives(meaning).into_iter().any(|it| {
            self.first_def(it)
                .is_some_and(|(def, _)| !self.def(def).flags.has(DefFlags::DECLARATION))
        })
    }

    /// The file that an import names, before any re-export is followed.
    pub(crate) fn imported_file(
        &mut self,
        file: FileId,
        expr: codelake_ir::ExprId,
    ) -> Option<FileId> {
        let named = self.meaning(file, expr, Space::Type);
        let is_module = |this: &mut Self, (def, _)| this.def(def).kind == SymbolKind::Module;
        let mut module = named;
        if self.first_def(named).is_some_and(|def| is_module(self, def)) {
            module = self.as_qualifier(named);
        }
        let written = self.unit(file).ir.expr(expr);
        if let Expr::Member { object, .. } | Expr::Path { qualifier: object, .. } = written
            && !matches!(self.types.get(module), Kind::Module { .. })
        {
            module = self.qualifier(file, object);
        }
        match *self.types.get(module) {
            Kind::Module { file: other, .. } if other != file && !self.is_stub(other) => {
                Some(other)
            }
            _ => None,
        }
    }
}
