//! x86-64.

use jit::output::{InstructionSet, Relocation};

use super::{Machine, Relay};

const RAX: u8 = 0;
const RSP: u8 = 4;
const RBP: u8 = 5;
const R10: u8 = 10;
const R11: u8 = 11;
const LEAVE: u8 = 0xc9;
const JUMP_RAX: [u8; 2] = [0xff, 0xe0];

const V3: &[&str] =
    &["has_sse3", "has_ssse3", "has_sse41", "has_sse42", "has_avx", "has_bmi1", "has_bmi2", "has_lzcnt", "has_popcnt"];

pub(super) static MACHINE: Machine = Machine {
    triple: "x86_64-unknown-linux-gnu",
    features: |options| if options.cpu.x86_64_v3 { V3 } else { &[] },
    instruction_set: InstructionSet::X64,
    padding: 0xcc,
    frame_register: RBP,
    link_register: None,
    first_float: 16,
    has_buffer_register: false,
    relocation: |at, target| Relocation::Relative32 { at, trailing: 0, target },
    link,
    relay,
};

fn link(code: &mut [u8], at: u32, to: u32) -> Option<()> {
    let distance = i32::try_from(i64::from(to) - i64::from(at) - 4).ok()?;
    code[at as usize..][..4].copy_from_slice(&distance.to_le_bytes());
    Some(())
}

/// `mov register, [base + offset]`, where the base is `rsp` or `rbp`.
fn load(code: &mut Vec<u8>, register: u8, base: u8, offset: i32) {
    code.extend([0x48 | (register >> 3) << 2, 0x8b, 0x84 | (register & 7) << 3, 0x20 | base]);
    code.extend(offset.to_le_bytes());
}

fn relay(relay: &Relay) -> Option<Vec<u8>> {
    let mut code = Vec::new();
    // The return address has been pushed.
    for (register, offset) in [(R10, 8), (R11, 16), (RAX, 24)] {
        load(&mut code, register, RSP, i32::try_from(relay.words + offset).ok()?);
    }
    if let Some(restores) = relay.restores {
        restores.iter().for_each(|&(register, below)| load(&mut code, register, RBP, -(below as i32)));
        code.push(LEAVE);
    }
    code.extend(JUMP_RAX);
    Some(code)
}
