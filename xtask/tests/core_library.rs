//! Programs bind to the embedded core library by name and signature, so its surface must be part of the standard one.

use std::ffi::OsStr;

use xtask::{Program, Sdk, Source, project_path, run_tool, sources_under};

/// What `Surface.cs` finds, one line each.
fn findings(sdk: &Sdk, question: &str, assemblies: impl IntoIterator<Item = impl AsRef<OsStr>>) -> String {
    let tool = sdk.compile("Surface", &[Source::read(&project_path("xtask/tests/Surface.cs")).unwrap()]).unwrap();
    let library = project_path("hosts/embedded/corelib/System.Private.CoreLib.dll");
    run_tool(sdk.install().command().arg(tool).arg(library).arg(question).args(assemblies)).unwrap()
}

#[test]
fn the_public_surface_is_standard() {
    let sdk = Sdk::find_or_fetch().unwrap();
    let references = sdk.references("Microsoft.NETCore.App").unwrap();
    let found = findings(&sdk, "standard", references.iter().map(|flag| flag.trim_start_matches("-r:")));
    let mut found: Vec<_> = found.lines().collect();
    found.sort_unstable();
    let documented_limits = [
        "System.Collections.Generic.IReadOnlySet`1 is a partial interface",
        "System.Collections.Generic.ISet`1 is a partial interface",
        "System.Collections.IDictionary is a partial interface",
        "System.IAsyncResult is a partial interface",
    ];
    assert_eq!(found, documented_limits);
}

#[test]
fn it_has_all_that_the_programs_and_kernels_use() {
    let sdk = Sdk::find_or_fetch().unwrap();
    let programs = Program::all().unwrap().into_iter().filter(|program| program.group != "dotnet-only");
    let mut assemblies: Vec<_> = programs.map(|program| program.compile(&sdk).unwrap()).collect();
    assemblies.push(sdk.compile("Kernels", &sources_under(&project_path("benchmarks/kernels")).unwrap()).unwrap());
    assemblies.push(project_path("jitdiff/sample/Sample.dll"));
    assert_eq!(findings(&sdk, "covers", assemblies), "");
}

#[test]
fn a_missing_type_or_member_is_found() {
    let sdk = Sdk::find_or_fetch().unwrap();
    let text = r#"System.IO.File.Delete("name".Normalize());"#.to_owned();
    let program = sdk.compile("Outsider", &[Source { name: "Outsider.cs".to_owned(), text }]).unwrap();
    assert_eq!(findings(&sdk, "covers", [program]), "System.IO.File\nSystem.String: System.String Normalize`0()\n");
}
