//! Unwind info. CoreCLR uses the `UNWIND_INFO` of Windows x64 on Linux too, with one operation of its own.

use jit::output::{PrologAction, PrologStep};
use smallvec::{SmallVec, smallvec};

const VERSION: u8 = 1;

const PUSH: u8 = 0;
const ALLOCATE_LARGE: u8 = 1;
const ALLOCATE_SMALL: u8 = 2;
const SET_FRAME_REGISTER: u8 = 3;
/// CoreCLR's own, for a frame register more than 240 bytes above the stack pointer.
const SET_FRAME_REGISTER_LARGE: u8 = 11;

pub fn encode(prolog: &[PrologStep], frame_register: Option<u8>) -> SmallVec<[u8; 32]> {
    let end = |step: &PrologStep| u8::try_from(step.end).expect("the stack is set up in the first 255 bytes");
    let mut info = smallvec![VERSION, prolog.last().map_or(0, end), 0, 0];
    for step in prolog.iter().rev() {
        let (operation, operand, extra, extra_bytes) = match step.action {
            PrologAction::Push { register } => (PUSH, register, 0, 0),
            PrologAction::Allocate { bytes } => {
                assert!(bytes.is_multiple_of(8), "the stack moves by whole words");
                match bytes / 8 {
                    0 => continue,
                    words @ 1..=16 => (ALLOCATE_SMALL, words as u8 - 1, 0, 0),
                    words @ 17..=0xffff => (ALLOCATE_LARGE, 0, words, 2),
                    _ => (ALLOCATE_LARGE, 1, bytes, 4),
                }
            }
            PrologAction::SetFrameRegister { offset } => {
                assert!(offset.is_multiple_of(16), "the frame register is a multiple of 16 above the stack pointer");
                let scaled = offset / 16;
                info[3] = frame_register.expect("the frame has a register") | (scaled.min(15) as u8) << 4;
                if scaled <= 15 { (SET_FRAME_REGISTER, 0, 0, 0) } else { (SET_FRAME_REGISTER_LARGE, 0, scaled, 4) }
            }
            other => panic!("{other:?} is not a step of an x86-64 prolog"),
        };
        info.extend([end(step), operation | operand << 4]);
        info.extend_from_slice(&u32::to_le_bytes(extra)[..extra_bytes]);
    }
    info[2] = ((info.len() - 4) / 2) as u8;
    info
}

/// The expected bytes are what the runtime's own JIT reports for the same prologs.
#[cfg(test)]
mod tests {
    use super::PrologAction::{Allocate, Push, SetFrameRegister};
    use super::*;

    const RBX: u8 = 3;
    const RBP: u8 = 5;

    fn info(steps: &[(u32, PrologAction)]) -> Vec<u8> {
        let steps: Vec<_> = steps.iter().map(|&(end, action)| PrologStep { end, action }).collect();
        encode(&steps, Some(RBP)).to_vec()
    }

    #[test]
    fn a_leaf_and_a_funclet() {
        assert_eq!(info(&[]), [1, 0, 0, 0]);
        assert_eq!(info(&[(1, Allocate { bytes: 8 })]), [1, 1, 1, 0, 1, 2]);
    }

    #[test]
    fn a_frame_whose_stack_pointer_moves() {
        let prolog = [
            (1, Push { register: RBP }),
            (3, Push { register: 15 }),
            (4, Push { register: RBX }),
            (8, Allocate { bytes: 16 }),
            (13, SetFrameRegister { offset: 32 }),
        ];
        assert_eq!(info(&prolog), [1, 13, 5, 0x25, 13, 0x03, 8, 0x12, 4, 0x30, 3, 0xf0, 1, 0x50]);
    }

    #[test]
    fn each_size_of_allocation() {
        assert_eq!(info(&[(7, Allocate { bytes: 128 })])[4..], [7, 0xf2]);
        assert_eq!(info(&[(16, Allocate { bytes: 0x9c58 })]), [1, 16, 2, 0, 16, 0x01, 0x8b, 0x13]);
        assert_eq!(info(&[(16, Allocate { bytes: 0x8_0000 })]), [1, 16, 3, 0, 16, 0x11, 0, 0, 8, 0]);
    }

    #[test]
    fn a_frame_register_far_above_the_stack_pointer() {
        assert_eq!(info(&[(9, SetFrameRegister { offset: 240 })]), [1, 9, 1, 0xf5, 9, 0x03]);
        assert_eq!(info(&[(9, SetFrameRegister { offset: 0x1010 })]), [1, 9, 3, 0xf5, 9, 0x0b, 1, 1, 0, 0]);
    }
}
