//! Listing an assembly's method bodies. They are named from the metadata alone, so that one which does not load has a
//! name too.

use disasm::Body;
use metadata::{
    GenericParam, MethodDef, MethodDefId, Module, Primitive, ResolutionScope, Result, Type, TypeDefOrRef, TypeName,
};

/// Damaged metadata can nest types in a cycle.
const DEEPEST_NESTING: usize = 64;
const LONGEST_SIGNATURE: usize = 4096;

pub fn list(module: &Module) -> Result<Vec<Body>> {
    let mut bodies = Vec::new();
    for method in module.rows::<MethodDefId>() {
        let method = method?;
        if method.rva == 0 || !method.impl_flags.is_il() {
            continue;
        }
        // A damaged body is still listed. Compiling it gives an account of the damage.
        let token = method.id.token();
        let name = name(module, &method).unwrap_or_else(|_| format!("<method 0x{token:08X}>"));
        let clauses = module.body(method.id).ok().flatten().map_or(0, |body| body.clauses.len());
        bodies.push(Body { token, method: name, eh_clauses: clauses as u32 });
    }
    Ok(bodies)
}

/// As in a listing, with type parameters in place of their arguments.
fn name(module: &Module, method: &MethodDef) -> Result<String> {
    let owner = module.method_owner(method.id)?;
    let names = Names { module, of_class: module.generic_params(owner)?, of_method: module.generic_params(method.id)? };
    let [of_class, of_method] =
        [&names.of_class, &names.of_method].map(|params| bracketed(params.iter().map(|param| param.name).collect()));
    let head = format!("{}{of_class}:{}{of_method}", names.definition(owner.into())?, method.name);
    if method.signature.len() > LONGEST_SIGNATURE {
        return Ok(head + "(...)");
    }
    let signature = module.method_signature(method.signature)?;
    let result = match signature.result.unmodified() {
        Type::Primitive(Primitive::Void) => String::new(),
        result => format!(":{}", names.ty(result)?),
    };
    let this = if signature.has_this { ":this" } else { "" };
    Ok(format!("{head}({}){result}{this}", names.types(&signature.parameters)?.join(",")))
}

fn bracketed<Name: std::borrow::Borrow<str>>(names: Vec<Name>) -> String {
    if names.is_empty() { String::new() } else { format!("[{}]", names.join(",")) }
}

struct Names<'a> {
    module: &'a Module,
    of_class: Vec<GenericParam<'a>>,
    of_method: Vec<GenericParam<'a>>,
}

impl Names<'_> {
    fn types(&self, types: &[Type]) -> Result<Vec<String>> {
        types.iter().map(|ty| self.ty(ty)).collect()
    }

    fn ty(&self, ty: &Type) -> Result<String> {
        let parameter = |params: &[GenericParam], number: u32| match params.get(number as usize) {
            Some(param) => Ok(param.name.to_owned()),
            None => Err(self.module.damaged("a signature names a type parameter that is not there")),
        };
        Ok(match ty {
            Type::Primitive(primitive) => {
                primitive.keyword().map_or_else(|| format!("System.{}", primitive.name()), Into::into)
            }
            Type::Named { definition, arguments, .. } => {
                self.definition(*definition)? + &bracketed(self.types(arguments)?)
            }
            Type::TypeParameter(number) => parameter(&self.of_class, *number)?,
            Type::MethodParameter(number) => parameter(&self.of_method, *number)?,
            Type::Vector(element) => self.ty(element)? + "[]",
            Type::Array(element, shape) => format!("{}[{}]", self.ty(element)?, ",".repeat(shape.rank as usize - 1)),
            Type::Pointer(_) | Type::FunctionPointer(_) => "ptr".to_owned(),
            Type::ByRef(_) => "byref".to_owned(),
            Type::Modified { inner, .. } | Type::Pinned(inner) => self.ty(inner)?,
        })
    }

    fn definition(&self, innermost: TypeDefOrRef) -> Result<String> {
        let mut path: Vec<String> = Vec::new();
        let mut next = Some(innermost);
        while let Some(ty) = next.filter(|_| path.len() <= DEEPEST_NESTING) {
            path.extend(self.module.type_name(ty)?.as_ref().map(TypeName::to_string));
            next = match ty {
                TypeDefOrRef::TypeDef(id) => self.module.enclosing_type(id)?.map(Into::into),
                TypeDefOrRef::TypeRef(id) => match self.module.get(id)?.scope {
                    Some(ResolutionScope::TypeRef(enclosing)) => Some(enclosing.into()),
                    _ => None,
                },
                TypeDefOrRef::TypeSpec(_) => None,
            };
        }
        path.reverse();
        Ok(path.join("+"))
    }
}
