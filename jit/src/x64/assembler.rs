//! Encodes instructions, and then sizes the jumps and the padding between them.

use lsra::PReg;

use super::forms::{self, Alu, Condition, Encoding, Form, Immediate};
use super::registers::{RBP, RSP};
use crate::backend::assembler::{self, Assembled, Label, Mark};
use crate::backend::emit::Address;
use crate::output::{Relocation, RelocationTarget};

/// What the decoders fetch at once. The code is placed at a multiple of it.
const LOOP_ALIGNMENT: u32 = 32;
/// A longer loop gains too little from one fetch less.
const LONGEST_ALIGNED_LOOP: u32 = 4 * LOOP_ALIGNMENT;

/// What the r/m field names.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Place {
    Register(PReg),
    Memory {
        base: PReg,
        index: Option<(PReg, u8)>,
        offset: i32,
    },
    Relative(Target),
    /// At this offset from the thread pointer, which is the base of `fs`.
    Thread(i32),
}

impl Place {
    pub fn at(base: PReg, offset: i32) -> Self {
        Self::Memory { base, index: None, offset }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Target {
    Label(Label),
    Outside(RelocationTarget),
}

impl From<Address> for Place {
    fn from(address: Address) -> Self {
        match address {
            Address::Based { base, index, offset } => Self::Memory { base, index, offset },
            Address::Relative(target) => Self::Relative(Target::Outside(target)),
        }
    }
}

pub(crate) enum Filling {
    Jump(Option<Condition>, Label),
    /// Before a loop that ends at the label.
    Padding(Label),
}

pub(crate) struct State {
    has_avx: bool,
    /// Each 32-bit relative field, with the number of bytes of its instruction that follow it.
    references: Vec<(Mark, u8, Target)>,
}

pub(super) type Assembler = assembler::Assembler<Filling, State>;

impl Assembler {
    pub(super) fn new(has_avx: bool) -> Self {
        Self::with_state(State { has_avx, references: Vec::new() })
    }

    pub(super) fn jump(&mut self, condition: Option<Condition>, to: Label) {
        self.gap(2, Filling::Jump(condition, to));
    }

    pub(super) fn align_loop(&mut self, end: Label) {
        self.gap(0, Filling::Padding(end));
    }

    /// `call` or `jmp` with a 32-bit distance.
    pub(super) fn transfer(&mut self, is_call: bool, target: Target) {
        self.bytes.push(if is_call { 0xE8 } else { 0xE9 });
        self.reference(target, 0);
    }

    fn reference(&mut self, target: Target, trailing: u8) {
        self.state.references.push((self.mark(), trailing, target));
        self.raw(&[0; 4]);
    }

    /// An instruction with the register in the low bits of its last opcode byte.
    pub(super) fn short(&mut self, opcode: &[u8], register: PReg, wide: bool) {
        let rex = u8::from(wide) << 3 | register.number() >> 3;
        self.bytes.extend((rex != 0).then_some(0x40 | rex));
        self.raw(opcode);
        *self.bytes.last_mut().expect("an opcode has a byte") |= register.number() & 7;
    }

    pub(super) fn op(&mut self, form: Form, register: PReg, place: Place) {
        self.encode(form, register.number(), None, place, Immediate::None);
    }

    pub(super) fn alu_immediate(&mut self, alu: Alu, wide: bool, place: Place, value: i32) {
        let (form, immediate) = forms::alu_immediate(value);
        self.encode(form.wide(wide), alu as u8, None, place, immediate);
    }

    /// The shortest `mov`. It leaves the flags alone.
    pub(super) fn load_constant(&mut self, register: PReg, value: i64) {
        if let Ok(low) = u32::try_from(value) {
            self.short(&[0xB8], register, false);
            self.raw(&low.to_le_bytes());
        } else if let Ok(low) = i32::try_from(value) {
            self.encode(forms::MOV_IMMEDIATE.wide(true), 0, None, Place::Register(register), Immediate::Dword(low));
        } else {
            self.short(&[0xB8], register, true);
            self.raw(&value.to_le_bytes());
        }
    }

    /// `xorps to, from`.
    pub(super) fn xor_floats(&mut self, to: PReg, from: PReg) {
        self.encode(forms::XORPS, to.number(), Some(to), Place::Register(from), Immediate::None);
    }

    /// `field` is a register's number or an opcode extension. Only a VEX form has room for `second`.
    pub(super) fn encode(&mut self, form: Form, field: u8, second: Option<PReg>, place: Place, immediate: Immediate) {
        let (index, base) = match place {
            Place::Register(register) => (0, register.number()),
            Place::Memory { base, index, .. } => (index.map_or(0, |(index, _)| index.number()), base.number()),
            Place::Relative(_) | Place::Thread(_) => (0, 0),
        };
        self.bytes.extend(matches!(place, Place::Thread(_)).then_some(0x64));
        let extensions = field >> 3 << 2 | index >> 3 << 1 | base >> 3;
        if form.encoding == Encoding::Vex || form.encoding == Encoding::Vector && self.state.has_avx {
            let prefix = [0, 0x66, 0xF3, 0xF2].iter().position(|&prefix| prefix == form.prefix).unwrap_or(0) as u8;
            let last = (!second.map_or(0, PReg::number) & 15) << 3 | prefix;
            if form.map == 1 && !form.wide && extensions & 3 == 0 {
                self.raw(&[0xC5, !extensions >> 2 << 7 | last]);
            } else {
                self.raw(&[0xC4, !extensions << 5 | form.map, u8::from(form.wide) << 7 | last]);
            }
        } else {
            self.bytes.extend((form.prefix != 0).then_some(form.prefix));
            let rex = u8::from(form.wide) << 3 | extensions;
            let is_high_byte =
                if matches!(place, Place::Register(_)) { base >= 4 } else { form.map == 0 && field >= 4 };
            self.bytes.extend((rex != 0 || form.encoding == Encoding::Byte && is_high_byte).then_some(0x40 | rex));
            self.raw([&[][..], &[0x0F], &[0x0F, 0x38], &[0x0F, 0x3A]][form.map as usize]);
        }
        self.bytes.push(form.opcode);
        let (value, size) = match immediate {
            Immediate::None => (0, 0),
            Immediate::Byte(value) => (value.into(), 1),
            Immediate::Word(value) => (value.into(), 2),
            Immediate::Dword(value) => (value, 4),
        };
        self.modrm((field & 7) << 3, place, size);
        self.raw(&value.to_le_bytes()[..size as usize]);
    }

    fn modrm(&mut self, field: u8, place: Place, trailing: u8) {
        match place {
            Place::Register(register) => self.bytes.push(0xC0 | field | register.number() & 7),
            Place::Relative(target) => {
                self.bytes.push(field | 5);
                self.reference(target, trailing);
            }
            Place::Thread(offset) => {
                // With neither base nor index, the displacement is absolute.
                self.raw(&[field | 4, 0x25]);
                self.raw(&offset.to_le_bytes());
            }
            Place::Memory { base, index, offset } => {
                let base = base.number() & 7;
                let (mode, size) = match i8::try_from(offset) {
                    Ok(0) if base != RBP.number() => (0, 0),
                    Ok(_) => (0x40, 1),
                    Err(_) => (0x80, 4),
                };
                // An index field of `rsp` means that there is no index.
                match index.or((base == RSP.number()).then_some((RSP, 1))) {
                    Some((index, scale)) => {
                        self.raw(&[mode | field | 4, (scale.ilog2() as u8) << 6 | (index.number() & 7) << 3 | base])
                    }
                    None => self.bytes.push(mode | field | base),
                }
                self.raw(&offset.to_le_bytes()[..size]);
            }
        }
    }

    /// Sizes the padding for the jumps as they stand, and sums the gaps.
    fn shifts(&mut self) -> Vec<u32> {
        let mut shifts: Vec<u32> = Vec::with_capacity(self.gaps.len() + 1);
        let mut total = 0;
        for index in 0..self.gaps.len() {
            if let Filling::Padding(end) = self.gaps[index].filling {
                let (at, end) = (self.gaps[index].at, self.mark_of(end));
                let length =
                    end.bytes - at + self.gaps[index + 1..end.gaps as usize].iter().map(|gap| gap.size).sum::<u32>();
                let excess = (at + total) % LOOP_ALIGNMENT;
                let saves_a_fetch = (excess + length).div_ceil(LOOP_ALIGNMENT) > length.div_ceil(LOOP_ALIGNMENT);
                self.gaps[index].size =
                    if saves_a_fetch && length <= LONGEST_ALIGNED_LOOP { LOOP_ALIGNMENT - excess } else { 0 };
            }
            shifts.push(total);
            total += self.gaps[index].size;
        }
        shifts.push(total);
        shifts
    }

    pub(super) fn finish(mut self) -> Assembled {
        let has_aligned_loops = self.gaps.iter().any(|gap| matches!(gap.filling, Filling::Padding(_)));
        let mut done = self.start_sizing(if has_aligned_loops { LOOP_ALIGNMENT } else { 16 });
        // Jumps start short and only grow, so this ends.
        let mut grew = true;
        while std::mem::take(&mut grew) {
            done.shifts = self.shifts();
            for (gap, end) in self.gaps.iter_mut().zip(&done.shifts[1..]) {
                if let Filling::Jump(condition, to) = gap.filling
                    && gap.size == 2
                    && i8::try_from(done.label(to).wrapping_sub(gap.at + end) as i32).is_err()
                {
                    (gap.size, grew) = (5 + u32::from(condition.is_some()), true);
                }
            }
        }
        let mut code = self.join(&done, |code, gap| {
            let Filling::Jump(condition, to) = gap.filling else { return pad(code, gap.size as usize) };
            let distance = done.label(to).wrapping_sub(code.len() as u32 + gap.size).to_le_bytes();
            match (condition, gap.size) {
                (None, 2) => code.push(0xEB),
                (None, _) => code.push(0xE9),
                (Some(condition), 2) => code.push(0x70 + condition.0),
                (Some(condition), _) => code.extend([0x0F, 0x80 + condition.0]),
            }
            code.extend_from_slice(&distance[..if gap.size == 2 { 1 } else { 4 }]);
        });
        for (mark, trailing, target) in self.state.references {
            let at = done.offset(mark);
            match target {
                Target::Outside(target) => done.relocations.push(Relocation::Relative32 { at, trailing, target }),
                Target::Label(label) => {
                    let distance = done.label(label).wrapping_sub(at + 4 + u32::from(trailing));
                    code[at as usize..][..4].copy_from_slice(&distance.to_le_bytes());
                }
            }
        }
        done.code = code;
        done
    }
}

/// The multi-byte `nop`s that the processor manuals recommend.
fn pad(code: &mut Vec<u8>, mut size: usize) {
    const NOPS: [&[u8]; 9] = [
        &[0x90],
        &[0x66, 0x90],
        &[0x0F, 0x1F, 0],
        &[0x0F, 0x1F, 0x40, 0],
        &[0x0F, 0x1F, 0x44, 0, 0],
        &[0x66, 0x0F, 0x1F, 0x44, 0, 0],
        &[0x0F, 0x1F, 0x80, 0, 0, 0, 0],
        &[0x0F, 0x1F, 0x84, 0, 0, 0, 0, 0],
        &[0x66, 0x0F, 0x1F, 0x84, 0, 0, 0, 0, 0],
    ];
    while size != 0 {
        let nop = NOPS[size.min(NOPS.len()) - 1];
        code.extend_from_slice(nop);
        size -= nop.len();
    }
}
