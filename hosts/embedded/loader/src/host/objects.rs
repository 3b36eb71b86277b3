//! The instructions that name a type: allocation, casts, boxes and `ldtoken`.

use jit::host::{
    BoxKind, BoxPlan, CastPlan, CastTest, FieldHandle, Helper, Lookup, NewArrayPlan, Token, TokenPlan, TokenTarget,
    TypeInfo, UnboxKind, UnboxPlan,
};

use super::symbols::Reader;
use crate::dictionary::{ClassAspect, ClassSource, MethodAspect, Query};
use crate::site::Named;
use crate::types::{Kind, flag};
use crate::{CastTarget, Class, Result, RuntimeHelper, memory};

pub(super) fn info(class: Class) -> Result<TypeInfo> {
    Ok(TypeInfo { class: class.jit_handle(), ty: class.il_type()? })
}

pub(super) fn handle(reader: Reader, class: Class, token: Token) -> Result<Lookup> {
    reader.class_lookup(class, ClassSource::Token(token), ClassAspect::Handle)
}

pub(super) fn new_array(reader: Reader, token: Token) -> Result<NewArrayPlan> {
    let element = reader.class(token)?;
    let handle = reader.class_lookup(element, ClassSource::Token(token), ClassAspect::VectorHandle)?;
    Ok(NewArrayPlan { allocation: reader.symbols.allocation(element.array(0)?, handle)?, denied: None })
}

/// Whether every instance has this very class.
pub(super) fn is_exact(class: Class) -> bool {
    match class.kind() {
        Kind::Vector(element) if element.is_reference() => is_exact(element),
        Kind::Vector(element) => element.is_value_type() && element.primitive().is_none(),
        Kind::Named(..) | Kind::AnyInteger(_) => class.has(flag::SEALED) && !class.has(flag::VARIANT),
        _ => false,
    }
}

pub(super) fn cast(reader: Reader, token: Token, throws: bool) -> Result<CastPlan> {
    let named = reader.class(token)?;
    let class = named.boxed();
    let target = match class.kind() {
        Kind::Named(..) if class.has(flag::VARIANT) => CastTarget::Any,
        Kind::Named(..) if class.is_interface() => CastTarget::Interface,
        Kind::Named(..) | Kind::AnyInteger(_) => CastTarget::Class,
        _ => CastTarget::Any,
    };
    let test = if class.has(flag::INTERFACE | flag::ABSTRACT) {
        CastTest::HelperOnly
    } else if is_exact(class) {
        CastTest::Exact
    } else {
        CastTest::Likely
    };
    let aspect = if class == named { ClassAspect::Handle } else { ClassAspect::BoxedHandle };
    let helper = if throws { RuntimeHelper::Cast(target) } else { RuntimeHelper::IsInstance(target) };
    Ok(CastPlan {
        class: class.jit_handle(),
        handle: reader.class_lookup(named, ClassSource::Token(token), aspect)?,
        helper: reader.symbols.helper(helper)?,
        test,
        denied: None,
    })
}

pub(super) fn boxing(reader: Reader, token: Token) -> Result<BoxPlan> {
    let (symbols, class) = (reader.symbols, reader.class(token)?);
    let kind = if class.is_reference() {
        BoxKind::Reference
    } else if class.has(flag::BYREF_LIKE) || !class.is_value_type() {
        BoxKind::Forbidden
    } else if class.has(flag::NULLABLE) {
        let (helper, handle) = (symbols.helper(RuntimeHelper::BoxNullable)?, handle(reader, class, token)?);
        BoxKind::Nullable { helper, handle, underlying: class.boxed().jit_handle() }
    } else {
        BoxKind::Value(symbols.allocation(class, handle(reader, class, token)?)?)
    };
    Ok(BoxPlan { source: info(class)?, kind, denied: None })
}

pub(super) fn unboxing(reader: Reader, token: Token) -> Result<UnboxPlan> {
    let (symbols, class) = (reader.symbols, reader.class(token)?);
    let kind = if class.is_reference() {
        UnboxKind::Reference
    } else if class.has(flag::NULLABLE) {
        let helper = symbols.helper(RuntimeHelper::UnboxNullable)?;
        UnboxKind::Nullable { helper, handle: handle(reader, class, token)? }
    } else {
        UnboxKind::Value { helper: symbols.helper(RuntimeHelper::Unbox)?, handle: handle(reader, class, token)? }
    };
    Ok(UnboxPlan { target: info(class)?, kind, denied: None })
}

pub(super) fn token(reader: Reader, token: Token) -> Result<TokenPlan> {
    let symbols = reader.symbols;
    let (target, handle, result) = match reader.site.named(token)? {
        Named::Class(class) => {
            (TokenTarget::Type(class.jit_handle()), handle(reader, class, token)?, "RuntimeTypeHandle")
        }
        Named::Method(method) => (
            TokenTarget::Method,
            reader.method_lookup(method, token, None, MethodAspect::Object)?,
            "RuntimeMethodHandle",
        ),
        Named::Field(field) => {
            let handle = match field.class.is_shared() {
                true => reader.in_dictionary(Query::Field(token), field)?,
                false => Lookup::Constant(symbols.symbol(symbols.loader.objects.of_field(field)?, field)),
            };
            let record = memory::address_of(symbols.loader.objects.record_of(field)?);
            (TokenTarget::Field(FieldHandle(record as u64)), handle, "RuntimeFieldHandle")
        }
    };
    let helper = match target {
        TokenTarget::Type(_) => RuntimeHelper::Compiler(Helper::TypeObject),
        TokenTarget::Method | TokenTarget::Field(_) => RuntimeHelper::HandleObject,
    };
    let result = symbols.loader.system_type(result)?.typical()?.jit_handle();
    Ok(TokenPlan { target, handle, result, helper: symbols.helper(helper)?, denied: None })
}
