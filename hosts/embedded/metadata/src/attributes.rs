//! Custom attributes (II.23.3) and constants.

use crate::reader::{Reader, utf16_units};
use crate::tables::coded::Coded;
use crate::{
    ConstantId, CustomAttribute, CustomAttributeId, CustomAttributeType, Error, ErrorKind, FieldFlags, HasConstant,
    HasCustomAttribute, MemberRefParent, Module, Primitive, Result, Type, TypeDefOrRef, TypeName,
};

const PROLOG: u16 = 1;
const NULL_STRING: u8 = 0xff;
const NULL_CONSTANT: u8 = 0x12;

const VECTOR: u8 = 0x1d;
const SYSTEM_TYPE: u8 = 0x50;
const BOXED: u8 = 0x51;
const ENUM: u8 = 0x55;
/// A boxed array can hold boxed arrays.
const MAX_NESTING: usize = 8;

#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    Null,
    /// Also a `bool`, a `char` or an enum.
    Integer(i128),
    Float(f64),
    /// Also a `System.Type`, by its name.
    String(String),
    Array(Vec<Value>),
}

#[derive(Clone, Debug, PartialEq)]
pub struct AttributeArguments {
    pub fixed: Vec<Value>,
    /// Fields and properties.
    pub named: Vec<(String, Value)>,
}

/// How an argument is written.
enum Encoding {
    Primitive(Primitive),
    Vector(Box<Encoding>),
}

