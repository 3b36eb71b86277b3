//! Arm's procedure call standard for AArch64, as Linux uses it.

use ir::{Function, Layout, ParamType, Place, Type};

use super::pieces::word_type;
use super::{Assignment, Convention, Passing, Piece, Pieces};

pub(crate) struct Aapcs64;

/// Of each kind.
const REGISTERS: u8 = 8;
const MAX_FLOAT_MEMBERS: usize = 4;
const MAX_BYTES_BY_VALUE: u32 = 16;

/// What the arguments so far have taken.
#[derive(Default)]
struct Taken {
    integers: u8,
    floats: u8,
    stack_bytes: u32,
}

impl Taken {
    /// The first of `count` registers. Once something has not fitted, nothing later gets a register of that kind.
    fn registers(&mut self, is_float: bool, count: u8) -> Option<u8> {
        let next = if is_float { &mut self.floats } else { &mut self.integers };
        let first = std::mem::replace(next, REGISTERS.min(*next + count));
        (first + count <= REGISTERS).then_some(first)
    }

    fn stack(&mut self, bytes: u32, align: u32) -> u32 {
        let offset = self.stack_bytes.next_multiple_of(align.clamp(8, 16));
        self.stack_bytes = offset + bytes.next_multiple_of(8);
        offset
    }

    fn scalar(&mut self, ty: Type) -> Place {
        match self.registers(ty.is_float(), 1) {
            Some(number) if ty.is_float() => Place::Float(number),
            Some(number) => Place::Integer(number),
            None => Place::Stack(self.stack(8, 8)),
        }
    }

    fn structure(&mut self, layout: &Layout) -> Passing {
        let pieces: Option<Pieces> = if let Some(ty) = homogeneous_float(layout) {
            self.registers(true, layout.fields.len() as u8).map(|first| {
                let piece = |(field, number): (&ir::Field, u8)| Piece {
                    offset: field.offset,
                    bytes: ty.bytes(),
                    ty,
                    place: Place::Float(number),
                };
                layout.fields.iter().zip(first..).map(piece).collect()
            })
        } else if layout.in_memory || layout.size > MAX_BYTES_BY_VALUE {
            return Passing::Copied(self.scalar(Type::I64));
        } else {
            if layout.align >= 16 {
                self.integers = self.integers.next_multiple_of(2);
            }
            self.registers(false, layout.size.div_ceil(8) as u8).map(|first| {
                let piece = |(offset, number): (u32, u8)| {
                    let bytes = (layout.size - offset).min(8);
                    Piece { offset, bytes, ty: word_type(layout, offset, bytes), place: Place::Integer(number) }
                };
                (0..layout.size).step_by(8).zip(first..).map(piece).collect()
            })
        };
        pieces.map_or_else(|| Passing::Stack(self.stack(layout.size, layout.align)), Passing::Pieces)
    }

    fn any(&mut self, function: &Function, param: ParamType) -> Passing {
        match param {
            ParamType::Scalar(ty) => Passing::Scalar(self.scalar(ty)),
            ParamType::Struct(layout) => self.structure(&function.layouts[layout]),
        }
    }
}

/// The type of the members, if the struct is nothing but one to four floats of one type.
fn homogeneous_float(layout: &Layout) -> Option<Type> {
    let (access, count) = (layout.fields.first()?.access, layout.fields.len());
    let is_in_row =
        |(field, index): (&ir::Field, u32)| field.access == access && field.offset == index * access.bytes();
    let is_homogeneous = !layout.in_memory
        && count <= MAX_FLOAT_MEMBERS
        && layout.size == count as u32 * access.bytes()
        && layout.fields.iter().zip(0..).all(is_in_row);
    Some(access.value_type()).filter(|ty| ty.is_float() && is_homogeneous)
}

impl Convention for Aapcs64 {
    fn assign(&self, function: &Function, params: &[ParamType], result: Option<ParamType>) -> Assignment {
        // A result comes back where it would be passed as the first argument.
        let result = result.map(|result| match Taken::default().any(function, result) {
            Passing::Copied(_) => Passing::Buffer,
            passing => passing,
        });
        let mut taken = Taken::default();
        let params = params.iter().map(|&param| taken.any(function, param)).collect();
        Assignment { params, result, stack_bytes: taken.stack_bytes }
    }

    fn buffer_result(&self) -> Option<Place> {
        None
    }
}
