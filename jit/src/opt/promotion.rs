//! Turns the fields of a slot into variables, if its address goes nowhere and each access is to whole fields.
//!
//! It runs after the calling convention has taken small structs apart, and before SSA form.

use cranelift_entity::SecondaryMap;
use ir::{
    Access, Address, Block, Field, FlowGraph, Function, Inst, Layout, LayoutId, Op, Origin, Slot, SlotRole, Source,
    UnaryOp, Value,
};
use smallvec::SmallVec;

use super::slot_addresses;
use crate::writer::Writer;

const MAX_FIELDS: usize = 12;
/// A struct that is only ever copied whole gains nothing from more variables than this.
const MAX_COPIED_FIELDS: usize = 4;

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
enum Use {
    #[default]
    None,
    Whole,
    ByField,
    Escapes,
}

type Variables = SecondaryMap<Slot, SmallVec<[(Field, Value); 2]>>;

pub(crate) fn promote_structs(function: &mut Function) {
    if function.slots.is_empty() {
        return;
    }
    let graph = FlowGraph::new(function);
    slot_addresses::forward(function, &graph);
    let uses = classify(function, &graph);
    let mut variables = Variables::new();
    for slot in function.slots.keys() {
        let data = function.slots[slot];
        let layout = &function.layouts[data.layout];
        let most = match uses[slot] {
            Use::ByField if data.role != SlotRole::Pinned => MAX_FIELDS,
            Use::Whole if data.role == SlotRole::Local => MAX_COPIED_FIELDS,
            _ => continue,
        };
        if layout.fields.len() <= most && is_plain(layout) {
            let is_scalar = layout.fields.len() == 1;
            for field in layout.fields.clone() {
                let is_named = !is_scalar && data.origin.source != Source::Temporary;
                let origin = Origin { field: is_named.then_some(field.offset as u16), ..data.origin };
                variables[slot].push((field, function.add_variable(field.access.value_type(), origin)));
            }
        }
    }
    for &block in &graph.order {
        let mut names_slot = block == Block::ENTRY;
        let mut note = |value| names_slot |= function.slot_of(Address::new(value, 0)).is_some();
        function.blocks[block].insts.iter().for_each(|inst| inst.op.for_each_use(&mut note));
        if !names_slot {
            continue;
        }
        let mut insts = std::mem::take(&mut function.blocks[block].insts).into_iter().peekable();
        let mut writer = Writer::new(function);
        writer.insts.reserve(insts.len());
        if block == Block::ENTRY {
            writer.insts.extend(std::iter::from_fn(|| insts.next_if(|inst| inst.op.picks_up_register())));
            receive(&mut writer, &variables);
        }
        insts.for_each(|inst| rewrite(&mut writer, &variables, inst));
        function.blocks[block].insts = writer.insts;
    }
}

/// Its fields are all that it holds, and none overlaps another. A large struct may not list them all.
fn is_plain(layout: &Layout) -> bool {
    let is_listed = layout.size <= crate::host::StructLayout::MAX_DETAILED_BYTES;
    is_listed
        && !layout.opaque
        && !layout.fields.is_empty()
        && layout.fields.windows(2).all(|pair| pair[0].end() <= pair[1].offset)
}

/// Whether a field can be read and written as `access`, with a conversion at most.
fn is_alike(field: Field, offset: i64, access: Access) -> bool {
    let are_numbers = !field.access.value_type().is_gc() && !access.value_type().is_gc();
    i64::from(field.offset) == offset
        && (field.access == access || are_numbers && field.access.bytes() == access.bytes())
}

