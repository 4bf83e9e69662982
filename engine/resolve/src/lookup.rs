//! What a name means in a scope.

use codelake_ir::{
    Def, DefFlags, Expr, ExprId, ImportKind, ScopeId, ScopeKind, SymbolKind, Visibility,
};
use smallvec::SmallVec;

use crate::FileId;
use crate::languages::{ClassScope, Language};
use crate::name::Name;
use crate::resolver::{Question, Resolver, defs_in};
use crate::ty::{DefRef, Kind, Ty};
use crate::unit::{Entry, Item, last_name, outwards};

/// How a name is used, in languages where that decides between definitions.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Space {
    Value,
    Call,
    Type,
    Macro,
    /// After a dot, where a dot only ever follows an instance.
    Field,
    Method,
    /// Called, where a variable of the name turned out not to be a function.
    Function,
}

impl Space {
    pub fn admits(self, language: &Language, def: &Def) -> bool {
        use SymbolKind as K;
        let only_type = matches!(def.kind, K::Interface | K::Trait | K::Alias | K::TypeParameter);
        let is_type = only_type || def.kind.is_nominal() || def.kind == K::Module;
        let is_function = matches!(def.kind, K::Function | K::Method | K::Constructor);
        match self {
            Self::Macro => def.kind == K::Macro,
            Self::Field => def.kind == K::Field,
            Self::Method => is_function && !def.flags.has(DefFlags::STATIC),
            // Such a constructor has the name of its class, and is reached through that.
            _ if def.kind == K::Constructor && language.constructor.is_none() => false,
            Self::Function => is_function || def.kind.is_nominal(),
            _ if def.kind == K::Macro => !language.paths_differ_from_members,
            _ if !language.types_are_separate => true,
            Self::Type => is_type || def.kind == K::Variant,
            _ if language.paths_differ_from_members => {
                is_function
                    || matches!(def.kind, K::Struct | K::Variant | K::Constant | K::Variable)
            }
            Self::Call if language.calls_are_separate => is_function,
            Self::Value if language.calls_are_separate => !is_type && !def.kind.is_callable(),
            Self::Call | Self::Value => !only_type,
        }
    }
}

impl<'p> Resolver<'p> {
    /// What a name, member or path refers to; for any other expression, its value.
    pub(crate) fn meaning(&mut self, file: FileId, expr: ExprId, space: Space) -> Ty {
        let unit = self.unit(file);
        let language = unit.language;
        match unit.ir.expr(expr) {
            Expr::Name { name, scope, at } => self.lookup(file, scope, unit.name(name), at, space),
            Expr::Member { object, name } => self.nested(|this| {
                let object = match space {
                    Space::Type => this.qualifier(file, object),
                    _ => this.type_of(file, object),
                };
                this.dotted_member(language, object, unit.name(name), space)
            }),
            Expr::Path { qualifier, name } => self.nested(|this| {
                let (qualifier, space) = if language.paths_name_methods {
                    (this.type_of(file, qualifier), Space::Call)
                } else {
                    (this.qualifier(file, qualifier), space)
                };
                let member = this.member(language, qualifier, unit.name(name), space);
                if language.has_namespaces { this.nearest_types(file, member) } else { member }
            }),
            Expr::Apply { base, .. } => self.nested(|this| this.meaning(file, base, space)),
            Expr::Def(id) => self.def_meaning(DefRef { file, id }),
            _ if space == Space::Type => self.qualifier(file, expr),
            _ => self.type_of(file, expr),
        }
    }

    /// The meaning as a value, or else as a type or package: `a` in Java's `a.b()` may be either.
    pub(crate) fn value_meaning(&mut self, file: FileId, expr: ExprId, space: Space) -> Ty {
        let meaning = self.meaning(file, expr, space);
        let language = self.language(file);
        if self.types.is_found(meaning)
            || !language.types_are_separate
            || (space == Space::Call && language.calls_are_separate)
        {
            return meaning;
        }
        let is_member = matches!(self.unit(file).ir.expr(expr), Expr::Member { .. });
        if !language.calls_are_separate && (meaning != Ty::MISSING || is_member) {
            return meaning;
        }
        let ty = self.meaning(file, expr, Space::Type);
        match self.kind(ty) {
            // An unknown type is taken to be a dependency's, but an unknown value is not.
            Kind::External { name, .. }
                if meaning == Ty::MISSING && name.is_capitalised() && !is_member =>
            {
                ty
            }
            Kind::Package(_) if meaning != Ty::MISSING => meaning,
            _ if self.types.is_found(ty) => ty,
            _ => meaning,
        }
    }

