//! The evaluation stack.
//!
//! Loads are not copied: an entry may name a local, or a struct in memory. So an instruction that changes either first
//! has the stack copy what it still holds of it.

use std::rc::Rc;

use ir::{Access, Address, Type, Value};

use super::layouts::Shape;
use super::place::{Item, StructValue};
use super::{Builder, boxing, tokens};
use crate::host::{BoxPlan, ClassHandle, MethodHandle, Result, Token, TokenPlan};
use crate::{Decline, DeclineKind};

/// Each store looks at the whole stack.
const MAX_DEPTH: usize = 4096;

#[derive(Clone, Debug)]
pub(super) struct Entry {
    pub item: Item,
    pub meaning: Meaning,
}

/// What an entry's item stands for. Objects are made only when they are popped, since the instruction that consumes
/// one can often do without it.
#[derive(Clone, Debug)]
pub(super) enum Meaning {
    Itself,
    /// Itself, and known to be the code of this method.
    Function(MethodHandle),
    /// A box that holds the item. The token is that of the `box`.
    Boxed(Rc<BoxPlan>, Token),
    /// The `System.Type` of the item, a type handle.
    TypeObject(Option<ClassHandle>),
    /// What `ldtoken` makes of the item, a handle.
    Token(Rc<TokenPlan>),
}

impl Entry {
    pub fn plain(item: impl Into<Item>) -> Self {
        Self { item: item.into(), meaning: Meaning::Itself }
    }

    pub fn materialize(&self, builder: &mut Builder) -> Result<Item> {
        match &self.meaning {
            Meaning::Itself | Meaning::Function(_) => Ok(self.item),
            Meaning::Boxed(plan, _) => boxing::allocate_box(builder, plan, self.item).map(Item::Scalar),
            Meaning::TypeObject(class) => tokens::type_object(builder, *class, self.item.scalar()?).map(Item::Scalar),
            Meaning::Token(plan) => tokens::handle_struct(builder, plan, self.item.scalar()?),
        }
    }

    /// As an argument or result of an inlined callee. A box stays unmade only if the entry `is_used_once`.
    pub fn passed_as(&self, builder: &mut Builder, shape: Shape, is_used_once: bool) -> Result<Self> {
        let item = match (&self.meaning, shape) {
            (Meaning::TypeObject(_), Shape::Scalar(Access::Ref)) => return Ok(self.clone()),
            (Meaning::Boxed(plan, _), Shape::Scalar(Access::Ref)) if is_used_once && !boxing::needs_context(plan) => {
                return Ok(self.clone());
            }
            _ => self.materialize(builder)?,
        };
        Ok(Self::plain(match shape {
            Shape::Scalar(access) => builder.normalize(item.scalar()?, access)?.into(),
            Shape::Struct(layout) => {
                let is_exposed = item.is_exposed();
                Item::Struct(StructValue { address: item.struct_address(builder, layout)?, layout, is_exposed })
            }
        }))
    }

    fn names(&self, variable: Value) -> bool {
        match self.item {
            Item::Scalar(value) => value == variable,
            Item::Struct(value) => value.address.base == variable || value.address.index == Some(variable),
        }
    }
}

#[derive(Clone, Debug, Default)]
pub(super) struct Stack {
    pub entries: Vec<Entry>,
}

fn underflow() -> Decline {
    Decline::invalid("the evaluation stack underflows")
}

impl Stack {
    pub fn push(&mut self, item: impl Into<Item>) {
        self.entries.push(Entry::plain(item));
    }

    pub fn push_as(&mut self, item: impl Into<Item>, meaning: Meaning) {
        self.entries.push(Entry { item: item.into(), meaning });
    }

    pub fn check_depth(&self, max_stack: u32) -> Result<()> {
        if self.entries.len() > max_stack as usize {
            return Err(Decline::invalid("the stack is deeper than .maxstack"));
        }
        if self.entries.len() <= MAX_DEPTH {
            return Ok(());
        }
        Err(Decline::new(DeclineKind::Limit, format!("more than {MAX_DEPTH} values on the evaluation stack")))
    }

