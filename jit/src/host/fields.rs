//! The plans of field accesses and of class initialisation.

use super::{HelperCall, IlType, KnownClass, Lookup, ObjectConstant, Symbol};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FieldAccess {
    Load,
    Store,
    Address,
}

#[derive(Clone, Debug)]
pub struct FieldPlan {
    pub ty: IlType,
    /// For a reference, if the host has it at hand.
    pub class: Option<KnownClass>,
    /// That of an array or string in a field that can no longer change.
    pub length: Option<u32>,
    pub storage: FieldStorage,
    /// What must run before a static is touched, unless its [`StaticBase`] sees to that.
    pub class_init: Option<ClassInit>,
    pub denied: Option<HelperCall>,
}

#[derive(Clone, Debug)]
pub enum FieldStorage {
    /// From the object's reference, or from the start of a struct.
    Instance { offset: u32 },
    /// At `offset` from `base`. If `boxed`, that location holds a reference to a box with the value in it.
    Static { base: StaticBase, offset: u32, boxed: bool },
    /// For a load only: a number, or a null reference, that can no longer change. These are its bytes, little-endian.
    Constant(u64),
    /// For a load only: a reference that can no longer change.
    Object(ObjectConstant),
}

#[derive(Clone, Debug)]
pub enum StaticBase {
    /// Memory that never moves.
    Address(Symbol),
    /// The same, in shared code. The fallback may initialise the class.
    Lookup(Lookup),
    /// The call returns a byref, and the same one each time on one thread. It may initialise the class.
    Helper(HelperCall),
}

#[derive(Clone, Debug)]
pub struct ClassInit {
    /// Lets the code skip the call.
    pub done: Option<InitFlag>,
    pub call: HelperCall,
}

/// The class is initialised if the 32 bits at `address` have a bit of `mask` set. No other class has that address.
#[derive(Clone, Debug)]
pub struct InitFlag {
    pub address: Symbol,
    pub mask: u32,
}

#[derive(Clone, Debug)]
pub struct InitialData {
    pub address: Symbol,
    pub size: u32,
}