impl Module {
    pub fn attributes(&self, on: impl Into<HasCustomAttribute>) -> impl Iterator<Item = Result<CustomAttribute<'_>>> {
        self.metadata.rows_with::<CustomAttributeId>(0, on.into().encode())
    }

    /// For a generic attribute, the name of its definition.
    pub fn attribute_name(&self, attribute: &CustomAttribute) -> Result<TypeName<'_>> {
        let class = match attribute.constructor {
            CustomAttributeType::MethodDef(method) => Some(self.method_owner(method)?.into()),
            CustomAttributeType::MemberRef(member) => match self.get(member)?.parent {
                MemberRefParent::TypeSpec(spec) => match self.type_spec(spec)? {
                    Type::Named { definition, .. } => Some(definition),
                    _ => None,
                },
                parent => TypeDefOrRef::from_token(parent.token()),
            },
        };
        let name = class.map(|class| self.type_name(class)).transpose()?.flatten();
        name.ok_or_else(|| self.damaged("the constructor of an attribute belongs to no class"))
    }

    pub fn find_attribute(
        &self,
        on: impl Into<HasCustomAttribute>,
        name: TypeName,
    ) -> Result<Option<CustomAttribute<'_>>> {
        for attribute in self.attributes(on) {
            let attribute = attribute?;
            if self.attribute_name(&attribute)? == name {
                return Ok(Some(attribute));
            }
        }
        Ok(None)
    }

    pub fn has_attribute(&self, on: impl Into<HasCustomAttribute>, name: TypeName) -> Result<bool> {
        Ok(self.find_attribute(on, name)?.is_some())
    }

    /// The file does not give the size of an enum from another assembly, so one is taken to have 32 bits. That is right
    /// for the attributes that a runtime acts on.
    pub fn attribute_arguments(&self, attribute: &CustomAttribute) -> Result<AttributeArguments> {
        let signature = self.method_signature(match attribute.constructor {
            CustomAttributeType::MethodDef(method) => self.get(method)?.signature,
            CustomAttributeType::MemberRef(member) => self.get(member)?.signature,
        })?;
        let mut arguments = AttributeArguments { fixed: Vec::new(), named: Vec::new() };
        if attribute.value.is_empty() && signature.parameters.is_empty() {
            return Ok(arguments);
        }
        let mut reader = self.metadata.reader(attribute.value, "an attribute");
        if reader.u16()? != PROLOG {
            return Err(reader.error("lacks its prolog"));
        }
        for parameter in &signature.parameters {
            arguments.fixed.push(self.read_value(&mut reader, &self.encoding_of(parameter)?, 0)?);
        }
        for _ in 0..reader.u16()? {
            let _field_or_property = reader.u8()?;
            let encoding = self.read_encoding(&mut reader)?;
            let name = read_text(&mut reader)?.to_owned();
            arguments.named.push((name, self.read_value(&mut reader, &encoding, 0)?));
        }
        Ok(arguments)
    }

    /// The value of a literal field, or the default of a parameter.
    pub fn constant(&self, of: impl Into<HasConstant>) -> Result<Option<Value>> {
        let Some(row) = self.metadata.row_with::<ConstantId>(1, of.into().encode())? else { return Ok(None) };
        let mut reader = self.metadata.reader(row.value, "a constant");
        let code = row.element_type as u8;
        Ok(Some(match Primitive::from_element_type(code) {
            Some(Primitive::String) => Value::String(String::from_utf16_lossy(&Vec::from_iter(utf16_units(row.value)))),
            Some(primitive) => read_number(&mut reader, primitive)?,
            None if code == NULL_CONSTANT => Value::Null,
            None => return Err(reader.error(format_args!("has the type {code:#x}"))),
        }))
    }

    fn encoding_of(&self, parameter: &Type) -> Result<Encoding> {
        Ok(match *parameter.unmodified() {
            Type::Primitive(primitive) => Encoding::Primitive(primitive),
            Type::Vector(ref element) => Encoding::Vector(Box::new(self.encoding_of(element)?)),
            Type::Named { is_value_type: false, .. } => Encoding::Primitive(Primitive::String),
            Type::Named { definition, .. } => Encoding::Primitive(self.underlying_type(definition)?),
            _ => {
                let cause = "the arguments of an attribute have a type that cannot be decoded";
                return Err(Error::new(ErrorKind::Unsupported, &self.metadata.file, cause));
            }
        })
    }

    fn underlying_type(&self, enumeration: TypeDefOrRef) -> Result<Primitive> {
        let TypeDefOrRef::TypeDef(id) = enumeration else { return Ok(Primitive::Int32) };
        for field in self.get(id)?.fields {
            let field = self.get(field)?;
            if !field.flags.contains(FieldFlags::STATIC)
                && let Type::Primitive(primitive) = self.field_signature(field.signature)?
            {
                return Ok(primitive);
            }
        }
        Err(self.damaged("an attribute takes a struct that is no enum"))
    }

    fn read_encoding(&self, reader: &mut Reader) -> Result<Encoding> {
        let is_vector = reader.peek() == Some(VECTOR);
        reader.bytes(is_vector.into())?;
        let scalar = Encoding::Primitive(match reader.u8()? {
            SYSTEM_TYPE => Primitive::String,
            BOXED => Primitive::Object,
            ENUM => self.underlying_type_by_name(read_text(reader)?)?,
            code => {
                Primitive::from_element_type(code).ok_or_else(|| reader.error("has an argument of no known type"))?
            }
        });
        Ok(if is_vector { Encoding::Vector(Box::new(scalar)) } else { scalar })
    }

    /// The name is as reflection writes it: `Namespace.Outer+Nested`, then the assembly if that is another.
    fn underlying_type_by_name(&self, path: &str) -> Result<Primitive> {
        let mut found = None;
        for part in path.split('+') {
            let (namespace, name) = part.rsplit_once('.').unwrap_or(("", part));
            found = self.find_type(found, TypeName::new(namespace, name))?;
            if found.is_none() {
                break;
            }
        }
        found.map_or(Ok(Primitive::Int32), |id| self.underlying_type(id.into()))
    }

    fn read_value(&self, reader: &mut Reader, encoding: &Encoding, depth: usize) -> Result<Value> {
        if depth > MAX_NESTING {
            return Err(reader.error(format_args!("nests values more than {MAX_NESTING} deep")));
        }
        match encoding {
            Encoding::Primitive(Primitive::String) if reader.peek() == Some(NULL_STRING) => {
                reader.u8().map(|_| Value::Null)
            }
            Encoding::Primitive(Primitive::String) => Ok(Value::String(read_text(reader)?.to_owned())),
            Encoding::Primitive(Primitive::Object) => {
                let boxed = self.read_encoding(reader)?;
                self.read_value(reader, &boxed, depth + 1)
            }
            Encoding::Primitive(number) => read_number(reader, *number),
            Encoding::Vector(element) => match reader.u32()? {
                u32::MAX => Ok(Value::Null),
                count => (0..count)
                    .map(|_| self.read_value(reader, element, depth + 1))
                    .collect::<Result<_>>()
                    .map(Value::Array),
            },
        }
    }
}

fn read_text<'a>(reader: &mut Reader<'a>) -> Result<&'a str> {
    let bytes = reader.blob()?;
    reader.text(bytes)
}

fn read_number(reader: &mut Reader, primitive: Primitive) -> Result<Value> {
    Ok(match primitive {
        Primitive::Boolean | Primitive::Byte => Value::Integer(reader.u8()?.into()),
        Primitive::Char | Primitive::UInt16 => Value::Integer(reader.u16()?.into()),
        Primitive::UInt32 => Value::Integer(reader.u32()?.into()),
        Primitive::UInt64 => Value::Integer(reader.u64()?.into()),
        Primitive::SByte => Value::Integer(reader.u8()?.cast_signed().into()),
        Primitive::Int16 => Value::Integer(reader.u16()?.cast_signed().into()),
        Primitive::Int32 => Value::Integer(reader.u32()?.cast_signed().into()),
        Primitive::Int64 => Value::Integer(reader.u64()?.cast_signed().into()),
        Primitive::Single => Value::Float(f32::from_bits(reader.u32()?).into()),
        Primitive::Double => Value::Float(f64::from_bits(reader.u64()?)),
        _ => return Err(reader.error(format_args!("has a value of the type {primitive:?}"))),
    })
}