    /// The module or class that stands before a `::` or, in a written type, a dot.
    pub(crate) fn qualifier(&mut self, file: FileId, expr: ExprId) -> Ty {
        match self.unit(file).ir.expr(expr) {
            Expr::Name { .. } | Expr::Member { .. } | Expr::Path { .. } => {
                let meaning = self.meaning(file, expr, Space::Type);
                self.as_qualifier(meaning)
            }
            Expr::Root | Expr::Module { .. } | Expr::Super { .. } => self.type_of(file, expr),
            _ => {
                let ty = self.written(file, expr);
                self.class_of(ty)
            }
        }
    }

    pub(crate) fn def_meaning(&mut self, def: DefRef) -> Ty {
        self.types.intern(Kind::Def { def, env: Ty::NO_ENV })
    }

    pub(crate) fn lookup(
        &mut self,
        file: FileId,
        start: ScopeId,
        name: Name<'p>,
        at: u32,
        space: Space,
    ) -> Ty {
        let unit = self.unit(file);
        let language = unit.language;
        let sees_locals = match space {
            Space::Type => !language.types_are_separate,
            Space::Call => !language.calls_are_separate,
            _ => space == Space::Value,
        };
        let mut left_function = false;
        let mut may_be_inherited = false;
        let mut innermost_module = None;
        let mut left_class = false;
        let mut outside_class = None;
        for scope in outwards(&unit.ir, start) {
            let kind = unit.ir.scope(scope).kind;
            let found = match (kind, language.class_scope) {
                (ScopeKind::Object, _) | (ScopeKind::Type, ClassScope::Hidden) => continue,
                (ScopeKind::Type, ClassScope::OwnBody)
                    if left_function || self.is_instance_field(file, scope, name) =>
                {
                    continue;
                }
                (ScopeKind::Type | ScopeKind::Module, ClassScope::ImplicitThis)
                    if kind == ScopeKind::Type
                        || (language.modules_are_mixins && scope != ScopeId::FILE) =>
                {
                    // Ruby's constants are found in the classes further out, but its methods are not.
                    if language.modules_are_mixins && left_class && !name.is_capitalised() {
                        continue;
                    }
                    left_class = true;
                    let owner = self.owner(file, scope);
                    let this = self.self_type_of(owner);
                    if language.has_prototypes && self.def(owner).kind == SymbolKind::Impl {
                        outside_class = self.class_def(this);
                    }
                    let this = self.as_receiver(file, start, this);
                    let member = self.member(language, this, name, space);
                    may_be_inherited |= matches!(self.types.get(member), Kind::External { .. });
                    if self.types.is_found(member) { member } else { continue }
                }
                _ => {
                    let entries = self.entries(file, scope, name);
                    let use_site = (!left_function).then_some(start);
                    let local = (sees_locals && !entries.is_empty())
                        .then(|| self.local(file, entries, name, at, use_site));
                    match local.flatten() {
                        Some(ty) => self.types.intern(Kind::Local(ty)),
                        None if kind == ScopeKind::Module => {
                            self.in_module(file, scope, name, space)
                        }
                        None => match self.in_scope(file, scope, entries, name, space) {
                            Ty::MISSING
                                if language.has_implicit_receivers && space != Space::Type =>
                            {
                                self.on_own_receiver(file, scope, name, space)
                            }
                            found => found,
                        },
                    }
                }
            };
            if found != Ty::MISSING {
                return found;
            }
            left_function |= kind == ScopeKind::Function;
            if kind == ScopeKind::Module {
                innermost_module.get_or_insert(scope);
                if language.modules_are_closed && space != Space::Macro {
                    break;
                }
            }
        }
        // `void a::B::f() {}` sees what `B` sees.
        if let Some(class) = outside_class {
            let around = self.def(class).scope;
            let found = self.nested(|this| this.lookup(class.file, around, name, 0, space));
            if self.types.is_found(found) {
                return found;
            }
        }
        match self.global(file, innermost_module.unwrap_or(ScopeId::FILE), name, space) {
            Ty::MISSING if may_be_inherited && space == Space::Call => Ty::EXTERNAL,
            found => found,
        }
    }

