//! A cursor over untrusted bytes.

use std::fmt::Display;

use crate::{Error, Result};

#[derive(Clone)]
pub(crate) struct Reader<'a> {
    rest: &'a [u8],
    file: &'a str,
    /// What the bytes hold, such as "a signature", for errors.
    subject: &'static str,
}

impl<'a> Reader<'a> {
    pub fn new(bytes: &'a [u8], file: &'a str, subject: &'static str) -> Self {
        Self { rest: bytes, file, subject }
    }

    /// `fault` goes on from the subject, as in "ends too soon".
    #[cold]
    pub fn error(&self, fault: impl Display) -> Error {
        Error::damaged(self.file, format_args!("{} {fault}", self.subject))
    }

    pub fn remaining(&self) -> usize {
        self.rest.len()
    }

    pub fn peek(&self) -> Option<u8> {
        self.rest.first().copied()
    }

    pub fn bytes(&mut self, count: usize) -> Result<&'a [u8]> {
        self.rest.split_off(..count).ok_or_else(|| self.error("ends too soon"))
    }

    pub fn array<const N: usize>(&mut self) -> Result<[u8; N]> {
        let (head, rest) = self.rest.split_first_chunk().ok_or_else(|| self.error("ends too soon"))?;
        self.rest = rest;
        Ok(*head)
    }

    pub fn u8(&mut self) -> Result<u8> {
        self.array().map(u8::from_le_bytes)
    }

    pub fn u16(&mut self) -> Result<u16> {
        self.array().map(u16::from_le_bytes)
    }

    pub fn u32(&mut self) -> Result<u32> {
        self.array().map(u32::from_le_bytes)
    }

    pub fn u64(&mut self) -> Result<u64> {
        self.array().map(u64::from_le_bytes)
    }

    /// II.23.2: the value, and how many bits its form holds.
    fn compressed_with_width(&mut self) -> Result<(u32, u32)> {
        match self.u8()? {
            first @ 0..0x80 => Ok((first.into(), 7)),
            first @ 0x80..0xc0 => Ok((u16::from_be_bytes([first & 0x3f, self.u8()?]).into(), 14)),
            first @ 0xc0..0xe0 => {
                let [second, third, fourth] = self.array()?;
                Ok((u32::from_be_bytes([first & 0x1f, second, third, fourth]), 29))
            }
            first => Err(self.error(format_args!("has a number that starts with {first:#x}"))),
        }
    }

    pub fn compressed(&mut self) -> Result<u32> {
        Ok(self.compressed_with_width()?.0)
    }

    /// The sign is rotated into the lowest bit.
    pub fn compressed_signed(&mut self) -> Result<i32> {
        let (bits, width) = self.compressed_with_width()?;
        Ok((bits >> 1) as i32 - ((bits as i32 & 1) << (width - 1)))
    }

    /// Bytes after their compressed length.
    pub fn blob(&mut self) -> Result<&'a [u8]> {
        let length = self.compressed()?;
        self.bytes(length as usize)
    }

    pub fn text(&self, bytes: &'a [u8]) -> Result<&'a str> {
        str::from_utf8(bytes).map_err(|_| self.error("is not UTF-8"))
    }

    pub fn terminated_text(&mut self) -> Result<&'a str> {
        let text = std::ffi::CStr::from_bytes_until_nul(self.rest).map_err(|_| self.error("has no end"))?;
        self.bytes(text.count_bytes() + 1)?;
        self.text(text.to_bytes())
    }
}

pub(crate) fn utf16_units(bytes: &[u8]) -> impl ExactSizeIterator<Item = u16> + Clone {
    bytes.as_chunks().0.iter().copied().map(u16::from_le_bytes)
}

#[cfg(test)]
mod tests {
    use super::Reader;

    #[test]
    fn compressed_numbers_match_the_examples_of_the_standard() {
        let reader = |bytes| Reader::new(bytes, "test", "a number");
        let unsigned: [(&[u8], u32); 4] = [
            (&[0x7f], 0x7f),
            (&[0xae, 0x57], 0x2e57),
            (&[0xc0, 0, 0x40, 0], 0x4000),
            (&[0xdf, 255, 255, 255], 0x1fff_ffff),
        ];
        for (bytes, value) in unsigned {
            assert_eq!(reader(bytes).compressed().unwrap(), value);
        }
        let signed: [(&[u8], i32); 5] =
            [(&[6], 3), (&[0x7b], -3), (&[1], -64), (&[0x80, 1], -8192), (&[0xc0, 0, 0, 1], -268_435_456)];
        for (bytes, value) in signed {
            assert_eq!(reader(bytes).compressed_signed().unwrap(), value);
        }
        assert!(reader(&[0xff]).compressed().is_err());
        assert!(reader(&[0xc0, 0]).compressed().is_err());
    }
}
