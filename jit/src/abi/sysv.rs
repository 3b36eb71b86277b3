//! The System V convention for x86-64, as .NET uses it.

use ir::{Function, Layout, ParamType, Place, Type};

use super::pieces::{fields_in_word, word_type};
use super::{Assignment, Convention, Passing, Piece, Pieces};

pub(crate) struct SysV;

/// The registers of each kind that are not yet taken.
#[derive(Clone, Copy)]
struct Supply {
    integers: (u8, u8),
    floats: (u8, u8),
}

impl Supply {
    fn take(&mut self, ty: Type) -> Option<Place> {
        let (next, end) = if ty.is_float() { &mut self.floats } else { &mut self.integers };
        let number = (*next < *end).then(|| std::mem::replace(next, *next + 1))?;
        Some(if ty.is_float() { Place::Float(number) } else { Place::Integer(number) })
    }

    /// A struct goes into registers only if all of it fits.
    fn take_struct(&mut self, layout: &Layout) -> Option<Pieces> {
        if layout.in_memory || layout.size > 16 {
            return None;
        }
        let mut trial = *self;
        let piece = |offset: u32| {
            let bytes = (layout.size - offset).min(8);
            let ty = eightbyte_type(layout, offset, bytes);
            Some(Piece { offset, bytes, ty, place: trial.take(ty)? })
        };
        let pieces = (0..layout.size).step_by(8).map(piece).collect::<Option<Pieces>>()?;
        *self = trial;
        Some(pieces)
    }

    fn take_any(&mut self, function: &Function, param: ParamType) -> Option<Passing> {
        match param {
            ParamType::Scalar(ty) => self.take(ty).map(Passing::Scalar),
            ParamType::Struct(layout) => self.take_struct(&function.layouts[layout]).map(Passing::Pieces),
        }
    }
}

fn eightbyte_type(layout: &Layout, offset: u32, bytes: u32) -> Type {
    let is_float =
        fields_in_word(layout, offset).map(|field| field.access.value_type().is_float()).reduce(|a, b| a && b);
    match (word_type(layout, offset, bytes), is_float) {
        (Type::I32, Some(true)) => Type::F32,
        (_, Some(true)) => Type::F64,
        (ty, _) => ty,
    }
}

impl Convention for SysV {
    /// [`Place::Integer`] does not count the return buffer, which takes the register after `this`.
    fn assign(&self, function: &Function, params: &[ParamType], result: Option<ParamType>) -> Assignment {
        let mut supply = Supply { integers: (0, 2), floats: (0, 2) };
        let result = result.map(|result| supply.take_any(function, result).unwrap_or(Passing::Buffer));
        let mut supply =
            Supply { integers: (0, 6 - u8::from(matches!(result, Some(Passing::Buffer)))), floats: (0, 8) };
        let mut stack_bytes = 0;
        let pass = |&param: &ParamType| {
            supply.take_any(function, param).unwrap_or_else(|| {
                let (passing, bytes) = match param {
                    ParamType::Scalar(_) => (Passing::Scalar(Place::Stack(stack_bytes)), 8),
                    ParamType::Struct(layout) => (Passing::Stack(stack_bytes), function.layouts[layout].size),
                };
                stack_bytes += bytes.next_multiple_of(8);
                passing
            })
        };
        Assignment { params: params.iter().map(pass).collect(), result, stack_bytes }
    }

    fn buffer_result(&self) -> Option<Place> {
        Some(Place::Integer(0))
    }
}
