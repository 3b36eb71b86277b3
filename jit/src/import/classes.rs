//! What is known about the classes of references. A fact holds for every value that its variable takes.

use ir::Value;
use rustc_hash::FxHashMap;

use crate::host::{Host, KnownClass, Scope, Variable};

#[derive(Clone, Copy)]
enum Fact {
    Known(KnownClass),
    /// The host is asked only when the class matters, as it may have to load it.
    DeclaredAs(Scope, Variable),
}

#[derive(Default)]
pub(super) struct Classes(FxHashMap<Value, Fact>);

impl Classes {
    pub fn set(&mut self, value: Value, class: Option<KnownClass>) {
        self.0.extend(class.map(|class| (value, Fact::Known(class))));
    }

    pub fn declare(&mut self, value: Value, scope: Scope, variable: Variable) {
        self.0.insert(value, Fact::DeclaredAs(scope, variable));
    }

    /// `to` is only ever null or a copy of `from`. A declared class gives way only to an exact one.
    pub fn inherit(&mut self, to: Value, from: Value) {
        if let Some(&fact) = self.0.get(&from).filter(|_| self.is_exact(from) || !self.0.contains_key(&to)) {
            self.0.insert(to, fact);
        }
    }

    pub fn is_exact(&self, value: Value) -> bool {
        matches!(self.0.get(&value), Some(Fact::Known(KnownClass { is_exact: true, .. })))
    }

    /// A class that does not load is unknown, since the code may run without it.
    pub fn of(&mut self, host: &dyn Host, value: Value) -> Option<KnownClass> {
        match *self.0.get(&value)? {
            Fact::Known(class) => Some(class),
            Fact::DeclaredAs(scope, variable) => {
                let class = host.declared_class(scope, variable).ok().flatten().map(KnownClass::declared);
                self.0.remove(&value);
                self.set(value, class);
                class
            }
        }
    }
}
