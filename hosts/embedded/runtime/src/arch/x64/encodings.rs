//! The few instructions that the runtime writes itself.

use jit::output::{Relocation, RelocationTarget};

use super::Entered;
use super::stubs::{thru_enter, thru_exit};

const MOV_RAX: [u8; 2] = [0x48, 0xb8];
const MOV_R10: [u8; 2] = [0x49, 0xba];
/// Through the word that follows.
const JUMP: [u8; 6] = [0xff, 0x25, 0, 0, 0, 0];

#[derive(Clone, Copy)]
pub(crate) enum Thunk {
    /// It keeps every register.
    Jump(usize),
    /// Calls a native that may collect, block or throw.
    Exit(usize),
    /// Hands the call to a function, which gives the code to go on to, or else zero and the results.
    Enter(unsafe extern "C" fn(*mut Entered) -> usize),
    /// Sets [`Entered::datum`], and jumps.
    WithDatum { datum: usize, code: usize },
    /// Sets [`Entered::datum`] to the address of a cell, and jumps through that.
    ThroughCell(usize),
}

impl Thunk {
    pub fn encode(self) -> Vec<u8> {
        let with =
            |load: &[u8], value: usize, code: usize| [load, &value.to_le_bytes(), &JUMP, &code.to_le_bytes()].concat();
        match self {
            Self::Jump(code) => [&JUMP[..], &code.to_le_bytes()].concat(),
            Self::Exit(function) => with(&MOV_RAX, function, thru_exit as *const () as usize),
            Self::Enter(function) => with(&MOV_RAX, function as usize, thru_enter as *const () as usize),
            Self::WithDatum { datum, code } => with(&MOV_R10, datum, code),
            Self::ThroughCell(cell) => [&MOV_R10[..], &cell.to_le_bytes(), &[0x41, 0xff, 0x22]].concat(),
        }
    }
}

/// `code` is to run at `address`, with its data at `data`. `near` gives a jump to code that is out of reach.
pub(crate) fn relocate<E>(
    code: &mut [u8],
    address: usize,
    data: usize,
    relocation: Relocation,
    near: impl FnOnce(usize) -> Result<usize, E>,
) -> Result<(), E> {
    let Relocation::Relative32 { at, trailing, target } = relocation else {
        unreachable!("{relocation:?} is for another instruction set")
    };
    let next = address + at as usize + 4 + usize::from(trailing);
    let distance = |to: usize| i32::try_from(to.wrapping_sub(next) as isize);
    let to = match target {
        RelocationTarget::Code(to) if distance(to as usize).is_err() => near(to as usize)?,
        RelocationTarget::Code(to) | RelocationTarget::Near(to) => to as usize,
        RelocationTarget::Data(offset) => data + offset as usize,
    };
    let distance = distance(to).expect("what was promised to be near is near");
    code[at as usize..][..4].copy_from_slice(&distance.to_le_bytes());
    Ok(())
}

/// The processor sees to it.
pub(crate) fn flush_instructions(_code: std::ops::Range<usize>) {}
