//! Asks a module everything, and goes on past errors.

use thrujit_metadata::*;

#[derive(Default)]
pub struct Walk {
    pub errors: Vec<Error>,
    pub bodies: usize,
    pub lines: usize,
}

impl Walk {
    pub fn of(module: &Module) -> Self {
        let mut walk = Self::default();
        walk.note(module.assembly());
        walk.note(module.entry_point());
        walk.note(module.is_reference_assembly());
        let pdb = walk.note(module.open_pdb()).flatten();

        walk.each::<TypeDefId>(module, |_, ty| type_def(module, ty));
        walk.each::<FieldId>(module, |_, field| {
            module.field_signature(field.signature)?;
            module.field_offset(field.id)?;
            module.field_data(field.id, 1)?;
            module.constant(field.id).map(drop)
        });
        walk.each::<MethodDefId>(module, |walk, method| walk.method(module, pdb.as_ref(), method));
        walk.each::<MemberRefId>(module, |_, member| module.member_signature(member.signature).map(drop));
        walk.each::<TypeSpecId>(module, |_, spec| module.type_spec(spec.id).map(drop));
        walk.each::<MethodSpecId>(module, |_, spec| module.method_spec_arguments(spec.id).map(drop));
        walk.each::<GenericParamId>(module, |_, param| module.constraints(param.id).try_for_each(|it| it.map(drop)));
        walk.each::<ExportedTypeId>(module, |_, ty| {
            module.find_exported_type(TypeName::new(ty.namespace, ty.name)).map(drop)
        });
        walk.each::<CustomAttributeId>(module, |_, attribute| {
            module.attribute_name(&attribute)?;
            module.attribute_arguments(&attribute).map(drop)
        });
        macro_rules! only_decode {
            ($($id:ty),*) => { $(walk.each::<$id>(module, |_, _| Ok(()));)* };
        }
        only_decode!(ModuleDefId, TypeRefId, ParamId, FieldMarshalId, DeclSecurityId, ImplMapId, EventMapId, EventId);
        only_decode!(PropertyMapId, PropertyId, MethodSemanticsId, ModuleRefId, AssemblyRefId, ManifestResourceId);
        walk
    }

    fn note<T>(&mut self, result: Result<T>) -> Option<T> {
        result.map_err(|error| self.errors.push(error)).ok()
    }

    fn each<'a, I: RowId>(&mut self, module: &'a Module, visit: impl Fn(&mut Self, I::Row<'a>) -> Result<()>) {
        for row in module.rows::<I>() {
            let result = row.and_then(|row| visit(self, row));
            self.note(result);
        }
    }

    fn method(&mut self, module: &Module, pdb: Option<&Pdb>, method: MethodDef) -> Result<()> {
        module.method_owner(method.id)?;
        module.method_signature(method.signature)?;
        module.generic_params(method.id)?;
        let Some(body) = module.body(method.id)? else { return Ok(()) };
        self.bodies += 1;
        body.locals.map(|locals| module.local_types(locals)).transpose()?;
        if let Some(pdb) = pdb {
            self.lines += usize::from(pdb.source_line(method.id, u32::MAX)?.is_some());
            pdb.local_names(method.id)?;
        }
        Ok(())
    }
}

fn type_def(module: &Module, ty: TypeDef) -> Result<()> {
    if module.find_type(module.enclosing_type(ty.id)?, TypeName::new(ty.namespace, ty.name))? != Some(ty.id) {
        return Err(module.damaged(format_args!("{} is not found by its name", ty.name)));
    }
    for field in ty.fields {
        if module.field_owner(field)? != ty.id {
            return Err(module.damaged(format_args!("{} does not own its field", ty.name)));
        }
    }
    module.generic_params(ty.id)?;
    module.class_layout(ty.id)?;
    module.interfaces(ty.id).try_for_each(|interface| interface.map(drop))?;
    module.method_impls(ty.id).try_for_each(|row| row.map(drop))
}
