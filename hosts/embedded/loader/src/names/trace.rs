//! ``N.C`1.M[T](Int32 count, List`1 items)``, as in a stack trace or a message.

use metadata::{MethodSignature, Type, Value};

use crate::definition::Declaration;
use crate::site::Site;
use crate::{Class, Method, Result};

impl Method {
    /// The frame of an async method or an iterator has the name of the method that was written.
    pub fn trace_name(self) -> String {
        let name = |declaration: Declaration| match written_method(declaration)? {
            Some((written, true)) => Ok(format!("{}+{}()", declared(written)?, declaration.name)),
            Some((written, false)) => declared(written),
            None => declared(declaration),
        };
        self.declaration().and_then(|declaration| name(declaration).ok()).unwrap_or_else(|| self.to_string())
    }
}

fn declared(method: Declaration) -> Result<String> {
    let (module, site) = (method.owner.module(), Site::of_class(method.owner.typical()?));
    let own: Vec<_> = module.generic_params(method.id)?.iter().map(|parameter| parameter.name).collect();
    let mut parameters: Vec<_> = method.signature()?.parameters.iter().map(|ty| short(site, ty, &own)).collect();
    for id in module.get(method.id)?.params {
        let row = module.get(id)?;
        if let Some(parameter) = parameters.get_mut(usize::from(row.sequence).wrapping_sub(1)) {
            *parameter = format!("{parameter} {}", row.name);
        }
    }
    let own = if own.is_empty() { String::new() } else { format!("[{}]", own.join(",")) };
    Ok(format!("{}.{}{own}({})", method.owner.to_string().replace('+', "."), method.name, parameters.join(", ")))
}

/// `Type.Name`, even of a type that does not load. `own` has the names of the method's type parameters.
fn short(site: Site, ty: &Type, own: &[&str]) -> String {
    let name = match ty.unmodified() {
        Type::MethodParameter(number) => own.get(*number as usize).map(|name| (*name).to_owned()),
        Type::Named { definition, .. } => site.module().type_name(*definition).ok().flatten().map(|it| it.name.into()),
        Type::Vector(element) => Some(short(site, element, own) + "[]"),
        Type::Array(element, shape) => {
            Some(format!("{}[{}]", short(site, element, own), ",".repeat(shape.rank as usize - 1)))
        }
        Type::Pointer(target) => Some(short(site, target, own) + "*"),
        Type::ByRef(target) => Some(short(site, target, own) + "&"),
        _ => None,
    };
    name.unwrap_or_else(|| site.resolve(ty).map_or_else(|_| "?".to_owned(), Class::name))
}

/// The method that a state machine was made from, and whether that is an iterator.
fn written_method(method: Declaration) -> Result<Option<(Declaration, bool)>> {
    let (machine, module) = (method.owner.0, method.owner.module());
    let Some(outer) = module.enclosing_type(machine.id)?.filter(|_| machine.name.name.starts_with('<')) else {
        return Ok(None);
    };
    let suffix = format!("+{}", machine.name.name);
    for candidate in machine.assembly.definition(outer)?.methods() {
        let candidate = candidate?;
        for attribute in module.attributes(candidate.id) {
            let attribute = attribute?;
            if let Some(kind) = module.attribute_name(&attribute)?.name.strip_suffix("StateMachineAttribute")
                && let [Value::String(name)] = &module.attribute_arguments(&attribute)?.fixed[..]
                && name.replace('\\', "").ends_with(&suffix)
            {
                return Ok(Some((candidate, kind.ends_with("Iterator"))));
            }
        }
    }
    Ok(None)
}

/// A method that was looked for in vain: `Void N.C.M(Int32, System.String)`.
pub(crate) fn wanted_method(site: Site, class: Class, name: &str, signature: &MethodSignature) -> String {
    let spell = |ty: &Type| match site.resolve(ty) {
        Ok(class) if class.is_enum() || class.is_reference() || class.primitive().is_none() => class.to_string(),
        _ => short(site, ty, &[]),
    };
    let parameters: Vec<_> = signature.parameters.iter().map(spell).collect();
    format!("{} {class}.{name}({})", spell(&signature.result), parameters.join(", "))
}