    /// Whether the class has the name only through `self.name = ..`, which its body does not see.
    fn is_instance_field(&mut self, file: FileId, class: ScopeId, name: Name) -> bool {
        let mut defs = defs_in(self.entries(file, class, name));
        defs.any(|id| self.def(DefRef { file, id }).flags.has(DefFlags::ASSIGNED))
    }

    /// A module's own names, then its package's, then those of its glob imports.
    fn in_module(&mut self, file: FileId, scope: ScopeId, name: Name<'p>, space: Space) -> Ty {
        self.ask(Question::InModule(file, scope, name.hash, space), |this| {
            let entries = this.entries(file, scope, name);
            let own = this.named(file, entries, space, false);
            if let Some(find) = this.language(file).beyond_file {
                return if this.has_body(own) { own } else { find(this, file, name, space) };
            }
            let shared = this.in_own_package(file, scope, own, name, space);
            if shared == Ty::MISSING {
                this.in_globs(file, scope, name, space, false)
            } else {
                shared
            }
        })
    }

    fn in_scope(
        &mut self,
        file: FileId,
        scope: ScopeId,
        entries: &[Entry],
        name: Name<'p>,
        space: Space,
    ) -> Ty {
        match self.named(file, entries, space, false) {
            Ty::MISSING if self.language(file).blocks_have_globs => {
                self.in_globs(file, scope, name, space, false)
            }
            found => found,
        }
    }

    /// What no scope declares: the language's own names, then its standard library's.
    fn global(&mut self, file: FileId, module: ScopeId, name: Name<'p>, space: Space) -> Ty {
        self.ask(Question::Global(file, module, name.hash, space), |this| {
            let language = this.language(file);
            let found = (language.global)(this, file, module, name, space);
            if found != Ty::MISSING {
                return found;
            }
            match this.in_stub(language, name, space) {
                Ty::MISSING if space == Space::Type || space == Space::Macro => {
                    this.types.external(name)
                }
                found => found,
            }
        })
    }

    pub(crate) fn in_stub(&mut self, language: &Language, name: Name<'p>, space: Space) -> Ty {
        let Some(stub) = self.program.stub(language) else { return Ty::MISSING };
        let entries = self.entries(stub, ScopeId::FILE, name);
        self.named(stub, entries, space, false)
    }

    /// The definitions among a name's entries, else what they import.
    pub(crate) fn named(
        &mut self,
        file: FileId,
        entries: &[Entry],
        space: Space,
        only_visible: bool,
    ) -> Ty {
        if entries.is_empty() {
            return Ty::MISSING;
        }
        let defs = defs_in(entries).map(|id| DefRef { file, id });
        let declared = self.admitted(defs, Ty::NO_ENV, space, only_visible);
        // `name = None` beside an import is only its fallback.
        if declared != Ty::MISSING && !self.is_variable(declared) {
            return self.through_alias(declared, space);
        }
        let imported = self.imported(file, entries, space, only_visible);
        if imported != Ty::MISSING && (declared == Ty::MISSING || imported.is_known()) {
            return imported;
        }
        self.through_alias(declared, space)
    }

    /// Those of the definitions that can be meant, fallbacks last.
    pub(crate) fn admitted(
        &mut self,
        defs: impl Iterator<Item = DefRef>,
        env: Ty,
        space: Space,
        only_visible: bool,
    ) -> Ty {
        let mut found: SmallVec<[(bool, Ty); 2]> = SmallVec::new();
        for def in defs {
            let declared = self.def(def);
            let is_hidden = (only_visible && declared.visibility == Visibility::Private)
                || declared.flags.has(DefFlags::INDIRECT);
            if !is_hidden && space.admits(self.language(def.file), declared) {
                let is_fallback = declared.flags.has(DefFlags::FALLBACK);
                found.push((is_fallback, self.types.intern(Kind::Def { def, env })));
            }
        }
        found.sort_by_key(|candidate| candidate.0);
        let mut found: SmallVec<[Ty; 2]> = found.iter().map(|candidate| candidate.1).collect();
        if found.len() > 1 {
            self.narrow_namesakes(&mut found, space);
        }
        self.types.defs(&found)
    }

