//! The objects that lie outside the heap: string literals, `System.Type`s, and those behind field and method handles.
//! None holds a reference.

use std::sync::atomic::Ordering::{AcqRel, Acquire};

use metadata::{FieldId, Primitive};

use crate::lazy::Cache;
use crate::memory::{self, WORD};
use crate::site::Field;
use crate::types::layout::Extent;
use crate::{Assembly, Class, Loader, Method, Result};

/// The lock and the hash code, before the reference.
const HEADER: usize = WORD as usize;

#[derive(Default)]
pub(crate) struct Objects {
    literals: Cache<Box<[u16]>, usize>,
    lengths: Cache<usize, u32>,
    field_records: Cache<(Class, FieldId), &'static Field>,
    fields: Cache<(Class, FieldId), usize>,
    methods: Cache<Method, usize>,
    data: Cache<(Assembly, FieldId), (usize, u32)>,
}

impl Objects {
    pub fn literal(&self, loader: &Loader, text: &[u16]) -> Result<usize> {
        self.literals.get(text.into(), || {
            let characters = text.iter().chain(&[0]).flat_map(|unit| unit.to_ne_bytes());
            let contents = (text.len() as u32).to_ne_bytes().into_iter().chain(characters);
            let literal = create(loader.primitive(Primitive::String)?, contents)?;
            self.lengths.write().insert(literal, text.len() as u32);
            Ok(literal)
        })
    }

    /// `None` unless the object is a literal.
    pub fn literal_length(&self, object: usize) -> Option<u32> {
        self.lengths.find(&object)
    }

    /// Its address is the field's handle.
    pub fn record_of(&self, field: Field) -> Result<&'static Field> {
        self.field_records.get((field.class, field.id), || Ok(Box::leak(Box::new(field))))
    }

    /// Its fields are a handle, and the address and size of the field's initial data.
    pub fn of_field(&self, field: Field) -> Result<usize> {
        self.fields.get((field.class, field.id), || {
            let (data, size) = self.initial_data(field)?.unwrap_or_default();
            let handle = memory::address_of(self.record_of(field)?);
            with_words(field.class.loader(), "RuntimeFieldInfoStub", &[handle, data, size as usize])
        })
    }

    pub fn of_method(&self, method: Method) -> Result<usize> {
        self.methods.get(method, || with_words(method.loader(), "RuntimeMethodInfoStub", &[method.handle()]))
    }

    /// The address and size of a field that is mapped to the image. It is a copy, which is aligned and can be written.
    pub fn initial_data(&self, field: Field) -> Result<Option<(usize, u32)>> {
        if !field.flags.contains(metadata::FieldFlags::HAS_RVA) {
            return Ok(None);
        }
        let assembly = field.class.assembly();
        let copy = || {
            let extent = Extent::of(field.il_type()?)?;
            let bytes = assembly.metadata().field_data(field.id, extent.size as usize)?;
            let bytes = bytes.filter(|_| extent.references.is_empty());
            let bytes = bytes.ok_or_else(|| assembly.damaged(format_args!("the field '{field}' has no valid data")))?;
            Ok((memory::block_with(0, bytes), extent.size))
        };
        self.data.get((assembly, field.id), copy).map(Some)
    }
}

pub(crate) fn type_object(class: Class) -> Result<usize> {
    match class.0.type_object.load(Acquire) {
        0 => {
            let object = with_words(class.loader(), "RuntimeType", &[class.load()?.handle()])?;
            Ok(class.0.type_object.compare_exchange(0, object, AcqRel, Acquire).err().unwrap_or(object))
        }
        object => Ok(object),
    }
}

fn with_words(loader: &Loader, class: &str, words: &[usize]) -> Result<usize> {
    create(loader.core_class("System", class)?, words.iter().flat_map(|word| word.to_ne_bytes()))
}

fn create(class: Class, contents: impl Iterator<Item = u8>) -> Result<usize> {
    let mut bytes: Vec<u8> = class.load()?.handle().to_ne_bytes().into_iter().chain(contents).collect();
    bytes.resize(bytes.len().max(class.shape().base_bytes as usize).next_multiple_of(WORD as usize), 0);
    Ok(memory::block_with(HEADER, &bytes) + HEADER)
}
