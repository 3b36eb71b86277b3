//! The heap's verifier. It checks that:
//!
//! - objects and gaps fill the heap from its bottom to its top;
//! - each reference into the heap, from an object or a root, is the reference of an object;
//! - each slot that points to a younger generation has its card and its bundle;
//! - each interior root points into an object or just past one.

use crate::collection::owner_word;
use crate::object::{Cell, HEADER_BYTES, SMALLEST, WORD, load};
use crate::space::Space;
use crate::stress::POISON;
use crate::{Barrier, Root};

/// What the verifier found. `handle` is the type handle of the object that has the slot.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Corruption {
    #[error("the heap holds neither an object nor a gap at {address:#x}")]
    Unwalkable { address: usize },
    #[error("the root at {slot:#x} holds {value:#x}, where there is no object")]
    BadRoot { slot: usize, value: usize },
    #[error("the slot at offset {offset} of an object of type {handle:#x} holds {value:#x}, where there is no object")]
    BadReference { handle: usize, offset: usize, value: usize },
    #[error("the slot at offset {offset} of an object of type {handle:#x} was written without the barrier")]
    MissingCard { handle: usize, offset: usize },
}

/// # Safety
/// No other thread uses the heap, and each plausible type handle in it is valid.
pub(crate) unsafe fn objects(space: &Space, barrier: &Barrier) -> Result<(), Corruption> {
    let used = space.bottom()..space.top();
    let mut is_reference = vec![0_u64; used.len() / WORD / 64 + 1];
    let bit_of = |address: usize| ((address - used.start) / WORD / 64, 1 << ((address - used.start) / WORD % 64));
    let mut start = used.start;
    while start < used.end {
        // SAFETY: the last cell ends here, below the top.
        let cell = unsafe { checked_cell(start, used.end) }.ok_or(Corruption::Unwalkable { address: start })?;
        if let Some((index, bit)) = cell.reference().map(bit_of) {
            is_reference[index] |= bit;
        }
        start = cell.end;
    }

    let is_valid = |value: usize| match used.contains(&value) {
        true => value.is_multiple_of(WORD) && is_reference[bit_of(value).0] & bit_of(value).1 != 0,
        false => is_foreign(space, value),
    };
    let (mut start, mut result) = (used.start, Ok(()));
    while start < used.end && result.is_ok() {
        let reference = start + HEADER_BYTES;
        // SAFETY: the first walk has checked the cells.
        let (cell, handle) = unsafe { (Cell::at(start), load(reference)) };
        cell.each_slot(|slot| {
            // SAFETY: the slot is in an object.
            let (value, offset) = (unsafe { load(slot) }, slot - reference);
            if !is_valid(value) {
                result = Err(Corruption::BadReference { handle, offset, value });
            } else if !barrier.is_remembered(slot, value) {
                result = Err(Corruption::MissingCard { handle, offset });
            }
        });
        start = cell.end;
    }
    result
}

/// # Safety
/// As for [`objects`], and `start` is in the heap below `top`.
unsafe fn checked_cell(start: usize, top: usize) -> Option<Cell> {
    if top - start < SMALLEST {
        return None;
    }
    // SAFETY: the caller's promise.
    let handle = unsafe { load(start + HEADER_BYTES) };
    let is_plausible = handle == 0 || (handle >= 4096 && handle.is_multiple_of(WORD));
    // SAFETY: the caller's promise.
    let cell = is_plausible.then(|| unsafe { Cell::at(start) })?;
    (start + SMALLEST..=top).contains(&cell.end).then_some(cell)
}

/// Whether a pointer is none of the collector's business.
fn is_foreign(space: &Space, value: usize) -> bool {
    value != POISON && !space.bounds().contains(&value)
}

/// # Safety
/// No other thread uses the heap or the roots, and the heap is walkable.
pub(crate) unsafe fn roots(space: &Space, roots: &[Root]) -> Result<(), Corruption> {
    for root in roots {
        let slot = root.slot as usize;
        // SAFETY: a root is a valid slot.
        let value = unsafe { load(slot) };
        let is_valid = if (space.bottom()..space.top()).contains(&owner_word(value)) {
            // SAFETY: the word is in the walkable heap.
            let reference = unsafe { space.cell_around(owner_word(value), 0) }.reference();
            reference.is_some_and(|reference| root.interior || reference == value)
        } else {
            // A byref may be the end of some other memory that lies just below the heap.
            is_foreign(space, value) || (root.interior && value == space.bounds().start)
        };
        if !is_valid {
            return Err(Corruption::BadRoot { slot, value });
        }
    }
    Ok(())
}
