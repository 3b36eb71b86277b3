//! Method bodies (II.25.4).

use std::ops::Range;

use crate::reader::Reader;
use crate::{MethodDefId, Module, Result, StandAloneSigId, TypeDefOrRef};

const FORMAT: u8 = 0x3;
const TINY: u8 = 0x2;
const FAT: u8 = 0x3;
const FAT_HEADER_BYTES: usize = 12;
const MORE_SECTIONS: u16 = 0x8;
const INIT_LOCALS: u16 = 0x10;

const SECTION_OF_CLAUSES: u8 = 0x1;
const SECTION_IS_FAT: u8 = 0x40;
const SECTION_FOLLOWS: u8 = 0x80;

#[derive(Clone, Debug)]
pub struct Body<'a> {
    pub il: &'a [u8],
    pub max_stack: u16,
    pub init_locals: bool,
    /// For [`Module::local_types`].
    pub locals: Option<StandAloneSigId>,
    /// In the order of the file: inner to outer.
    pub clauses: Vec<Clause>,
}

/// Its offsets lie within the IL. Whether they nest properly is not checked.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Clause {
    pub kind: ClauseKind,
    pub protected: Range<u32>,
    pub handler: Range<u32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ClauseKind {
    Catch(TypeDefOrRef),
    Filter { start: u32 },
    Finally,
    Fault,
}

impl Module {
    /// `None` if the method has no IL, as when it is abstract or the runtime supplies it.
    pub fn body(&self, method: MethodDefId) -> Result<Option<Body<'_>>> {
        let method = self.get(method)?;
        if method.rva == 0 || !method.impl_flags.is_il() {
            return Ok(None);
        }
        let mut reader = self.reader_at(method.rva, "a method body")?;
        match reader.peek().map(|first| first & FORMAT) {
            Some(TINY) => {
                let length = reader.u8()? >> 2;
                let il = reader.bytes(length.into())?;
                Ok(Some(Body { il, max_stack: 8, init_locals: false, locals: None, clauses: Vec::new() }))
            }
            Some(FAT) => self.fat_body(reader, method.rva).map(Some),
            _ => Err(reader.error("has a header of no known form")),
        }
    }

    fn fat_body<'a>(&self, mut reader: Reader<'a>, rva: u32) -> Result<Body<'a>> {
        let end_address = (rva as usize).wrapping_add(reader.remaining());
        let (flags, max_stack, length, locals) = (reader.u16()?, reader.u16()?, reader.u32()?, reader.u32()?);
        let extra = (usize::from(flags >> 12) * 4).checked_sub(FAT_HEADER_BYTES);
        reader.bytes(extra.ok_or_else(|| reader.error("has too short a header"))?)?;
        let il = reader.bytes(length as usize)?;
        let locals = match StandAloneSigId::from_token(locals) {
            _ if locals & 0xff_ffff == 0 => None,
            Some(id) => Some(self.check(id)?),
            None => return Err(reader.error(format_args!("has the token {locals:#010x} for its locals"))),
        };

        let mut clauses = Vec::new();
        let mut has_section = flags & MORE_SECTIONS != 0;
        while has_section {
            let address = end_address.wrapping_sub(reader.remaining());
            reader.bytes(address.wrapping_neg() % 4)?;
            let [kind, low, middle, high] = reader.array()?;
            let is_fat = kind & SECTION_IS_FAT != 0;
            let size = if is_fat { u32::from_le_bytes([low, middle, high, 0]) as usize } else { low.into() };
            if kind & SECTION_OF_CLAUSES == 0 {
                reader.bytes(size.saturating_sub(4))?;
            } else {
                // Rounding down also suits the compilers that leave the section's header out of its size.
                for _ in 0..size / if is_fat { 24 } else { 12 } {
                    clauses.push(read_clause(&mut reader, is_fat, length)?);
                }
            }
            has_section = kind & SECTION_FOLLOWS != 0;
        }
        Ok(Body { il, max_stack, init_locals: flags & INIT_LOCALS != 0, locals, clauses })
    }
}

fn read_clause(reader: &mut Reader, is_fat: bool, il_length: u32) -> Result<Clause> {
    let flags = if is_fat { reader.u32()? } else { reader.u16()?.into() };
    let mut range = || {
        let (start, length) =
            if is_fat { (reader.u32()?, reader.u32()?) } else { (reader.u16()?.into(), reader.u8()?.into()) };
        let end = start.checked_add(length).filter(|&end| end <= il_length);
        end.map(|end| start..end).ok_or_else(|| reader.error("has an exception clause that goes past its code"))
    };
    let (protected, handler) = (range()?, range()?);
    let operand = reader.u32()?;
    let kind = match flags & 7 {
        0 => TypeDefOrRef::from_token(operand).map(ClauseKind::Catch),
        1 => (operand < il_length).then_some(ClauseKind::Filter { start: operand }),
        2 => Some(ClauseKind::Finally),
        4 => Some(ClauseKind::Fault),
        _ => None,
    };
    Ok(Clause { kind: kind.ok_or_else(|| reader.error("has a malformed exception clause"))?, protected, handler })
}
