//! AArch64.

use jit::output::{InstructionSet, Relocation};

use super::{Machine, Relay};

const FRAME: u8 = 29;
const FIRST_FLOAT: u8 = 32;
/// The two hidden registers, and the one that is jumped through.
const RELAYED: [u32; 3] = [12, 11, 16];

/// `ldr x0, [sp]`, with a count of words at bit 10.
const LOAD_FROM_STACK: u32 = 0xf940_03e0;
/// `ldur x0, [x29]`, with a signed count of bytes at bit 12.
const LOAD_FROM_FRAME: u32 = 0xf840_03a0;
/// Makes that a load of `d0`.
const FLOAT: u32 = 1 << 26;
/// `mov sp, x29` and `ldp x29, x30, [sp], #16`.
const LEAVE: [u32; 2] = [0x9100_03bf, 0xa8c1_7bfd];
const JUMP_X16: u32 = 0xd61f_0200;

pub(super) static MACHINE: Machine = Machine {
    triple: "aarch64-unknown-linux-gnu",
    features: |_| &[],
    instruction_set: InstructionSet::A64,
    padding: 0,
    frame_register: FRAME,
    link_register: Some(30),
    first_float: FIRST_FLOAT,
    has_buffer_register: true,
    relocation: |at, target| Relocation::Branch26 { at, target },
    link,
    relay,
};

fn link(code: &mut [u8], at: u32, to: u32) -> Option<()> {
    let words = Some((i64::from(to) - i64::from(at)) / 4).filter(|words| (-(1 << 25)..1 << 25).contains(words))?;
    let call = code[at as usize..].first_chunk_mut()?;
    *call = (u32::from_le_bytes(*call) | words as u32 & 0x3ff_ffff).to_le_bytes();
    Some(())
}

fn relay(relay: &Relay) -> Option<Vec<u8>> {
    let mut code = Vec::new();
    for (register, word) in RELAYED.into_iter().zip(relay.words / 8..) {
        code.push((word < 1 << 12).then_some(LOAD_FROM_STACK | word << 10 | register)?);
    }
    if let Some(restores) = relay.restores {
        code.extend(restores.iter().map(|&(register, below)| {
            let kind = if register < FIRST_FLOAT { 0 } else { FLOAT };
            LOAD_FROM_FRAME | kind | (below.wrapping_neg() & 0x1ff) << 12 | u32::from(register % FIRST_FLOAT)
        }));
        code.extend(LEAVE);
    }
    code.push(JUMP_X16);
    Some(code.into_iter().flat_map(u32::to_le_bytes).collect())
}
