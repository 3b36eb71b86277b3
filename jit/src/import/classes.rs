//! What is known about the classes of references, and the lengths of arrays. A fact holds for every value that its
//! variable takes.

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
pub(super) struct Classes {
    facts: FxHashMap<Value, Fact>,
    lengths: FxHashMap<Value, u32>,
}

impl Classes {
    pub fn set(&mut self, value: Value, class: Option<KnownClass>) {
        self.facts.extend(class.map(|class| (value, Fact::Known(class))));
    }

    pub fn declare(&mut self, value: Value, scope: Scope, variable: Variable) {
        self.facts.insert(value, Fact::DeclaredAs(scope, variable));
    }

    /// `to` is only ever null or a copy of `from`. A declared class gives way only to an exact one.
    pub fn inherit(&mut self, to: Value, from: Value) {
        self.set_length(to, self.length(from));
        if let Some(&fact) = self.facts.get(&from).filter(|_| self.is_exact(from) || !self.facts.contains_key(&to)) {
            self.facts.insert(to, fact);
        }
    }

    pub fn set_length(&mut self, value: Value, length: Option<u32>) {
        self.lengths.extend(length.map(|length| (value, length)));
    }

    /// That of an array or string, unless it is null.
    pub fn length(&self, value: Value) -> Option<u32> {
        self.lengths.get(&value).copied()
    }

    pub fn is_exact(&self, value: Value) -> bool {
        matches!(self.facts.get(&value), Some(Fact::Known(KnownClass { is_exact: true, .. })))
    }

    /// A class that does not load is unknown, since the code may run without it.
    pub fn of(&mut self, host: &dyn Host, value: Value) -> Option<KnownClass> {
        match *self.facts.get(&value)? {
            Fact::Known(class) => Some(class),
            Fact::DeclaredAs(scope, variable) => {
                let class = host.declared_class(scope, variable).ok().flatten().map(KnownClass::declared);
                self.facts.remove(&value);
                self.set(value, class);
                class
            }
        }
    }
}
