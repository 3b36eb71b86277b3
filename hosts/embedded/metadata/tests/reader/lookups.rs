//! What `Fixture.cs` says is what the reader finds.

use std::fs;

use thrujit_metadata::*;

use crate::fixture;
use crate::walk::Walk;

fn module() -> Module {
    Module::open(&fixture("-debug:embedded")).unwrap()
}

fn method<'a>(module: &'a Module, name: &str) -> MethodDef<'a> {
    module.rows::<MethodDefId>().map(Result::unwrap).find(|method| method.name == name).unwrap()
}

fn field<'a>(module: &'a Module, name: &str) -> Field<'a> {
    module.rows::<FieldId>().map(Result::unwrap).find(|field| field.name == name).unwrap()
}

fn name_of(module: &Module, ty: TypeDefOrRef) -> String {
    module.type_name(ty).unwrap().unwrap().to_string()
}

#[test]
fn static_bytes_need_no_alignment() {
    let shifted = [vec![0], fs::read(fixture("-debug:embedded")).unwrap()].concat().leak();
    let module = Module::from_static("built-in", &shifted[1..]).unwrap();
    assert_eq!(module.assembly().unwrap().name, "Fixture");
    assert_eq!(module.entry_point().unwrap(), Some(method(&module, "Main").id));
    let walk = Walk::of(&module);
    assert!(walk.errors.is_empty() && walk.lines >= 4, "{:?}", walk.errors);
}

#[test]
fn types_have_their_parts() {
    let module = module();
    let cage = module.find_type(None, TypeName::new("Zoo", "Cage`1")).unwrap().unwrap();
    let [param] = &module.generic_params(cage).unwrap()[..] else { panic!() };
    assert_eq!((param.name, param.flags), ("T", GenericParamFlags::REFERENCE_TYPE));
    assert_eq!(module.constraints(param.id).count(), 1);
    let interfaces: Vec<_> = module.interfaces(cage).map(|ty| name_of(&module, ty.unwrap())).collect();
    assert_eq!(interfaces, ["System.IDisposable"]);
    let dispose = method(&module, "System.IDisposable.Dispose").id;
    assert_eq!(module.method_impls(cage).map(|row| row.unwrap().body).collect::<Vec<_>>(), [dispose.into()]);
    assert_eq!(module.method_owner(dispose).unwrap(), cage);

    assert_eq!(module.find_type(None, TypeName::new("", "Door")).unwrap(), None);
    let door = module.find_type(Some(cage), TypeName::new("", "Door")).unwrap().unwrap();
    let layout = module.class_layout(door).unwrap().unwrap();
    assert_eq!((layout.packing_size, layout.class_size), (2, 24));
    assert_eq!(module.field_offset(field(&module, "Hinge").id).unwrap(), Some(6));
    assert!(module.find_exported_type(TypeName::new("System", "Version")).unwrap().is_some());
}

#[test]
fn constants_data_imports_and_attributes_are_decoded() {
    let module = module();
    let constant = |name| module.constant(field(&module, name).id).unwrap();
    assert_eq!(constant("Big"), Some(Value::Integer(-5_000_000_000)));
    assert_eq!(constant("Word"), Some(Value::String("wörd".to_owned())));
    assert_eq!(constant("Flag"), None);

    let mapped = module.get(FieldRvaId(1)).unwrap().field;
    assert_eq!(module.field_data(mapped, 5).unwrap().unwrap(), [3, 1, 4, 1, 5]);
    assert!(module.field_data(mapped, 1 << 20).is_err());

    let import = module.get(ImplMapId(1)).unwrap();
    assert_eq!(import.member, method(&module, "Pid").id.into());
    assert_eq!((module.get(import.library).unwrap().name, import.name), ("libc", "getpid"));

    let note = module.find_attribute(method(&module, "Shapes").id, TypeName::new("Zoo", "NoteAttribute")).unwrap();
    let AttributeArguments { fixed, named } = module.attribute_arguments(&note.unwrap()).unwrap();
    let numbers = Value::Array(vec![Value::Integer(1), Value::Integer(-2)]);
    assert_eq!(fixed, [Value::Integer(200), Value::String("text".to_owned()), numbers, Value::Float(2.5)]);
    assert_eq!(named, [("Weight".to_owned(), Value::Integer(200))]);
}

