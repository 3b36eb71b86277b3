//! Struct layouts. The compiler decides from the fields how a struct is passed, and it must decide as the runtime does.

use jit::Decline;
use jit::host::{IlType, LayoutField, StructLayout};

use super::types;
use crate::ee::{Class, Ee, LayoutNode, Result, StructPassing, class_flag};

/// Enough for a detailed struct of single bytes, each in a struct of its own.
const MAX_NODES: usize = 2 * StructLayout::MAX_DETAILED_BYTES as usize + 1;
const MAX_BYTES_IN_REGISTERS: u32 = 16;

pub fn of(ee: Ee, class: Class) -> Result<StructLayout> {
    let flags = ee.class_flags(class)?;
    let mut layout = StructLayout {
        size: ee.class_size(class)?,
        alignment: ee.class_alignment(class, false)?,
        is_vector: flags & class_flag::INTRINSIC != 0 && is_vector(ee, class)?,
        ..StructLayout::default()
    };
    if layout.size > StructLayout::MAX_DETAILED_BYTES || !flatten(ee, class, &mut layout)? {
        let has_references = flags & (class_flag::CONTAINS_REFERENCES | class_flag::BYREF_LIKE) != 0;
        layout.fields = if has_references { references(ee, class)? } else { Vec::new() };
        layout.has_significant_padding = true;
    }
    if layout.size <= MAX_BYTES_IN_REGISTERS {
        let mut passing = StructPassing::default();
        ee.struct_passing(class, &mut passing)?;
        agree_with(&passing, &mut layout)?;
    }
    Ok(layout)
}

fn is_vector(ee: Ee, class: Class) -> Result<bool> {
    Ok(matches!(
        ee.class_metadata_names(class)?,
        ["System.Numerics", "Vector`1"]
            | ["System.Runtime.Intrinsics", "Vector64`1" | "Vector128`1" | "Vector256`1" | "Vector512`1"]
    ))
}

/// False if the struct has too many fields.
fn flatten(ee: Ee, class: Class, layout: &mut StructLayout) -> Result<bool> {
    let mut buffer = vec![LayoutNode::default(); MAX_NODES];
    // The runtime leaves the fields of a nested SIMD type, such as `Vector3`, to a question of their own.
    let mut pending = vec![(class, 0)];
    while let Some((class, start)) = pending.pop() {
        let Some(nodes) = ee.type_layout(class, &mut buffer)? else { return Ok(false) };
        for (index, node) in nodes.iter().enumerate() {
            let offset = start + node.offset;
            layout.has_significant_padding |= node.has_significant_padding != 0;
            layout.fields.extend(types::primitive(node.cor_type).map(|ty| LayoutField { offset, ty }));
            if let Some(simd) = node.simd_class.non_null().filter(|_| index > 0) {
                layout.stays_in_memory |= is_vector(ee, simd)?;
                pending.push((simd, offset));
            }
        }
    }
    layout.fields.sort_by_key(|field| field.offset);
    layout.fields.dedup();
    Ok(true)
}

fn references(ee: Ee, class: Class) -> Result<Vec<LayoutField>> {
    let field = |(offset, kind)| match kind {
        0 => None,
        1 => Some(LayoutField { offset, ty: IlType::Ref }),
        _ => Some(LayoutField { offset, ty: IlType::ByRef }),
    };
    Ok((0..).step_by(8).zip(ee.gc_layout(class)?).filter_map(field).collect())
}

/// The runtime's rules for padding, empty structs and fixed buffers are its own. Where the fields do not lead plainly
/// to its answer, this describes the struct as opaque bytes with one field in each eightbyte that does.
fn agree_with(passing: &StructPassing, layout: &mut StructLayout) -> Result<()> {
    if passing.in_registers == 0 {
        layout.stays_in_memory = true;
        return Ok(());
    }
    if u32::from(passing.eightbyte_count) != layout.size.div_ceil(8) {
        return Err(Decline::unsupported("a struct that is passed without its padding"));
    }
    let eightbytes = (0..layout.size).step_by(8).zip(passing.classes);
    let is_aligned = |field: &LayoutField| {
        types::primitive_size(field.ty).is_some_and(|size| field.offset.is_multiple_of(size.into()))
    };
    let is_plain = |(start, class): (u32, u8)| {
        let mut fields = layout.fields.iter().filter(|field| field.offset / 8 == start / 8).peekable();
        fields.peek().is_some()
            && fields.all(|field| matches!(field.ty, IlType::F32 | IlType::F64)) == (class == StructPassing::SSE)
    };
    if !(layout.fields.iter().all(is_aligned) && eightbytes.clone().all(is_plain)) {
        let representative = |class| match class {
            StructPassing::REFERENCE => IlType::Ref,
            StructPassing::BYREF => IlType::ByRef,
            StructPassing::SSE => IlType::F32,
            _ => IlType::U8,
        };
        layout.fields = eightbytes.map(|(offset, class)| LayoutField { offset, ty: representative(class) }).collect();
        layout.has_significant_padding = true;
    }
    Ok(())
}