    /// The entry that has `depth` others above it.
    pub fn peek(&self, depth: usize) -> Result<&Entry> {
        self.entries.iter().nth_back(depth).ok_or_else(underflow)
    }

    pub fn peek_mut(&mut self, depth: usize) -> Result<&mut Entry> {
        self.entries.iter_mut().nth_back(depth).ok_or_else(underflow)
    }

    /// The top `count` entries, from the deepest.
    pub fn top(&self, count: usize) -> Result<&[Entry]> {
        Ok(&self.entries[self.entries.len().checked_sub(count).ok_or_else(underflow)?..])
    }

    pub fn pop_entry(&mut self) -> Result<Entry> {
        self.entries.pop().ok_or_else(underflow)
    }

    pub fn discard(&mut self, count: usize) -> Result<()> {
        self.entries.truncate(self.entries.len().checked_sub(count).ok_or_else(underflow)?);
        Ok(())
    }

    pub fn pop(&mut self, builder: &mut Builder) -> Result<Item> {
        self.pop_entry()?.materialize(builder)
    }

    pub fn pop_scalar(&mut self, builder: &mut Builder) -> Result<Value> {
        self.pop(builder)?.scalar()
    }

    pub fn pop_as(&mut self, builder: &mut Builder, ty: Type) -> Result<Value> {
        let value = self.pop_scalar(builder)?;
        builder.coerce(value, ty)
    }

    /// An `i32`, or else an `i64`.
    pub fn pop_integer(&mut self, builder: &mut Builder) -> Result<Value> {
        let value = self.pop_scalar(builder)?;
        if builder.type_of(value) == Type::I32 { Ok(value) } else { builder.coerce(value, Type::I64) }
    }

    /// An object, a byref or a native integer, with the type that it has.
    pub fn pop_pointer(&mut self, builder: &mut Builder) -> Result<Value> {
        let value = self.pop_scalar(builder)?;
        if builder.type_of(value).is_pointer_sized() { Ok(value) } else { builder.coerce(value, Type::I64) }
    }

    pub fn duplicate(&mut self, builder: &mut Builder) -> Result<()> {
        let item = match self.pop(builder)? {
            // Another thread could change it between the two reads.
            item @ Item::Struct(value) if value.is_exposed => item.snapshot(builder),
            item => item,
        };
        self.push(item);
        self.push(item);
        Ok(())
    }

    pub fn holds(&self, variable: Value) -> bool {
        self.entries.iter().any(|entry| entry.names(variable))
    }

    /// Call this before assigning a variable.
    pub fn release_variable(&mut self, builder: &mut Builder, variable: Value) {
        self.snapshot_where(builder, 0, |_, entry| entry.names(variable));
    }

    /// Call this before assigning the local in a slot.
    pub fn release_slot(&mut self, builder: &mut Builder, slot: Value) {
        let slot_of = |builder: &Builder, address| builder.function.slot_of(address).map(|(slot, _)| slot);
        self.snapshot_where(builder, 0, |builder, entry| {
            matches!(entry.item, Item::Struct(value)
                if slot_of(builder, value.address) == slot_of(builder, Address::new(slot, 0)))
        });
    }

    /// Call this before a store or a call, which is to consume the top `operands` entries first.
    pub fn release_memory(&mut self, builder: &mut Builder, operands: usize) {
        self.snapshot_where(builder, operands, |_, entry| entry.item.is_exposed());
    }

    fn snapshot_where(&mut self, builder: &mut Builder, spared: usize, is_at_risk: impl Fn(&Builder, &Entry) -> bool) {
        for entry in self.entries.iter_mut().rev().skip(spared) {
            if is_at_risk(builder, entry) {
                entry.item = entry.item.snapshot(builder);
            }
        }
    }
}
