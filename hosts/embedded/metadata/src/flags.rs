//! The flags that we act on (II.23.1). Other bits are kept, without a name.

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct TypeFlags: u32 {
        const SEQUENTIAL_LAYOUT = 0x8;
        const EXPLICIT_LAYOUT = 0x10;
        const INTERFACE = 0x20;
        const ABSTRACT = 0x80;
        const SEALED = 0x100;
        const BEFORE_FIELD_INIT = 0x10_0000;
    }

    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct FieldFlags: u16 {
        const STATIC = 0x10;
        const INIT_ONLY = 0x20;
        const LITERAL = 0x40;
        const HAS_RVA = 0x100;
    }

    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct MethodFlags: u16 {
        const STATIC = 0x10;
        const FINAL = 0x20;
        const VIRTUAL = 0x40;
        const NEW_SLOT = 0x100;
        const CHECK_ACCESS_ON_OVERRIDE = 0x200;
        const ABSTRACT = 0x400;
        const PINVOKE = 0x2000;
        /// Marks a method that looks at its caller's frame.
        const REQUIRE_SECURITY_OBJECT = 0x8000;
    }

    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct MethodImplFlags: u16 {
        const NO_INLINING = 0x8;
        const SYNCHRONIZED = 0x20;
        const NO_OPTIMIZATION = 0x40;
        const AGGRESSIVE_INLINING = 0x100;
        const INTERNAL_CALL = 0x1000;
    }

    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct GenericParamFlags: u16 {
        const COVARIANT = 0x1;
        const CONTRAVARIANT = 0x2;
        const REFERENCE_TYPE = 0x4;
        /// A value type other than `Nullable<T>`.
        const VALUE_TYPE = 0x8;
        const DEFAULT_CONSTRUCTOR = 0x10;
        const ALLOW_BYREF_LIKE = 0x20;
    }
}

impl TypeFlags {
    pub(crate) fn is_nested(self) -> bool {
        self.bits() & 7 > 1
    }
}

impl MethodFlags {
    pub fn is_public(self) -> bool {
        self.bits() & 7 == 6
    }

    pub fn is_private(self) -> bool {
        self.bits() & 7 <= 1
    }
}

impl MethodImplFlags {
    pub fn is_il(self) -> bool {
        self.bits() & 3 == 0
    }

    /// The runtime supplies the code, as for the methods of a delegate.
    pub fn is_runtime(self) -> bool {
        self.bits() & 3 == 3
    }
}
