//! Volatile and atomic accesses.

use ir::{Access, Address, Type, Value, ValueKind};
use lsra::{Operand, Role};

use super::Selector;
use crate::Decline;
use crate::a64::forms::{self, Word};
use crate::a64::inst::{Inst, Own};
use crate::backend::builder::{read, write};
use crate::backend::select::{Operands, is_wide, memory};

/// `ldar` and `stlr` move integers, and fault where the address is not aligned, as one from a pointer may not be. Other
/// accesses take a fence.
fn has_ordered_form(s: &Selector, access: Access, address: Address) -> bool {
    let (data, bytes) = (s.function.values[address.base], access.bytes());
    let is_base_aligned = match data.kind {
        ValueKind::Symbol(symbol) => s.function.symbols[symbol].address.is_multiple_of(bytes.into()),
        _ => data.ty == Type::Ref,
    };
    let is_distance_aligned = (address.offset as u32).is_multiple_of(bytes)
        && address.index.is_none_or(|_| u32::from(address.scale).is_multiple_of(bytes));
    let is_aligned = bytes == 1 || access == Access::Ref || is_base_aligned && is_distance_aligned;
    is_aligned && !access.value_type().is_float()
}

fn ordered(s: &mut Selector, word: Word, value: Operand, address: Address, faults: bool) {
    let pointer = memory::pointer_to(s, address);
    s.push(Inst::Own(Own::Ordered(word)), &Operands { faults, ..Operands::of(&[value, read(pointer)]) });
}

pub(super) fn load(s: &mut Selector, dst: Option<Value>, access: Access, address: Address, faults: bool) {
    let to = s.destination(dst, access.value_type());
    if !has_ordered_form(s, access, address) {
        s.load(to, access, address, faults);
        return s.op(forms::LOAD_FENCE, None, &[]);
    }
    let unsigned = matches!(access, Access::I8 | Access::I16).then(|| s.out.temporary(Type::I32));
    ordered(s, forms::sized(forms::LDAR, access.bytes()), write(unsigned.unwrap_or(to)), address, faults);
    if unsigned.is_some() {
        s.op(forms::extend(true, false, 8 * access.bytes()), Some(to), &[unsigned]);
    }
}

pub(super) fn store(
    s: &mut Selector,
    access: Access,
    address: Address,
    value: Value,
    faults: bool,
) -> Result<(), Decline> {
    // The write barrier's store is a release.
    if !memory::needs_barrier(s, access, address, value) {
        if has_ordered_form(s, access, address) {
            let value = read(s.register(value));
            ordered(s, forms::sized(forms::STLR, access.bytes()), value, address, faults);
            return Ok(());
        }
        s.op(forms::FULL_FENCE, None, &[]);
    }
    memory::store(s, access, address, value, faults)
}

pub(super) fn atomic(
    s: &mut Selector,
    dst: Option<Value>,
    address: Value,
    values: &[Value],
    inst: impl FnOnce(bool) -> Own,
) {
    let ty = s.function.type_of(values[0]);
    let mut operands = Operands::of(&[Operand { role: Role::EarlyDef, ..write(s.destination(dst, ty)) }]);
    [address].iter().chain(values).for_each(|&value| _ = operands.add(read(s.register(value))));
    s.push(Inst::Own(inst(is_wide(ty))), &operands);
}
