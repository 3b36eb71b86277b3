//! Custom attributes (II.23.3) and constants.

use crate::reader::{Reader, utf16_units};
use crate::tables::coded::Coded;
use crate::{
    ConstantId, CustomAttribute, CustomAttributeId, CustomAttributeType, Error, ErrorKind, FieldFlags, HasConstant,
    HasCustomAttribute, MemberRefParent, Module, Primitive, Result, Type, TypeDefId, TypeDefOrRef, TypeName,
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
    /// for the attributes that a runtime acts on. If the bytes then do not add up, it is [`ErrorKind::Unsupported`].
    pub fn attribute_arguments(&self, attribute: &CustomAttribute) -> Result<AttributeArguments> {
        let signature = self.method_signature(match attribute.constructor {
            CustomAttributeType::MethodDef(method) => self.get(method)?.signature,
            CustomAttributeType::MemberRef(member) => self.get(member)?.signature,
        })?;
        let reader = self.metadata.reader(attribute.value, "an attribute");
        let mut decoder = Decoder { module: self, reader, has_foreign_enum: false };
        let arguments = decoder.arguments(&signature.parameters);
        if decoder.has_foreign_enum && (arguments.is_err() || decoder.reader.remaining() > 0) {
            let cause = "an attribute takes an enum of another assembly whose size is not 32 bits";
            return Err(Error::new(ErrorKind::Unsupported, &self.metadata.file, cause));
        }
        arguments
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
}

struct Decoder<'a> {
    module: &'a Module,
    reader: Reader<'a>,
    has_foreign_enum: bool,
}

impl<'a> Decoder<'a> {
    fn arguments(&mut self, parameters: &[Type]) -> Result<AttributeArguments> {
        let mut arguments = AttributeArguments { fixed: Vec::new(), named: Vec::new() };
        if self.reader.remaining() == 0 && parameters.is_empty() {
            return Ok(arguments);
        }
        if self.reader.u16()? != PROLOG {
            return Err(self.reader.error("lacks its prolog"));
        }
        for parameter in parameters {
            let encoding = self.encoding_of(parameter)?;
            arguments.fixed.push(self.value(&encoding, 0)?);
        }
        for _ in 0..self.reader.u16()? {
            let _field_or_property = self.reader.u8()?;
            let (encoding, name) = (self.encoding()?, self.text()?);
            arguments.named.push((name.to_owned(), self.value(&encoding, 0)?));
        }
        Ok(arguments)
    }

    fn text(&mut self) -> Result<&'a str> {
        let bytes = self.reader.blob()?;
        self.reader.text(bytes)
    }

    fn encoding_of(&mut self, parameter: &Type) -> Result<Encoding> {
        Ok(match *parameter.unmodified() {
            Type::Primitive(primitive) => Encoding::Primitive(primitive),
            Type::Vector(ref element) => Encoding::Vector(Box::new(self.encoding_of(element)?)),
            Type::Named { is_value_type: false, .. } => Encoding::Primitive(Primitive::String),
            Type::Named { definition, .. } => {
                Encoding::Primitive(self.underlying_type(TypeDefId::from_token(definition.token()))?)
            }
            _ => {
                let cause = "the arguments of an attribute have a type that cannot be decoded";
                return Err(Error::new(ErrorKind::Unsupported, &self.module.metadata.file, cause));
            }
        })
    }

    /// `None` is an enum of another assembly.
    fn underlying_type(&mut self, enumeration: Option<TypeDefId>) -> Result<Primitive> {
        let Some(id) = enumeration else {
            self.has_foreign_enum = true;
            return Ok(Primitive::Int32);
        };
        for field in self.module.get(id)?.fields {
            let field = self.module.get(field)?;
            if !field.flags.contains(FieldFlags::STATIC)
                && let Type::Primitive(primitive) = self.module.field_signature(field.signature)?
            {
                return Ok(primitive);
            }
        }
        Err(self.reader.error("takes a struct that is no enum"))
    }

    fn encoding(&mut self) -> Result<Encoding> {
        let is_vector = self.reader.peek() == Some(VECTOR);
        self.reader.bytes(is_vector.into())?;
        let scalar = Encoding::Primitive(match self.reader.u8()? {
            SYSTEM_TYPE => Primitive::String,
            BOXED => Primitive::Object,
            ENUM => self.named_type().and_then(|id| self.underlying_type(id))?,
            code => {
                Primitive::from_element_type(code).ok_or_else(|| self.reader.error("has a type of no known kind"))?
            }
        });
        Ok(if is_vector { Encoding::Vector(Box::new(scalar)) } else { scalar })
    }

    /// The name is as reflection writes it: `Namespace.Outer+Nested`, then the assembly if that is another.
    fn named_type(&mut self) -> Result<Option<TypeDefId>> {
        let mut found = None;
        for part in self.text()?.split('+') {
            let (namespace, name) = part.rsplit_once('.').unwrap_or(("", part));
            found = self.module.find_type(found, TypeName::new(namespace, name))?;
            if found.is_none() {
                break;
            }
        }
        Ok(found)
    }

    fn value(&mut self, encoding: &Encoding, depth: usize) -> Result<Value> {
        if depth > MAX_NESTING {
            return Err(self.reader.error(format_args!("nests values more than {MAX_NESTING} deep")));
        }
        match encoding {
            Encoding::Primitive(Primitive::String) if self.reader.peek() == Some(NULL_STRING) => {
                self.reader.u8().map(|_| Value::Null)
            }
            Encoding::Primitive(Primitive::String) => Ok(Value::String(self.text()?.to_owned())),
            Encoding::Primitive(Primitive::Object) => self.encoding().and_then(|boxed| self.value(&boxed, depth + 1)),
            Encoding::Primitive(number) => read_number(&mut self.reader, *number),
            Encoding::Vector(element) => match self.reader.u32()? {
                u32::MAX => Ok(Value::Null),
                count => (0..count).map(|_| self.value(element, depth + 1)).collect::<Result<_>>().map(Value::Array),
            },
        }
    }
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
