//! Collects the instructions, with their sites, jumps and labels.

use cranelift_entity::SecondaryMap;
use ir::{Block, Function, Region, Type, Value};

use super::words::Words;
use crate::Label;
use crate::code::{Inst, Operands, Word};
use crate::frame::RootBits;
use crate::method::Site;

pub(super) struct Writer<'a> {
    pub function: &'a Function,
    pub words: Words<'a>,
    pub code: Vec<Inst>,
    pub sites: Vec<Site>,
    /// Of the blocks that have been started.
    pub positions: SecondaryMap<Block, Option<u32>>,
    /// The block of each label.
    pub labels: Vec<Block>,
    pub il_offset: u32,
    /// The position of each jump, with its target.
    jumps: Vec<(usize, Block)>,
    region: Region,
    funclet: Region,
    live: RootBits,
}

impl<'a> Writer<'a> {
    pub fn new(function: &'a Function, words: Words<'a>) -> Self {
        Self {
            function,
            words,
            code: Vec::with_capacity(2 * function.values.len()),
            sites: Vec::new(),
            positions: SecondaryMap::with_capacity(function.blocks.len()),
            labels: vec![Block::ENTRY],
            il_offset: 0,
            jumps: Vec::new(),
            region: Region::ROOT,
            funclet: Region::ROOT,
            live: RootBits::default(),
        }
    }

    pub fn start(&mut self, block: Block, funclet: Region) {
        self.positions[block] = Some(self.code.len() as u32);
        (self.region, self.funclet, self.live) = (self.function.blocks[block].region, funclet, RootBits::default());
    }

    pub fn word(&mut self, value: Value) -> Word {
        self.words.of(value, self.funclet)
    }

    pub fn operands(&mut self, to: Word, left: Value, right: Value) -> Operands {
        Operands { to, left: self.word(left), right: self.word(right) }
    }

    pub fn push(&mut self, inst: Inst) {
        self.code.push(inst);
    }

    /// Adds an instruction at which the activation can stop and go on.
    pub fn push_safepoint(&mut self, inst: Inst) {
        self.push_site(inst, self.live);
    }

    /// Adds an instruction that stops only to throw or between blocks, so that no temporary is read again.
    pub fn push_stop(&mut self, inst: Inst) {
        self.push_site(inst, RootBits::default());
    }

    fn push_site(&mut self, inst: Inst, temporaries: RootBits) {
        let position = self.code.len() as u32;
        self.sites.push(Site { position, il_offset: self.il_offset, region: self.region, temporaries });
        self.push(inst);
    }

    /// The next instruction leads to this block.
    pub fn aim_at(&mut self, target: Block) {
        self.jumps.push((self.code.len(), target));
    }

    pub fn label(&mut self, block: Block) -> Label {
        self.labels.push(block);
        Label(self.labels.len() as u32 - 1)
    }

    /// Notes that the IR instruction at `index` has read a value. A callee reports its own arguments.
    pub fn note_read(&mut self, value: Value, index: usize) {
        self.words.ends_at(value, index).into_iter().for_each(|number| self.live.remove(number));
    }

    pub fn note_written(&mut self, value: Value, index: usize) {
        let ty = self.function.type_of(value);
        if let Some(number) = self.words.number(value).filter(|_| ty.is_gc()) {
            self.live.insert(number, ty == Type::Byref, false);
            self.note_read(value, index);
        }
    }

    pub fn resolve_jumps(&mut self) {
        for &(position, target) in &self.jumps {
            let target = self.positions[target].expect("a jump leads to a reachable block");
            *self.code[position].distance_mut() = target as i32 - (position as i32 + 1);
        }
    }
}
