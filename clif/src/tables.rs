//! Joins the compiled functions, and turns what Cranelift says of them into our tables.

use std::collections::BTreeMap;
use std::ops::Range;

use cranelift_codegen::entity::{EntityRef, SecondaryMap};
use cranelift_codegen::ir::ExternalName;
use cranelift_codegen::isa::unwind::UnwindInst;
use cranelift_codegen::{CompiledCode, FinalizedMachExceptionHandler, FinalizedRelocTarget, RegClass};
use ir::{Block, HandlerKind, Region, RegionKind};
use jit::output::{
    Clause, ClauseKind, CompiledMethod, Funclet, FuncletKind, GcLocation, GcRoot, IlMapping, IlSource, PrologAction,
    PrologStep, RelocationTarget, TrackedRoot,
};
use jit::{Decline, DeclineKind};

use crate::frame::RECORD_BYTES;
use crate::machine::{Machine, Relay};
use crate::translate::{Link, Method, Notes};

const MIN_ALIGNMENT: u32 = 16;

pub(crate) struct Assembly<'a> {
    method: &'a Method<'a>,
    output: CompiledMethod,
    /// From the body's frame pointer, once the body has been added.
    pub locals_offset: i32,
    /// By entry block.
    funclets: SecondaryMap<Block, Range<u32>>,
    finally_calls: Vec<(u32, Block)>,
    /// The return address of each call, and the region that it lies in.
    calls: Vec<(u32, Region)>,
    /// By frame offset.
    live: BTreeMap<i32, Vec<Range<u32>>>,
}

fn out_of_reach() -> Decline {
    Decline::new(DeclineKind::Limit, "the code or its stack arguments are too large for Cranelift")
}

impl<'a> Assembly<'a> {
    pub fn new(method: &'a Method) -> Self {
        let mut output = CompiledMethod::default();
        (output.instruction_set, output.alignment) = (method.machine.instruction_set, MIN_ALIGNMENT);
        output.frame.register = Some(method.machine.frame_register);
        (output.frame.caller_sp_offset, output.frame.outgoing_bytes) = (RECORD_BYTES, method.layout.outgoing_bytes);
        output.frame.funclets_have_frames = true;
        let (funclets, finally_calls, calls, live) = Default::default();
        Self { method, output, locals_offset: 0, funclets, finally_calls, calls, live }
    }

    pub fn add(&mut self, entry: Block, kind: FuncletKind, code: &CompiledCode, notes: &Notes) -> Result<(), Decline> {
        let buffer = &code.buffer;
        let frame = buffer.frame_layout().expect("Cranelift describes each frame");
        assert_eq!(frame.stackslots[notes.outgoing].offset, 0, "the stack arguments lie at the stack pointer");
        let from_frame_pointer = |offset: u32| offset as i32 - frame.frame_to_fp_offset as i32;
        if let Some(locals) = notes.locals {
            self.locals_offset = from_frame_pointer(frame.stackslots[locals].offset);
        }

        let alignment = buffer.alignment.max(MIN_ALIGNMENT);
        let start = (self.output.code.len() as u32).next_multiple_of(alignment);
        self.output.alignment = self.output.alignment.max(alignment);
        self.output.funclets.last_mut().into_iter().for_each(|previous| previous.code.end = start);
        self.output.code.resize(start as usize, self.method.machine.padding);
        self.output.code.extend(buffer.data());
        let saves = saved_registers(self.method.machine, code);
        self.link(start, code, notes, &saves)?;
        self.funclets[entry] = start..self.output.code.len() as u32;
        let prolog = prolog(self.method.machine, code, frame.frame_to_fp_offset, &saves);
        self.output.funclets.push(Funclet::new(kind, self.funclets[entry].clone(), prolog));

        for (return_address, _, map) in buffer.user_stack_maps() {
            let at = start + return_address;
            for (_, offset) in map.entries() {
                self.live.entry(from_frame_pointer(offset)).or_default().push(at..at + 1);
            }
        }
        self.add_sites(start, code, notes);
        Ok(())
    }

    fn link(&mut self, start: u32, code: &CompiledCode, notes: &Notes, saves: &[(u8, u32)]) -> Result<(), Decline> {
        let (machine, output) = (self.method.machine, &mut self.output);
        let mut relays: [Option<u32>; 2] = [None; 2];
        for relocation in code.buffer.relocs() {
            let at = start + relocation.offset;
            let FinalizedRelocTarget::ExternalName(ExternalName::User(name)) = relocation.target else {
                return Err(Decline::new(DeclineKind::Bug, format!("Cranelift asks for {:?}", relocation.target)));
            };
            match notes.links[name.index()] {
                Link::Code(address) => {
                    output.relocations.push((machine.relocation)(at, RelocationTarget::Code(address)))
                }
                Link::Finally(entry) => self.finally_calls.push((at, entry)),
                Link::Relay { is_tail } => {
                    let end = output.code.len() as u32;
                    let to = *relays[usize::from(is_tail)].get_or_insert(end);
                    if to == end {
                        let relay = Relay { words: output.frame.outgoing_bytes, restores: is_tail.then_some(saves) };
                        output.code.extend((machine.relay)(&relay).ok_or_else(out_of_reach)?);
                    }
                    output.frame.has_tail_calls |= is_tail;
                    (machine.link)(&mut output.code, at, to).ok_or_else(out_of_reach)?;
                }
            }
        }
        Ok(())
    }

