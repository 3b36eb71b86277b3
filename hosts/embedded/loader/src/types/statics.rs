//! Static fields. A class has one block of them, and another for each thread. Structs lie in the blocks, unboxed.

use std::sync::atomic::Ordering::{Acquire, Relaxed};

use metadata::{FieldFlags, FieldId, TypeName};
use rustc_hash::FxHashMap;

use super::layout::{Extent, MAX_BYTES};
use super::{Class, flag};
use crate::lazy::Lazy;
use crate::site::Site;
use crate::{Error, Result, memory};

/// What each thread's block for one class looks like. The runtime allocates those, zeroed and aligned to a word.
#[repr(C)]
#[derive(Debug)]
pub struct ThreadStatics {
    /// A small number that no other class has.
    pub index: u32,
    pub bytes: u32,
    pub references: Box<[u32]>,
}

#[derive(Default)]
pub(crate) struct Statics {
    /// Only in a canonical form.
    layout: Lazy<Box<StaticLayout>>,
    block: Lazy<usize>,
    per_thread: Lazy<&'static ThreadStatics>,
}

#[derive(Default)]
struct StaticLayout {
    places: FxHashMap<FieldId, StaticPlace>,
    common: Block,
    per_thread: Block,
}

#[derive(Default)]
struct Block {
    bytes: u32,
    references: Vec<u32>,
}

#[derive(Clone, Copy)]
pub(crate) struct StaticPlace {
    pub offset: u32,
    pub is_per_thread: bool,
}

impl Class {
    /// The address of its block, which starts with its handle.
    pub fn statics(self) -> Result<usize> {
        let compute = || {
            let (layout, handle) = (&self.static_layout()?.common, self.load()?.handle());
            let block = memory::block(layout.bytes as usize);
            // SAFETY: the block is new and aligned, and its layout keeps the first word free.
            unsafe { block.cast().write(handle) };
            let block = block.as_ptr().expose_provenance();
            self.loader().linker.add_roots(block, &layout.references);
            Ok(block)
        };
        self.0.statics.block.get(self, compute).copied()
    }

    pub fn thread_statics(self) -> Result<&'static ThreadStatics> {
        let compute = || {
            let (Block { bytes, references }, loader) = (&self.static_layout()?.per_thread, self.loader());
            let index = loader.thread_static_blocks.fetch_add(1, Relaxed);
            Ok(memory::leak(ThreadStatics { index, bytes: *bytes, references: references[..].into() }))
        };
        self.0.statics.per_thread.get(self, compute).copied()
    }

    pub(crate) fn is_initialized(self) -> bool {
        self.state().load(Acquire) & 1 != 0
    }

    /// `None` for a constant, and for a field whose data is in the image.
    pub(crate) fn static_place(self, field: FieldId) -> Result<Option<StaticPlace>> {
        Ok(self.static_layout()?.places.get(&field).copied())
    }

    fn static_layout(self) -> Result<&'static StaticLayout> {
        let canonical = self.canonical()?;
        canonical.0.statics.layout.get(canonical, || lay_out(canonical).map(Box::new)).map(|layout| &**layout)
    }
}

fn lay_out(class: Class) -> Result<StaticLayout> {
    const KIND: FieldFlags = FieldFlags::STATIC.union(FieldFlags::LITERAL).union(FieldFlags::HAS_RVA);
    let (definition, mut layout) = (class.named()?, StaticLayout::default());
    layout.common.bytes = memory::WORD;
    for field in definition.fields() {
        let field = field?;
        if field.flags & KIND != FieldFlags::STATIC {
            continue;
        }
        let ty = Site::of_class(class).field_type(field.signature)?;
        let is_byref_like = matches!(ty, jit::host::IlType::Struct(ty) if Class::from_jit(ty).has(flag::BYREF_LIKE));
        if is_byref_like || ty == jit::host::IlType::ByRef {
            return Err(Error::type_load(class, format_args!("the static field '{}' holds a byref", field.name)));
        }
        let extent = Extent::of(ty)?;
        let is_per_thread =
            definition.module().has_attribute(field.id, TypeName::new("System", "ThreadStaticAttribute"))?;
        let block = if is_per_thread { &mut layout.per_thread } else { &mut layout.common };
        let offset = block.bytes.next_multiple_of(extent.alignment);
        block.bytes = offset + extent.size;
        if block.bytes > MAX_BYTES {
            return Err(Error::type_load(class, format_args!("its static fields have more than {MAX_BYTES} bytes")));
        }
        block.references.extend(extent.references.iter().map(|within| offset + within));
        layout.places.insert(field.id, StaticPlace { offset, is_per_thread });
    }
    Ok(layout)
}
