//! Writes instructions, pairs loads and stores, and lengthens the branches that do not reach.

use lsra::PReg;

use super::forms::{self, Alu, Branch, Shift, Transfer, Update, Word};
use super::registers::{X16, ZR};
use crate::backend::assembler::{self, Assembled, Label, Mark};
use crate::backend::emit::Address;
use crate::output::{Relocation, RelocationTarget};
use crate::{Decline, DeclineKind};

/// The reach of `b`.
const MAX_CODE_BYTES: u32 = 128 << 20;
const ADR_REACH: i32 = 1 << 20;
/// The most that one `add` takes.
const LONGEST_STEP: u32 = 0xFF_F000;

#[derive(Clone, Copy)]
pub(crate) enum Filling {
    Branch(Branch, Label),
    AddressOf(PReg, Label),
}

/// A load or store that the next one could join.
#[derive(Clone, Copy)]
struct Single {
    end: Mark,
    transfer: Transfer,
    register: PReg,
    base: PReg,
    offset: i32,
}

#[derive(Default)]
pub(crate) struct State {
    single: Option<Single>,
    /// Their offsets are those of the marks.
    relocations: Vec<(Mark, Relocation)>,
}

pub(super) type Assembler = assembler::Assembler<Filling, State>;

impl Assembler {
    pub(super) fn word(&mut self, word: Word) {
        self.raw(&word.0.to_le_bytes());
    }

    pub(super) fn op(&mut self, word: Word, registers: &[PReg]) {
        self.word(word.of(registers));
    }

    pub(super) fn branch(&mut self, branch: Branch, to: Label) {
        self.gap(4, Filling::Branch(branch, to));
    }

    pub(super) fn address_of_label(&mut self, register: PReg, label: Label) {
        self.gap(4, Filling::AddressOf(register, label));
    }

    /// `b` or `bl`.
    pub(super) fn branch_out(&mut self, word: Word, address: u64) {
        self.relocated(word, Relocation::Branch26 { at: 0, target: RelocationTarget::Code(address) });
    }

    fn relocated(&mut self, word: Word, relocation: Relocation) {
        self.state.relocations.push((self.mark(), relocation));
        self.word(word);
    }

    pub(super) fn copy(&mut self, wide: bool, to: PReg, from: PReg) {
        self.op(Alu::Orr.registers(wide), &[to, ZR, from]);
    }

    /// In as few instructions as it can.
    pub(super) fn load_constant(&mut self, to: PReg, value: i64) {
        let wide = value >> 32 != 0;
        let halves = (0..if wide { 4 } else { 2 }).map(|index| (index, u32::from((value >> (16 * index)) as u16)));
        let differing = |filler: u32| halves.clone().filter(move |&(_, half)| half != filler);
        let (first, filler) =
            if differing(0xFFFF).count() < differing(0).count() { (forms::MOVN, 0xFFFF) } else { (forms::MOVZ, 0) };
        if let Some(word) = Alu::Orr.immediate(wide, value).filter(|_| differing(filler).count() > 1) {
            return self.op(word, &[to, ZR]);
        }
        let mut rest = differing(filler);
        let (index, half) = rest.next().unwrap_or((0, filler));
        self.op(first.wide(wide).with(index, 21).with(half ^ filler, 5), &[to]);
        rest.for_each(|(index, half)| self.op(forms::MOVK.wide(wide).with(index, 21).with(half, 5), &[to]));
    }

    /// Either register may be `sp`. It may take `x16`, which `from` must not be.
    pub(super) fn add_constant(&mut self, to: PReg, from: PReg, value: i64) {
        match Alu::Add.immediate(true, value) {
            _ if value == 0 && to == from => {}
            Some(word) => self.op(word, &[to, from]),
            None => {
                self.load_constant(X16, value);
                self.op(forms::ADD_EXTENDED, &[to, from, X16]);
            }
        }
    }

