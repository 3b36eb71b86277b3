//! The few instructions that the runtime writes itself.

use std::ffi::c_void;
use std::ops::Range;
use std::sync::Once;

use jit::output::{Relocation, RelocationTarget};

use super::Entered;
use super::stubs::{thru_enter, thru_exit};

const DATUM: u32 = 12;
const FUNCTION: u32 = 17;
const BR_X16: u32 = 0xd61f_0200;
const LDAR_X16_X12: u32 = 0xc8df_fd90;
const PAGE_BITS: u32 = 12;

#[derive(Clone, Copy)]
pub(crate) enum Thunk {
    /// It keeps every register but `x16`.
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
        let with = |register, value, code| assemble(&[load(register, 16), load(16, 20), BR_X16, 0], &[value, code]);
        match self {
            Self::Jump(code) => assemble(&[load(16, 8), BR_X16], &[code]),
            Self::Exit(function) => with(FUNCTION, function, thru_exit as *const () as usize),
            Self::Enter(function) => with(FUNCTION, function as usize, thru_enter as *const () as usize),
            Self::WithDatum { datum, code } => with(DATUM, datum, code),
            Self::ThroughCell(cell) => assemble(&[load(DATUM, 16), LDAR_X16_X12, BR_X16, 0], &[cell]),
        }
    }
}

/// `ldr` of the word that lies this many bytes after the instruction.
fn load(register: u32, bytes: u32) -> u32 {
    0x5800_0000 | (bytes / 4) << 5 | register
}

fn assemble(instructions: &[u32], words: &[usize]) -> Vec<u8> {
    instructions.iter().flat_map(|it| it.to_le_bytes()).chain(words.iter().flat_map(|it| it.to_le_bytes())).collect()
}

/// `code` is to run at `address`, with its data at `data`. `near` gives a jump to code that is out of reach.
pub(crate) fn relocate<E>(
    code: &mut [u8],
    address: usize,
    data: usize,
    relocation: Relocation,
    near: impl FnOnce(usize) -> Result<usize, E>,
) -> Result<(), E> {
    let resolve = |target| match target {
        RelocationTarget::Code(to) | RelocationTarget::Near(to) => to as usize,
        RelocationTarget::Data(offset) => data + offset as usize,
    };
    let (at, mask, bits) = match relocation {
        Relocation::Branch26 { at, target } => {
            let reach = |to: usize| distance((address + at as usize) / 4, to / 4, 26);
            let to = resolve(target);
            let to = if reach(to).is_some() { to } else { near(to)? };
            (at, 0x03ff_ffff, reach(to).expect("a branch reaches all of the code space"))
        }
        Relocation::Page21 { at, target } => {
            let pages = distance((address + at as usize) >> PAGE_BITS, resolve(target) >> PAGE_BITS, 21);
            let pages = pages.expect("what was promised to be near is near");
            (at, 0x60ff_ffe0, (pages & 3) << 29 | pages >> 2 << 5)
        }
        Relocation::PageOffset12 { at, shift, target } => {
            let offset = resolve(target) as u32 % (1 << PAGE_BITS);
            assert!(offset.is_multiple_of(1 << shift), "a scaled access is aligned");
            (at, 0x003f_fc00, offset >> shift << 10)
        }
        _ => unreachable!("{relocation:?} is for another instruction set"),
    };
    let instruction = code[at as usize..].first_chunk_mut().expect("a relocation lies in the code");
    *instruction = (u32::from_le_bytes(*instruction) & !mask | bits).to_le_bytes();
    Ok(())
}

/// As a signed field of that width, if it fits.
fn distance(from: usize, to: usize, bits: u32) -> Option<u32> {
    let (distance, half) = (to.wrapping_sub(from) as isize, 1 << (bits - 1));
    (-half..half).contains(&distance).then_some(distance as u32 & ((1 << bits) - 1))
}

/// Lets every thread run new code. The range is of the executable view: data caches go by physical address, so cleaning
/// them there also covers the writable view.
pub(crate) fn flush_instructions(code: Range<usize>) {
    unsafe extern "C" {
        /// From the C compiler's support library. It knows the sizes of the cache lines.
        fn __clear_cache(start: *const c_void, end: *const c_void);
    }
    // SAFETY: the range is mapped, and its contents do not change.
    unsafe {
        __clear_cache(std::ptr::with_exposed_provenance(code.start), std::ptr::with_exposed_provenance(code.end))
    };

    // Another core may have fetched ahead into the range, so each must also drop what is in its pipeline. Where the
    // kernel refuses (before Linux 4.16) we rely on that never happening to code that no thread has been told of.
    // SAFETY: the call takes no pointer.
    let membarrier = |command: libc::c_int| _ = unsafe { libc::syscall(libc::SYS_membarrier, command, 0, 0) };
    static REGISTERED: Once = Once::new();
    REGISTERED.call_once(|| membarrier(libc::MEMBARRIER_CMD_REGISTER_PRIVATE_EXPEDITED_SYNC_CORE));
    membarrier(libc::MEMBARRIER_CMD_PRIVATE_EXPEDITED_SYNC_CORE);
}
