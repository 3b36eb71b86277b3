//! The loader on small fixtures, with the real framework as its library.

mod dispatch;
mod errors;
mod generics;
mod layouts;
mod limits;

use std::path::PathBuf;
use std::sync::LazyLock;

use thrujit_loader::{Assembly, Class, CoreLibrary, Error, InertLinker, Loader, Method};
use xtask::{Sdk, Source};

static SDK: LazyLock<Sdk> = LazyLock::new(|| Sdk::find_or_fetch().unwrap());
static TYPES: LazyLock<PathBuf> = LazyLock::new(|| build("Types", "cs", &["-target:library"]));
static BROKEN: LazyLock<PathBuf> = LazyLock::new(|| build("Broken", "il", &[]));

fn build(name: &str, extension: &str, flags: &[&str]) -> PathBuf {
    let path = xtask::project_path(&format!("hosts/embedded/loader/tests/loading/fixtures/{name}.{extension}"));
    SDK.compile_with(name, &[Source::read(&path).unwrap()], flags).unwrap()
}

/// In a loader of its own.
fn open(path: &std::path::Path) -> Assembly {
    let framework = SDK.install().newest("shared/Microsoft.NETCore.App").unwrap();
    Loader::new(CoreLibrary::InFolders, vec![framework], InertLinker).unwrap().open(path).unwrap()
}

/// `Name`, `System.Name`, `Name[]`, or ``Name`1<Argument>``.
fn class(assembly: Assembly, name: &str) -> Class {
    if let Some(element) = name.strip_suffix("[]") {
        return class(assembly, element).array(0).unwrap();
    }
    if let Some((definition, argument)) = name.strip_suffix('>').and_then(|name| name.split_once('<')) {
        return class(assembly, definition).instantiate(&[class(assembly, argument)]).unwrap();
    }
    match name.rsplit_once('.') {
        Some((namespace, name)) => assembly.module_class().unwrap().loader().core_class(namespace, name).unwrap(),
        None => assembly.class("", name).unwrap(),
    }
}

fn compile(method: Method) -> Result<(), Error> {
    let host = method.loader().host(true);
    let outcome = jit::compile(&host, method.jit_handle(), &jit::Options::default());
    outcome.map(drop).map_err(|decline| host.error_behind(&decline).unwrap_or_else(|| panic!("{method}: {decline}")))
}