    fn add_sites(&mut self, start: u32, code: &CompiledCode, notes: &Notes) {
        let spans = code.buffer.get_srclocs_sorted().iter().filter(|span| !span.loc.is_default());
        let spans: Vec<_> = spans.map(|span| (start + span.start, notes.sites[span.loc.bits() as usize])).collect();
        let mapping = |native: u32, source: IlSource| IlMapping { native, source };
        self.output.il_map.push(mapping(start, IlSource::Prolog));
        self.output.il_map.extend(spans.iter().map(|&(at, site)| mapping(at, IlSource::Offset(site.il_offset))));
        for call in code.buffer.call_sites() {
            let return_address = start + call.ret_addr;
            let (_, site) = spans[spans.partition_point(|&(at, _)| at < return_address) - 1];
            self.calls.push((return_address, site.region));
            if let [FinalizedMachExceptionHandler::Default(landing)] = call.exception_handlers {
                self.output.landings.push((return_address, start + landing));
            }
        }
    }

    pub fn finish(mut self) -> Result<CompiledMethod, Decline> {
        let (function, output) = (self.method.function, &mut self.output);
        for (at, entry) in self.finally_calls {
            (self.method.machine.link)(&mut output.code, at, self.funclets[entry].start).ok_or_else(out_of_reach)?;
        }
        // Within a try only a call can throw, so its clauses protect nothing else.
        for (return_address, region) in self.calls {
            let is_try = |&region: &Region| matches!(function.regions[region].kind, RegionKind::Try(_));
            let trys = function.enclosing(region).take_while(is_try);
            let handlers = trys.flat_map(|region| function.handlers(region).iter().enumerate());
            output.clauses.extend(handlers.map(|(index, handler)| Clause {
                kind: match handler.kind {
                    HandlerKind::Catch(class_token) => ClauseKind::Catch { class_token },
                    HandlerKind::Filter(entry) => ClauseKind::Filter { start: self.funclets[entry].start },
                    HandlerKind::Finally => ClauseKind::Finally,
                    HandlerKind::Fault => ClauseKind::Fault,
                },
                protected: return_address - 1..return_address,
                handler: self.funclets[handler.entry].clone(),
                same_try: index > 0,
            }));
        }
        output.il_map.dedup_by_key(|mapping| mapping.source);
        output.gc.untracked = self.method.layout.roots(function, self.locals_offset);
        // A stack map does not tell a reference from a byref.
        let root = |offset: i32| GcRoot { location: GcLocation::Frame(offset), interior: true, pinned: false };
        output.gc.tracked =
            self.live.into_iter().map(|(offset, live)| TrackedRoot { root: root(offset), live }).collect();
        Ok(self.output)
    }
}

/// Each callee-saved register that the function uses, and how far below the frame pointer it lies.
fn saved_registers(machine: &Machine, code: &CompiledCode) -> Vec<(u8, u32)> {
    let (mut saves, mut lowest) = (Vec::new(), 0);
    for (_, step) in &code.buffer.unwind_info {
        match *step {
            UnwindInst::DefineNewFrame { offset_downward_to_clobbers, .. } => lowest = offset_downward_to_clobbers,
            UnwindInst::SaveReg { clobber_offset, reg } => {
                let first = if reg.class() == RegClass::Int { 0 } else { machine.first_float };
                saves.push((first + reg.hw_enc(), lowest - clobber_offset));
            }
            _ => {}
        }
    }
    saves
}

/// No thread stops in a prolog, so only its outcome matters.
fn prolog(machine: &Machine, code: &CompiledCode, below_frame_pointer: u32, saves: &[(u8, u32)]) -> Vec<PrologStep> {
    let end = code.buffer.unwind_info.last().map_or(0, |&(end, _)| end);
    let pushed_by_call = if machine.link_register.is_some() { 0 } else { 8 };
    let record = [(machine.frame_register, RECORD_BYTES)].into_iter().chain(machine.link_register.zip(Some(8)));
    let saves = record.chain(saves.iter().map(|&(register, below)| (register, RECORD_BYTES + below)));
    let allocate = PrologAction::Allocate { bytes: RECORD_BYTES + below_frame_pointer - pushed_by_call };
    let saves = saves.map(|(register, below_caller_sp)| PrologAction::Save { register, below_caller_sp });
    [allocate].into_iter().chain(saves).map(|action| PrologStep { end, action }).collect()
}