    /// Leaves `index * scale + offset` in `x16`. Unlike a partial address, that is no business of the collector.
    fn distance(&mut self, index: PReg, scale: u8, offset: i32) {
        match (scale, offset) {
            (1, _) => self.add_constant(X16, index, offset.into()),
            (_, 0) => self.op(Shift::Lsl.by_constant(true, scale.ilog2()), &[X16, index]),
            _ => {
                self.load_constant(X16, offset.into());
                self.op(Alu::Add.shifted(true, Shift::Lsl, scale.ilog2()), &[X16, X16, index]);
            }
        }
    }

    pub(super) fn load_address(&mut self, to: PReg, address: Address) {
        match address {
            Address::Based { base, index: None, offset } => self.add_constant(to, base, offset.into()),
            Address::Based { base, index: Some((index, scale)), offset: 0 } => {
                self.op(Alu::Add.shifted(true, Shift::Lsl, scale.ilog2()), &[to, base, index]);
            }
            Address::Based { base, index: Some((index, scale)), offset } => {
                let shift = self.distance_in_units(index, scale, offset);
                self.op(Alu::Add.shifted(true, Shift::Lsl, shift), &[to, base, X16]);
            }
            Address::Relative(target) => {
                self.relocated(forms::ADRP.of(&[X16]), Relocation::Page21 { at: 0, target });
                let add = Alu::Add.immediate(true, 0).expect("zero fits").of(&[to, X16]);
                self.relocated(add, Relocation::PageOffset12 { at: 0, shift: 0, target });
            }
        }
    }

    /// Like [`Self::distance`], but it may leave a shift to be done, which it gives.
    fn distance_in_units(&mut self, index: PReg, scale: u8, offset: i32) -> u32 {
        if offset % i32::from(scale) == 0 {
            self.distance(index, 1, offset / i32::from(scale));
            return scale.ilog2();
        }
        self.distance(index, scale, offset);
        0
    }

    /// At any address. It may take `x16`.
    pub(super) fn transfer(&mut self, transfer: Transfer, register: PReg, address: Address) {
        match address {
            Address::Based { base, index: None, offset } => self.transfer_at(transfer, register, base, offset),
            Address::Based { base, index: Some((index, scale)), offset } => {
                let is_natural = u32::from(scale) == transfer.bytes;
                let (index, is_scaled) = if offset == 0 && (is_natural || scale == 1) {
                    (index, scale != 1)
                } else if is_natural {
                    (X16, self.distance_in_units(index, scale, offset) != 0)
                } else {
                    self.distance(index, scale, offset);
                    (X16, false)
                };
                self.op(transfer.indexed(is_scaled), &[register, base, index]);
            }
            Address::Relative(target) => {
                let low_bits = match target {
                    RelocationTarget::Code(address) | RelocationTarget::Near(address) => address as u32,
                    RelocationTarget::Data(offset) => offset,
                };
                let word = transfer.at(0, Update::Never).expect("zero fits").of(&[register, X16]);
                if low_bits % transfer.bytes != 0 {
                    self.load_address(X16, address);
                    return self.word(word);
                }
                self.relocated(forms::ADRP.of(&[X16]), Relocation::Page21 { at: 0, target });
                self.relocated(word, Relocation::PageOffset12 { at: 0, shift: transfer.bytes.ilog2() as u8, target });
            }
        }
    }

    pub(super) fn transfer_at(&mut self, transfer: Transfer, register: PReg, base: PReg, offset: i32) {
        let this = Single { end: self.mark(), transfer, register, base, offset };
        if let Some(pair) = self.state.single.take().filter(|_| !self.is_at_label()).and_then(|last| pair(last, this)) {
            self.bytes.truncate(self.bytes.len() - 4);
            return self.word(pair);
        }
        let Some(word) = transfer.at(offset, Update::Never) else {
            self.load_constant(X16, offset.into());
            return self.op(transfer.indexed(false), &[register, base, X16]);
        };
        self.op(word, &[register, base]);
        self.state.single = Some(Single { end: self.mark(), ..this });
    }

