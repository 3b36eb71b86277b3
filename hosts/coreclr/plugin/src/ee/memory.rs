//! The callbacks that hand a compiled method over to the runtime.

use std::ops::Range;

use super::layouts::{AllocMemArgs, Block};
use super::{Clause, Ee, Method, OffsetMapping, Result, callbacks};

pub(super) const RELATIVE_32: u16 = 0x10;
const NO_MEMORY: &str = "the runtime has no memory for the code";

/// `CorJitFuncKind`.
#[repr(u32)]
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum FuncletKind {
    Root,
    Handler,
    Filter,
}

/// The runtime's copy of a method's code and data.
pub struct CodeMemory<'request> {
    ee: Ee<'request>,
    code: Block,
    code_size: u32,
    data_address: u64,
}

impl<'request> Ee<'request> {
    callbacks! {
        0x68 fn set_boundaries(method: Method, count: u32, map: *mut OffsetMapping) -> (), NO_MEMORY;
        0x6d fn allocate_array(size: usize) -> *mut OffsetMapping, NO_MEMORY;
        0xa0 fn alloc_mem(arguments: &mut AllocMemArgs) -> (), NO_MEMORY;
        /// For the body and each funclet, before [`Self::allocate_code`].
        0xa1 pub fn reserve_unwind_info(is_funclet: bool, is_cold: bool, size: u32) -> (), NO_MEMORY;
        0xa2 fn alloc_unwind_info(
            code: u64, cold: u64, start: u32, end: u32, size: u32, info: *const u8, kind: FuncletKind
        ) -> (), NO_MEMORY;
        0xa3 fn alloc_gc_info(size: usize) -> *mut u8, NO_MEMORY;
        0xa4 fn set_eh_count(count: u32) -> (), NO_MEMORY;
        0xa5 fn set_eh_info(index: u32, clause: &Clause) -> (), "the class of a catch does not load";
        0xac fn record_relocation(address: u64, writable: u64, target: u64, kind: u16, addend: i32) -> (), NO_MEMORY;
    }

    /// Copies the code and the data into the runtime's code heap. `alignment` is at most 32.
    pub fn allocate_code(self, code: &[u8], alignment: u32, data: &[u8], clauses: u32) -> Result<CodeMemory<'request>> {
        const CODE_AT_16: u32 = 0x1;
        const DATA_AT_16: u32 = 0x2;
        const CODE_AT_32: u32 = 0x4;
        assert!(alignment <= 32, "the runtime cannot align code to {alignment} bytes");
        let mut arguments = AllocMemArgs {
            code_size: code.len().try_into().expect("code offsets have 32 bits"),
            cold_size: 0,
            data_size: data.len().try_into().expect("data offsets have 32 bits"),
            clause_count: clauses,
            flags: DATA_AT_16 | if alignment > 16 { CODE_AT_32 } else { CODE_AT_16 },
            code: Block::default(),
            cold: Block::default(),
            data: Block::default(),
        };
        self.alloc_mem(&mut arguments)?;
        for (bytes, block) in [(code, arguments.code), (data, arguments.data)] {
            if !bytes.is_empty() {
                // SAFETY: the runtime has just allocated this many writable bytes for us.
                unsafe { (block.writable as *mut u8).copy_from_nonoverlapping(bytes.as_ptr(), bytes.len()) };
            }
        }
        Ok(CodeMemory {
            ee: self,
            code: arguments.code,
            code_size: arguments.code_size,
            data_address: arguments.data.address,
        })
    }
}

impl CodeMemory<'_> {
    pub fn address(&self) -> u64 {
        self.code.address
    }

    pub fn size(&self) -> u32 {
        self.code_size
    }

    pub fn data_address(&self) -> u64 {
        self.data_address
    }

    /// Makes the 32 bits at `at` the distance to `target` from `trailing` bytes past their end. The runtime goes
    /// through a jump stub if that is too far.
    pub fn relocate(&self, at: u32, trailing: u8, target: u64) -> Result<()> {
        let at = u64::from(at);
        assert!(at + 4 <= u64::from(self.code_size), "a relocation lies outside the code");
        let addend = -i32::from(trailing);
        self.ee.record_relocation(self.code.address + at, self.code.writable + at, target, RELATIVE_32, addend)
    }

    pub fn set_unwind_info(&self, kind: FuncletKind, code: &Range<u32>, info: &[u8]) -> Result<()> {
        self.ee.alloc_unwind_info(self.code.address, 0, code.start, code.end, info.len() as u32, info.as_ptr(), kind)
    }

    pub fn set_clauses(&self, clauses: &[Clause]) -> Result<()> {
        if !clauses.is_empty() {
            self.ee.set_eh_count(clauses.len() as u32)?;
        }
        (0..).zip(clauses).try_for_each(|(index, clause)| self.ee.set_eh_info(index, clause))
    }

    pub fn set_gc_info(&self, info: &[u8]) -> Result<()> {
        let block = self.ee.alloc_gc_info(info.len())?;
        // SAFETY: the runtime has just allocated this many bytes for us, or it would have thrown.
        unsafe { block.copy_from_nonoverlapping(info.as_ptr(), info.len()) };
        Ok(())
    }

    pub fn set_il_map(&self, method: Method, map: &[OffsetMapping]) -> Result<()> {
        if map.is_empty() {
            return Ok(());
        }
        let block = self.ee.allocate_array(size_of_val(map))?;
        // SAFETY: the runtime has just allocated this many bytes with `new`, which aligns them. It frees them too.
        unsafe { block.copy_from_nonoverlapping(map.as_ptr(), map.len()) };
        self.ee.set_boundaries(method, map.len() as u32, block)
    }
}
