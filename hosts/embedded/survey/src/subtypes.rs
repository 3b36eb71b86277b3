//! The types of an assembly that derive from a given one. It goes by names and loads nothing, so its answers are guesses.

use std::collections::BTreeSet;

use metadata::{Module, Result, Type, TypeDefId, TypeDefOrRef, TypeFlags, TypeName};
use rustc_hash::FxHashMap;

pub struct Subtypes {
    module: &'static Module,
    direct: FxHashMap<TypeName<'static>, Vec<TypeDefId>>,
}

impl Subtypes {
    pub fn new(module: &'static Module) -> Self {
        let mut direct: FxHashMap<_, Vec<_>> = FxHashMap::default();
        for ty in module.rows::<TypeDefId>().flatten() {
            for supertype in ty.extends.into_iter().chain(module.interfaces(ty.id).flatten()) {
                if let Ok(Some(name)) = definition_name(module, supertype) {
                    direct.entry(name).or_default().push(ty.id);
                }
            }
        }
        Self { module, direct }
    }

    /// Classes and structs, in the order of the file.
    pub fn of(&self, supertype: TypeName<'static>) -> Vec<TypeDefId> {
        let (mut found, mut pending) = (BTreeSet::new(), vec![supertype]);
        while let Some(name) = pending.pop() {
            for &id in self.direct.get(&name).into_iter().flatten() {
                if found.insert(id) {
                    pending.extend(self.module.type_name(id).ok().flatten());
                }
            }
        }
        let is_class = |&id: &TypeDefId| self.module.get(id).is_ok_and(|ty| !ty.flags.contains(TypeFlags::INTERFACE));
        found.into_iter().filter(is_class).collect()
    }
}

fn definition_name(module: &Module, ty: TypeDefOrRef) -> Result<Option<TypeName<'_>>> {
    match ty {
        TypeDefOrRef::TypeSpec(spec) if let Type::Named { definition, .. } = module.type_spec(spec)? => {
            module.type_name(definition)
        }
        _ => module.type_name(ty),
    }
}