    /// The next load or store does not join the one before it.
    pub(super) fn keep_apart(&mut self) {
        self.state.single = None;
    }

    pub(super) fn finish(mut self) -> Result<Assembled, Decline> {
        let mut done = self.start_sizing(16);
        // Gaps start short and only grow, so this ends.
        let mut grew = true;
        while std::mem::take(&mut grew) {
            done.shifts.clear();
            done.shifts.push(0);
            self.gaps.iter().enumerate().for_each(|(index, gap)| done.shifts.push(done.shifts[index] + gap.size));
            if done.offset(self.mark()) >= MAX_CODE_BYTES {
                return Err(Decline::new(DeclineKind::Limit, "the code is 128 MiB or more"));
            }
            for (gap, shift) in self.gaps.iter_mut().zip(&done.shifts) {
                let (Filling::Branch(_, to) | Filling::AddressOf(_, to)) = gap.filling;
                let distance = done.label(to).wrapping_sub(gap.at + shift) as i32;
                let size = match gap.filling {
                    Filling::Branch(branch, _) if branch.by(distance).is_none() => 8,
                    Filling::AddressOf(..) if !(-ADR_REACH..ADR_REACH).contains(&distance) => {
                        4 + 4 * distance.unsigned_abs().div_ceil(LONGEST_STEP)
                    }
                    _ => 4,
                };
                grew |= size > gap.size;
                gap.size = gap.size.max(size);
            }
        }
        done.code = self.join(&done, |code, gap| {
            let (Filling::Branch(_, to) | Filling::AddressOf(_, to)) = gap.filling;
            let distance = done.label(to).wrapping_sub(code.len() as u32) as i32;
            fill(gap.filling, gap.size, distance, |word| code.extend(word.0.to_le_bytes()));
        });
        for (mark, mut relocation) in self.state.relocations {
            let (Relocation::Relative32 { at, .. }
            | Relocation::Branch26 { at, .. }
            | Relocation::Page21 { at, .. }
            | Relocation::PageOffset12 { at, .. }) = &mut relocation;
            *at = done.offset(mark);
            done.relocations.push(relocation);
        }
        Ok(done)
    }
}

/// One instruction for both, where `next` would start at its `end`.
fn pair(last: Single, next: Single) -> Option<Word> {
    let feeds_next = last.transfer.is_load && [next.base, next.register].contains(&last.register);
    let (low, high) = if last.offset < next.offset { (last, next) } else { (next, last) };
    let are_neighbours = (last.end, last.transfer, last.base) == (next.end, next.transfer, next.base)
        && low.offset.abs_diff(high.offset) == low.transfer.bytes;
    low.transfer
        .pair([low.register, high.register], low.base, low.offset, Update::Never)
        .filter(|_| are_neighbours && !feeds_next)
}

fn fill(filling: Filling, size: u32, distance: i32, mut put: impl FnMut(Word)) {
    let reaching = |branch: Branch, distance| branch.by(distance).expect("its gap has been sized for the distance");
    match filling {
        Filling::Branch(branch, _) if size == 4 => put(reaching(branch, distance)),
        Filling::Branch(branch, _) => {
            put(reaching(branch.negated(), 8));
            put(reaching(Branch::ALWAYS, distance - 4));
        }
        Filling::AddressOf(register, _) => {
            let near = if size == 4 { distance } else { distance % 0x1000 };
            put(forms::ADR.with((near >> 2) as u32 & 0x7_FFFF, 5).of(&[register]));
            let mut rest = distance - near;
            for _ in 1..size / 4 {
                let step = rest.clamp(-(LONGEST_STEP as i32), LONGEST_STEP as i32);
                put(Alu::Add.immediate(true, step.into()).expect("a step fits").of(&[register, register]));
                rest -= step;
            }
        }
    }
}