fn classify(function: &Function, graph: &FlowGraph) -> SecondaryMap<Slot, Use> {
    let mut uses: SecondaryMap<Slot, Use> = SecondaryMap::new();
    let mut note = |at: Address, judge: &dyn Fn(&[Field], i64) -> Use| {
        for (at, is_plain) in
            [(at, at.index.is_none())].into_iter().chain(at.index.map(|index| (Address::new(index, 0), false)))
        {
            if let Some((slot, offset)) = function.slot_of(at) {
                let fields = &function.layouts[function.slots[slot].layout].fields;
                uses[slot] = uses[slot].max(if is_plain && fields.len() <= MAX_FIELDS {
                    judge(fields, offset.into())
                } else {
                    Use::Escapes
                });
            }
        }
    };
    let escapes = |_: &[Field], _: i64| Use::Escapes;
    let whole = |layout: LayoutId| {
        let moved = &function.layouts[layout];
        move |fields: &[Field], start: i64| {
            let inside = fields.iter().filter(|field| {
                i64::from(field.end()) > start && i64::from(field.offset) < start + i64::from(moved.size)
            });
            let is_same = inside.clone().count() == moved.fields.len()
                && inside
                    .zip(&moved.fields)
                    .all(|(&own, moved)| is_alike(own, start + i64::from(moved.offset), moved.access));
            if is_same && is_plain(moved) { Use::Whole } else { Use::Escapes }
        }
    };
    for data in graph.order.iter().map(|&block| &function.blocks[block]) {
        for inst in &data.insts {
            match inst.op {
                Op::Load(access, at, memory) | Op::Store(access, at, _, memory) => {
                    note(at, &|fields, offset| {
                        if !memory.volatile && fields.iter().any(|&field| is_alike(field, offset, access)) {
                            Use::ByField
                        } else {
                            Use::Escapes
                        }
                    });
                    if let Op::Store(_, _, value, _) = inst.op {
                        note(Address::new(value, 0), &escapes);
                    }
                }
                Op::CopyBlock { to, from, layout } => [to, from].into_iter().for_each(|at| note(at, &whole(layout))),
                Op::ZeroBlock { to, layout } => note(to, &whole(layout)),
                Op::NullCheck(_) => {}
                ref op => op.for_each_use(|value| note(Address::new(value, 0), &escapes)),
            }
        }
        data.terminator.for_each_use(|value| note(Address::new(value, 0), &escapes));
    }
    uses
}

/// Loads the fields of the parameters that came on the stack.
fn receive(writer: &mut Writer, variables: &Variables) {
    for (slot, fields) in variables.iter() {
        if !matches!(writer.function.slots[slot].role, SlotRole::Incoming(_)) {
            continue;
        }
        for &(field, variable) in fields {
            let address = writer.function.slot_address(slot, field.offset as i32);
            let value = writer.load(field.access, Address::new(address, 0));
            writer.push(Some(variable), Op::Copy(value));
        }
    }
}

fn promoted(function: &Function, variables: &Variables, at: Address) -> Option<(Field, Value)> {
    let (slot, offset) = function.slot_of(at)?;
    variables[slot].iter().copied().find(|(field, _)| field.offset as i32 == offset)
}

/// `value` as `access` would load it after it was stored.
fn convert(function: &Function, value: Value, access: Access) -> Op {
    let (from, to) = (function.type_of(value), access.value_type());
    match UnaryOp::narrowing(access) {
        Some(narrowing) => Op::Unary(narrowing, value),
        None if function.fits(value, to) => Op::Copy(value),
        None => Op::Unary(if from.is_float() == to.is_float() { UnaryOp::Retype } else { UnaryOp::Bitcast }, value),
    }
}

fn read(writer: &mut Writer, (field, variable): (Field, Value), access: Access, dst: Option<Value>) {
    writer.push(
        dst,
        if field.access == access { Op::Copy(variable) } else { convert(writer.function, variable, access) },
    );
}

fn write(writer: &mut Writer, variables: &Variables, at: Address, access: Access, value: Value) {
    match promoted(writer.function, variables, at) {
        Some((field, variable)) => writer.push(Some(variable), convert(writer.function, value, field.access)),
        None => writer.store(access, at, value),
    }
}

fn rewrite(writer: &mut Writer, variables: &Variables, inst: Inst) {
    let is_promoted = |at: Address| writer.function.slot_of(at).is_some_and(|(slot, _)| !variables[slot].is_empty());
    writer.il_offset = inst.il_offset;
    match inst.op {
        Op::Load(access, at, _) if let Some(field) = promoted(writer.function, variables, at) => {
            read(writer, field, access, inst.dst)
        }
        Op::Store(access, at, value, _) if is_promoted(at) => write(writer, variables, at, access, value),
        Op::NullCheck(value) if writer.function.slot_of(Address::new(value, 0)).is_some() => {}
        Op::ZeroBlock { to, layout } if is_promoted(to) => {
            for field in writer.function.layouts[layout].fields.clone() {
                let zero = writer.function.constant(field.access.value_type(), 0);
                write(writer, variables, to.plus(field.offset), field.access, zero);
            }
        }
        Op::CopyBlock { to, from, layout } if is_promoted(to) || is_promoted(from) => {
            for field in writer.function.layouts[layout].fields.clone() {
                let (from, value) = (from.plus(field.offset), writer.function.add_temporary(field.access.value_type()));
                match promoted(writer.function, variables, from) {
                    Some(source) => read(writer, source, field.access, Some(value)),
                    None => writer.push(Some(value), Op::Load(field.access, from, ir::Memory::valid(ir::Alias::Any))),
                }
                write(writer, variables, to.plus(field.offset), field.access, value);
            }
        }
        _ => writer.insts.push(inst),
    }
}
