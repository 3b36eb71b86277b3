//! The loader itself: which assemblies there are, and the tables that make each type and method unique.

use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::sync::atomic::AtomicU32;

use metadata::{Module, Primitive};

use crate::definition::Definition;
use crate::dictionary::Slots;
use crate::lazy::{Cache, Lazy, Locked};
use crate::methods::MethodTable;
use crate::objects::Objects;
use crate::types::{CastCache, ClassTable};
use crate::{Assembly, Class, Compilation, Error, ErrorKind, Linker, Method, Result, SharedBody, dictionary};

const CORE_NAME: &str = "System.Private.CoreLib";

/// The built-in one, for [`CoreLibrary::Embedded`].
pub static CORE_LIBRARY: &[u8] = include_bytes!("../../corelib/System.Private.CoreLib.dll");

#[derive(Clone, Copy, Debug)]
pub enum CoreLibrary {
    /// It stands for every assembly of the framework.
    Embedded(&'static [u8]),
    /// The framework is made of files like any others.
    InFolders,
}

/// It is never freed, and neither is anything that it loads.
pub struct Loader {
    pub(crate) linker: Box<dyn Linker>,
    pub(crate) classes: ClassTable,
    pub(crate) methods: MethodTable,
    pub(crate) casts: CastCache,
    pub(crate) dictionary_slots: Locked<Slots>,
    pub(crate) objects: Objects,
    pub(crate) thread_static_blocks: AtomicU32,
    folders: Vec<PathBuf>,
    core: OnceLock<Assembly>,
    core_is_framework: bool,
    /// By name, in lower case.
    assemblies: Cache<String, Assembly>,
    primitives: [Lazy<Class>; Primitive::Object as usize + 1],
}

impl Loader {
    /// An assembly named `A` is the file `A.dll` or `A.exe` in the first folder that has one.
    pub fn new(core: CoreLibrary, folders: Vec<PathBuf>, linker: impl Linker + 'static) -> Result<&'static Self> {
        let loader: &'static Self = Box::leak(Box::new(Self {
            linker: Box::new(linker),
            classes: ClassTable::default(),
            methods: MethodTable::default(),
            casts: CastCache::default(),
            dictionary_slots: Locked::default(),
            objects: Objects::default(),
            thread_static_blocks: AtomicU32::new(0),
            folders,
            core: OnceLock::new(),
            core_is_framework: matches!(core, CoreLibrary::Embedded(_)),
            assemblies: Cache::default(),
            primitives: Default::default(),
        }));
        let core = match core {
            CoreLibrary::Embedded(bytes) => loader.add(Module::from_static(CORE_NAME, bytes)?)?,
            CoreLibrary::InFolders => loader.referenced(CORE_NAME)?,
        };
        loader.core.get_or_init(|| core);
        Ok(loader)
    }

    pub fn core(&self) -> Assembly {
        *self.core.get().expect("it is opened first")
    }

    /// An assembly of the same name that is open already takes its place.
    pub fn open(&'static self, path: &Path) -> Result<Assembly> {
        self.add(Module::open(path)?)
    }

    pub fn core_class(&self, namespace: &str, name: &str) -> Result<Class> {
        self.core().class(namespace, name)
    }

    /// The [`jit::host::Host`] for one compilation. Symbols get names, which listings need, only `with_names`.
    pub fn host(&'static self, with_names: bool) -> Compilation {
        Compilation::new(self, with_names)
    }

    /// The class that a compiled catch clause names. The token means the same in every method.
    pub fn catch_class(&self, class_token: u32) -> Option<Class> {
        self.classes.numbered(class_token)
    }

    /// The value of a lookup in shared code, which the dictionary of the context has from now on.
    ///
    /// # Safety
    /// The two are the arguments of a call of [`crate::RuntimeHelper::FillDictionary`].
    pub unsafe fn fill_dictionary(&self, context: usize, signature: usize) -> Result<usize> {
        // SAFETY: the caller's promise.
        unsafe { dictionary::fill(self, context, signature) }
    }

    /// The one string object outside the heap that has this text.
    pub fn literal(&self, text: &[u16]) -> Result<usize> {
        self.objects.literal(self, text)
    }

    /// Each body of shared generic code that an exact instantiation has asked for. It may not have been compiled.
    pub fn shared_bodies(&self) -> Vec<SharedBody> {
        self.methods.shared_bodies()
    }

    /// The method whose [`Method::function_pointer`] this is.
    pub(crate) fn method_at(&self, function_pointer: usize) -> Option<Method> {
        self.methods.by_pointer.find(&function_pointer)
    }

    pub(crate) fn primitive(&self, primitive: Primitive) -> Result<Class> {
        let compute = || self.system_type(primitive.name())?.typical();
        self.primitives[primitive as usize].get("a primitive", compute).copied()
    }

    pub(crate) fn system_type(&self, name: &str) -> Result<Definition> {
        self.core().definition_named("System", name)
    }

    /// The assembly that a reference by this name means.
    pub(crate) fn referenced(&'static self, name: &str) -> Result<Assembly> {
        if self.stands_for(name) {
            return Ok(self.core());
        }
        self.search(name)?.ok_or_else(|| {
            let folders: Vec<_> = self.folders.iter().map(|folder| folder.display().to_string()).collect();
            let message = format!("Could not load file or assembly '{name}': it is not in [{}].", folders.join(", "));
            Error::new(ErrorKind::MissingAssembly, message).in_core(name.starts_with("Microsoft."))
        })
    }

    /// Whether the core library takes the place of this assembly.
    pub(crate) fn stands_for(&self, name: &str) -> bool {
        let is_framework = matches!(name, "System" | "mscorlib" | "netstandard" | "Microsoft.CSharp")
            || ["System.", "Microsoft.Win32.", "Microsoft.VisualBasic"].iter().any(|prefix| name.starts_with(prefix));
        self.core_is_framework && is_framework
    }

    pub(crate) fn search(&'static self, name: &str) -> Result<Option<Assembly>> {
        if let Some(known) = self.assemblies.find(&name.to_ascii_lowercase()) {
            return Ok(Some(known));
        }
        if name.contains(std::path::is_separator) {
            return Ok(None);
        }
        let files = |folder: &PathBuf| ["dll", "exe"].map(|extension| folder.join(format!("{name}.{extension}")));
        self.folders.iter().flat_map(files).find(|path| path.is_file()).map(|path| self.open(&path)).transpose()
    }

    fn add(&'static self, module: Module) -> Result<Assembly> {
        let key = module.assembly()?.name.to_ascii_lowercase();
        self.assemblies.get(key, || Assembly::new(self, module, self.core.get().is_none()))
    }
}

impl std::fmt::Debug for Loader {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.debug_struct("Loader").field("folders", &self.folders).finish_non_exhaustive()
    }
}
