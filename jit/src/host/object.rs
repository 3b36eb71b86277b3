//! The layout of objects, which every host shares. Offsets are from the object's reference, where its type handle is.

/// Just below the reference lies a header, which is zero in a new object.
pub const HEADER_BYTES: u32 = 8;
/// Of an object's start, and so of its size.
pub const ALIGNMENT: u32 = 8;
/// The value in a box, and the first field of a class.
pub const DATA: u32 = 8;
/// The 32-bit count of elements of an array, or of characters of a string.
pub const LENGTH: u32 = 8;
pub const STRING_CHARACTERS: u32 = 12;
/// In a multi-dimensional array the 32-bit lengths stand here, then the lower bounds, and then the elements.
pub const ARRAY_ELEMENTS: u32 = 16;
/// An access at a smaller offset from null faults, and the host turns the fault into a `NullReferenceException`.
pub const NULL_GUARD_BYTES: u32 = 2048;
