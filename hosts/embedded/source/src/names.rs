//! Names from the metadata alone, so that what does not load has a name too.

use metadata::{
    FieldId, GenericParam, MemberRefId, MemberRefParent, MethodDef, MethodDefId, MethodDefOrRef, MethodSpecId, Module,
    Primitive, ResolutionScope, Result, Type, TypeDefOrRef, TypeName,
};

/// Damaged metadata can nest types in a cycle.
const DEEPEST_NESTING: usize = 64;
const LONGEST_SIGNATURE: usize = 4096;

/// As in a listing, with type parameters in place of their arguments.
pub fn of_method(module: &Module, method: &MethodDef) -> Result<String> {
    let (owner, names) = (module.method_owner(method.id)?, Names::within(module, method.id)?);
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

/// Knows the type parameters of one method.
pub struct Names<'a> {
    module: &'a Module,
    of_class: Vec<GenericParam<'a>>,
    of_method: Vec<GenericParam<'a>>,
}

impl<'a> Names<'a> {
    pub fn within(module: &'a Module, method: MethodDefId) -> Result<Self> {
        let of_class = module.generic_params(module.method_owner(method)?)?;
        Ok(Self { module, of_class, of_method: module.generic_params(method)? })
    }

    /// The type, field or method that an IL instruction names. `None` for any other token.
    pub fn token(&self, token: u32) -> Result<Option<String>> {
        let module = self.module;
        Ok(Some(if let Some(ty) = TypeDefOrRef::from_token(token) {
            self.class(ty)?
        } else if let Some(field) = FieldId::from_token(token) {
            format!("{}:{}", self.class(module.field_owner(field)?.into())?, module.get(field)?.name)
        } else if let Some(method) = MethodDefId::from_token(token) {
            self.member(MethodDefOrRef::MethodDef(method))?
        } else if let Some(member) = MemberRefId::from_token(token) {
            self.member(MethodDefOrRef::MemberRef(member))?
        } else if let Some(spec) = MethodSpecId::from_token(token) {
            self.member(module.get(spec)?.method)? + &bracketed(self.types(&module.method_spec_arguments(spec)?)?)
        } else {
            return Ok(None);
        }))
    }

    fn member(&self, member: MethodDefOrRef) -> Result<String> {
        let module = self.module;
        let (class, name): (Option<TypeDefOrRef>, &str) = match member {
            MethodDefOrRef::MethodDef(id) => (Some(module.method_owner(id)?.into()), module.get(id)?.name),
            MethodDefOrRef::MemberRef(id) => {
                let member = module.get(id)?;
                let class = match member.parent {
                    MemberRefParent::TypeDef(id) => Some(id.into()),
                    MemberRefParent::TypeRef(id) => Some(id.into()),
                    MemberRefParent::TypeSpec(id) => Some(id.into()),
                    _ => None,
                };
                (class, member.name)
            }
        };
        class.map_or_else(|| Ok(name.to_owned()), |class| Ok(format!("{}:{name}", self.class(class)?)))
    }

    pub fn class(&self, class: TypeDefOrRef) -> Result<String> {
        match class {
            TypeDefOrRef::TypeSpec(spec) => self.ty(&self.module.type_spec(spec)?),
            _ => self.definition(class),
        }
    }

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
