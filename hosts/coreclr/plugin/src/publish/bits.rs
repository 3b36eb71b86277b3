//! The bit stream of GC info: fields of any width, the low bit first.

#[derive(Default)]
pub struct BitWriter {
    bytes: Vec<u8>,
    pending: u64,
    /// Below 32 between writes.
    pending_bits: u32,
}

impl BitWriter {
    pub fn position(&self) -> u32 {
        self.bytes.len() as u32 * 8 + self.pending_bits
    }

    /// `value` fits in `bits`, which is at most 32.
    pub fn write(&mut self, value: u32, bits: u32) {
        debug_assert!(u64::from(value) >> bits == 0);
        self.pending |= u64::from(value) << self.pending_bits;
        self.pending_bits += bits;
        if self.pending_bits >= 32 {
            self.bytes.extend_from_slice(&(self.pending as u32).to_le_bytes());
            self.pending >>= 32;
            self.pending_bits -= 32;
        }
    }

    pub fn flag(&mut self, value: bool) {
        self.write(value.into(), 1);
    }

    /// Groups of `base` bits, each followed by a bit that says whether another comes.
    pub fn unsigned(&mut self, mut value: u32, base: u32) {
        while value >> base != 0 {
            self.write(value & ((1 << base) - 1) | 1 << base, base + 1);
            value >>= base;
        }
        self.write(value, base + 1);
    }

    /// As [`Self::unsigned`]. The top bit of the last group is the sign.
    pub fn signed(&mut self, mut value: i32, base: u32) {
        loop {
            let is_last = matches!(value >> (base - 1), 0 | -1);
            self.write(value as u32 & ((1 << base) - 1) | u32::from(!is_last) << base, base + 1);
            if is_last {
                return;
            }
            value >>= base;
        }
    }

    /// Pads to a whole byte.
    pub fn finish(mut self) -> Vec<u8> {
        self.bytes.extend_from_slice(&self.pending.to_le_bytes()[..self.pending_bits.div_ceil(8) as usize]);
        self.bytes
    }
}
