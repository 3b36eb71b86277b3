//! Files that we did not write: ReadyToRun images, facades, reference assemblies, and the output of `ilasm`.

use std::path::PathBuf;

use thrujit_metadata::*;
use xtask::{Source, project_path};

use crate::SDK;
use crate::walk::Walk;

fn framework(file: &str) -> PathBuf {
    SDK.install().newest("shared/Microsoft.NETCore.App").unwrap().join(file)
}

#[test]
fn all_of_the_core_library_reads() {
    let module = Module::open(&framework("System.Private.CoreLib.dll")).unwrap();
    assert_eq!(module.assembly().unwrap().name, "System.Private.CoreLib");
    assert!(!module.is_reference_assembly().unwrap());
    let walk = Walk::of(&module);
    assert!(walk.errors.is_empty() && walk.bodies > 30_000, "{} bodies, {:#?}", walk.bodies, walk.errors);
}

#[test]
fn a_facade_forwards_what_its_reference_assembly_defines() {
    let name = TypeName::new("System", "Object");
    let facade = Module::open(&framework("System.Runtime.dll")).unwrap();
    assert_eq!(facade.find_type(None, name).unwrap(), None);
    let Implementation::AssemblyRef(target) = facade.find_exported_type(name).unwrap().unwrap().implementation else {
        panic!("not a forwarder");
    };
    assert_eq!(facade.get(target).unwrap().name, "System.Private.CoreLib");

    let pack = SDK.install().newest("packs/Microsoft.NETCore.App.Ref").unwrap();
    let reference = Module::open(&pack.join("ref/net10.0/System.Runtime.dll")).unwrap();
    assert!(reference.is_reference_assembly().unwrap() && reference.find_type(None, name).unwrap().is_some());
}

#[test]
fn an_attribute_with_a_long_enum_of_another_assembly_is_not_taken_for_damage() {
    let errors = Walk::of(&Module::open(&framework("System.Net.Mail.dll")).unwrap()).errors;
    assert!(!errors.is_empty() && errors.iter().all(|error| error.kind() == ErrorKind::Unsupported), "{errors:#?}");
}

#[test]
fn the_output_of_ilasm_reads() {
    let source = Source::read(&project_path("tests/fixtures/BadToken.il")).unwrap();
    let module = Module::open(&SDK.compile("BadToken", &[source]).unwrap()).unwrap();
    let walk = Walk::of(&module);
    assert!(walk.errors.is_empty() && walk.bodies == 2, "{:#?}", walk.errors);
    assert_eq!(module.body(module.entry_point().unwrap().unwrap()).unwrap().unwrap().clauses.len(), 1);
}

#[test]
fn other_files_are_refused_by_name() {
    for (path, kind, cause) in [
        (framework("libclrjit.so"), ErrorKind::NotManaged, "no PE file"),
        (framework("missing.dll"), ErrorKind::Unreadable, "No such file"),
        (framework(""), ErrorKind::Unreadable, "not a regular file"),
    ] {
        let error = Module::open(&path).unwrap_err();
        let message = error.to_string();
        assert!(
            error.kind() == kind && message.starts_with(path.to_str().unwrap()) && message.contains(cause),
            "{message}"
        );
    }
}