#[test]
fn signatures_become_trees() {
    let module = module();
    let signature = module.method_signature(method(&module, "Shapes").signature).unwrap();
    assert_eq!((signature.generic_count, signature.has_this), (1, false));
    let [Type::ByRef(list), Type::Array(_, shape), Type::FunctionPointer(call)] = &signature.parameters[..] else {
        panic!("{signature:?}");
    };
    let Type::Named { definition, is_value_type: false, arguments } = &**list else { panic!("{list:?}") };
    assert_eq!(name_of(&module, *definition), "System.Collections.Generic.List`1");
    assert_eq!(arguments, &[Type::Vector(Type::MethodParameter(0).into())]);
    assert_eq!((shape.rank, call.convention), (2, CallingConvention::C));
    assert_eq!(call.parameters, [Type::Pointer(Type::Primitive(Primitive::Byte).into())]);

    let volatile = module.field_signature(field(&module, "Flag").signature).unwrap();
    assert!(matches!(volatile, Type::Modified { is_required: true, .. }));
    assert_eq!(volatile.unmodified(), &Type::Primitive(Primitive::Int32));
}

#[test]
fn a_body_has_its_clauses_and_strings() {
    let module = module();
    assert!(module.body(method(&module, "Pid").id).unwrap().is_none());
    let body = module.body(method(&module, "Guarded").id).unwrap().unwrap();
    let [catch, filter, finally] = &body.clauses[..] else { panic!("{body:?}") };
    assert!(matches!(catch.kind, ClauseKind::Catch(ty) if name_of(&module, ty) == "System.InvalidOperationException"));
    assert_eq!(filter.kind, ClauseKind::Filter { start: catch.handler.end });
    assert_eq!(finally.kind, ClauseKind::Finally);
    assert_eq!(module.local_types(body.locals.unwrap()).unwrap()[0], Type::Primitive(Primitive::Int32));

    let [0x72, a, b, c, d, ..] = body.il[finally.handler.start as usize..] else { panic!("no ldstr") };
    let units: Vec<u16> = module.user_string(u32::from_le_bytes([a, b, c, d])).unwrap().collect();
    assert_eq!(String::from_utf16(&units).unwrap(), "héllo");
}

#[test]
fn both_kinds_of_pdb_give_lines_and_names() {
    for debug in ["-debug:embedded", "-debug:portable"] {
        let module = Module::open(&fixture(debug)).unwrap();
        let (pdb, guarded) = (module.open_pdb().unwrap().unwrap(), method(&module, "Guarded").id);
        let body = module.body(guarded).unwrap().unwrap();
        let in_finally = body.clauses[2].handler.start + 5;
        for (offset, file, line) in
            [(0, "/Fixture.cs", 15), (in_finally, "/Fixture.cs", 22), (body.il.len() as u32 - 1, "/Other.cs", 700)]
        {
            let found = pdb.source_line(guarded, offset).unwrap().unwrap();
            assert!(found.document.ends_with(file) && found.line == line, "{found:?} at {offset}");
        }
        let locals = pdb.local_names(guarded).unwrap();
        assert_eq!(locals.iter().map(|local| local.name).collect::<Vec<_>>(), ["total", "value"]);
        assert_eq!((locals[0].slot, &locals[0].scope), (0, &(0..body.il.len() as u32)));
    }
}

#[test]
fn a_pdb_of_another_build_is_ignored() {
    let (assembly, folder) = (fixture("-debug:portable"), tempfile::tempdir().unwrap());
    let copy = folder.path().join("Fixture.dll");
    fs::copy(&assembly, &copy).unwrap();
    let mut pdb = fs::read(assembly.with_extension("pdb")).unwrap();
    // The first stream is `#Pdb`, and starts with the id.
    let stream = u32::from_le_bytes(pdb[32..36].try_into().unwrap());
    pdb[stream as usize] ^= 1;
    fs::write(copy.with_extension("pdb"), pdb).unwrap();
    assert!(Module::open(&copy).unwrap().open_pdb().unwrap().is_none());
}