    /// The parts of an open type count once, and a call prefers a function to a property.
    fn narrow_namesakes(&mut self, found: &mut SmallVec<[Ty; 2]>, space: Space) {
        let mut is_first_part = true;
        found.retain(|it| match self.first_def(*it) {
            Some((def, env)) if self.def(def).flags.has(DefFlags::OPEN) => {
                let def = self.main_part(def);
                *it = self.types.intern(Kind::Def { def, env });
                std::mem::take(&mut is_first_part)
            }
            _ => true,
        });
        let overloads =
            self.first_def(found[0]).is_some_and(|(def, _)| self.language(def.file).overloads);
        let variables = found.iter().filter(|&&it| self.is_variable(it)).count();
        if overloads && 0 < variables && variables < found.len() {
            found.retain(|&mut it| self.is_variable(it) == (space == Space::Value));
        }
    }

    fn imported(
        &mut self,
        file: FileId,
        entries: &[Entry],
        space: Space,
        only_visible: bool,
    ) -> Ty {
        let unit = self.unit(file);
        let mut imports: SmallVec<[_; 2]> = SmallVec::new();
        for entry in entries {
            if let Item::Import(at) = entry.item {
                let import = &unit.ir.imports[at as usize];
                let is_hidden = only_visible && import.visibility == Visibility::Private;
                if matches!(import.kind, ImportKind::Named(_)) && !is_hidden {
                    imports.push(import);
                }
            }
        }
        imports.sort_by_key(|import| import.flags.has(DefFlags::FALLBACK));
        let mut result = Ty::MISSING;
        for import in imports {
            let meaning = self.nested(|this| this.meaning(file, import.target, space));
            if self.types.is_found(meaning) {
                return meaning;
            }
            // Where one name has one meaning, even a broken import hides the names further out.
            let hides =
                !unit.language.paths_differ_from_members && !unit.language.calls_are_separate;
            result = result.or(if hides { meaning.or(Ty::UNKNOWN) } else { meaning });
        }
        result
    }

    /// Sees through a variable that only gives another name to an import, as
    /// `const { a } = require("b")` and the `a` of `module.exports = { a }` do.
    pub(crate) fn through_alias(&mut self, meaning: Ty, space: Space) -> Ty {
        let Kind::Def { def, .. } = *self.types.get(meaning) else { return meaning };
        let unit = self.unit(def.file);
        if !unit.language.has_exports || !self.is_variable(meaning) || self.def(def).ty.is_some() {
            return meaning;
        }
        let Some(value) = self.def_value(def) else { return meaning };
        let is_property = unit.ir.scope(self.def(def).scope).kind == ScopeKind::Object;
        let is_shorthand = is_property && last_name(&unit.ir, value).is_some();
        if !is_shorthand && !is_required(&unit.ir, value) {
            return meaning;
        }
        let target =
            self.ask(Question::Alias(def, space), |this| this.meaning(def.file, value, space));
        match self.types.get(target) {
            Kind::Missing | Kind::Unknown | Kind::Local(_) => meaning,
            _ => target,
        }
    }

    pub(crate) fn is_variable(&mut self, meaning: Ty) -> bool {
        self.first_def(meaning).is_some_and(|(def, _)| {
            matches!(
                self.def(def).kind,
                SymbolKind::Variable | SymbolKind::Constant | SymbolKind::Field
            )
        })
    }

    pub(crate) fn first_def(&self, meaning: Ty) -> Option<(DefRef, Ty)> {
        match self.types.get(meaning) {
            Kind::Def { def, env } => Some((*def, *env)),
            Kind::Defs(defs) => self.first_def(defs[0]),
            _ => None,
        }
    }
}

/// Whether an expression is `require("a")` or a member of it.
pub fn is_required(ir: &codelake_ir::FileIr, mut expr: ExprId) -> bool {
    loop {
        expr = match ir.expr(expr) {
            Expr::Module { .. } => return true,
            Expr::Member { object: inner, .. } | Expr::Await(inner) => inner,
            _ => return false,
        };
    }
}
