//! Starting a program and its threads, and ending it.

use std::cell::Cell;
use std::ffi::OsString;
use std::path::Path;
use std::sync::{Condvar, Mutex, PoisonError};

use anyhow::{Context, Result, anyhow, ensure};
use disasm::Reporter;
use jit::host::IlType;
use jit::{Backend, Config};
use loader::{Assembly, CORE_LIBRARY, CoreLibrary, Loader, Method, RuntimeHelper};

use crate::code_space::CodeSpace;
use crate::faults::{Failure, Fault, OrRaise};
use crate::linking::Linker;
use crate::memory::{self, Memory};
use crate::object::Object;
use crate::perf_map::PerfMap;
use crate::world::{MAX_THREADS, lock};
use crate::{Core, RUNTIME, Runtime, chain, helpers, runtime, signals, thread};

/// What a main thread usually has.
const STACK_BYTES: usize = 8 << 20;
/// Types are loaded, and exceptions dispatched, on the thread that needs that.
const SMALLEST_STACK_BYTES: usize = 1 << 20;

static FOREGROUND_THREADS: Mutex<usize> = Mutex::new(0);
static FOREGROUND_ENDED: Condvar = Condvar::new();

/// Runs a program on this thread, and gives its exit code once its foreground threads have ended. Its dependencies lie
/// beside it.
///
/// A process can do this once, and should then exit, as background threads run on. The program can end the process itself,
/// and so does an unhandled exception. The runtime takes over `SIGSEGV`, `SIGBUS` and `SIGURG`.
pub fn run(program: &Path, arguments: &[OsString], config: Config) -> Result<i32> {
    let path = std::path::absolute(program)?;
    let arguments = [path.as_os_str()].into_iter().chain(arguments.iter().map(OsString::as_os_str));
    let runtime = start(config, arguments.map(|text| text.to_string_lossy().into_owned()).collect())?;
    let folders = path.parent().map(Path::to_owned).into_iter().collect();
    let loader = Loader::new(CoreLibrary::Embedded(CORE_LIBRARY), folders, Linker::new(&runtime.code)?)?;
    _ = runtime.core.set(Core::load(loader)?);
    let assembly = loader.open(program)?;
    let main =
        assembly.entry_point()?.with_context(|| format!("{} is a library: it has no entry point", assembly.name()))?;

    let number = runtime.world.take_number().expect("it is the first thread");
    let code = thread::attached(number, || call_main(assembly, main))??;
    drop(
        FOREGROUND_ENDED
            .wait_while(lock(&FOREGROUND_THREADS), |count| *count != 0)
            .unwrap_or_else(PoisonError::into_inner),
    );
    runtime.finish();
    Ok(code)
}

fn start(config: Config, arguments: Vec<String>) -> Result<&'static Runtime> {
    ensure!(
        config.backend == Backend::Native || cfg!(feature = "cranelift"),
        "THRU_BACKEND=cranelift needs a build with the cargo feature `cranelift`"
    );
    let options = heap::Options { limit: config.heap_limit as usize, stress: config.stress_gc };
    let runtime = Runtime {
        reporter: Reporter::open(&config).map_err(|message| anyhow!(message))?,
        perf_map: config.perf_map.then(PerfMap::create).transpose()?,
        code: CodeSpace::new(config.perf_map).context("cannot map memory for code")?,
        config,
        arguments,
        memory: Memory::new(options).context("THRU_HEAP_LIMIT")?,
        world: Default::default(),
        counts: Default::default(),
        core: Default::default(),
    };
    ensure!(RUNTIME.set(runtime).is_ok(), "this process has run a program already");
    signals::install()?;
    Ok(crate::runtime())
}

fn call_main(assembly: Assembly, main: Method) -> Result<i32> {
    let signature = main.signature()?;
    ensure!(
        matches!(
            (&signature.parameters[..], signature.result),
            ([] | [IlType::Ref], None | Some(IlType::I32 | IlType::U32))
        ),
        "{main} cannot be an entry point, which takes string[] or nothing, and returns int, uint or nothing"
    );
    let module = assembly.module_class()?;
    if module.static_constructor()?.is_some() {
        // SAFETY: that is the helper's signature.
        let initialize: extern "C" fn(usize) =
            unsafe { std::mem::transmute(helpers::address(RuntimeHelper::InitializeClass)?) };
        initialize(module.handle());
    }
    let arguments = if signature.parameters.is_empty() { Object::NULL } else { argument_array()? };
    // SAFETY: an entry point takes the arguments or nothing, and gives a code or nothing.
    let main: extern "C" fn(Object) -> i32 = unsafe { std::mem::transmute(main.function_pointer()) };
    let code = main(arguments);
    Ok(if signature.result.is_some() { code } else { 0 })
}

fn argument_array() -> Result<Object> {
    let arguments = &runtime().arguments[1..];
    let array = memory::allocate(runtime().core().string.array(0)?, arguments.len() as u32);
    Ok(chain::protect(array, |array| {
        for (index, argument) in arguments.iter().enumerate() {
            let text = memory::new_string(argument);
            // SAFETY: it is an array of that many strings.
            unsafe { memory::store(&mut array.get().elements()[index], text) };
        }
        array.get()
    }))
}

pub(crate) extern "C" fn start_thread(
    entry: extern "C" fn(Object),
    state: Object,
    stack_bytes: i32,
    is_background: u32,
) {
    let stack_bytes = if stack_bytes > 0 { (stack_bytes as usize).max(SMALLEST_STACK_BYTES) } else { STACK_BYTES };
    spawn(entry, state, stack_bytes, is_background == 0).or_raise();
}

fn spawn(entry: extern "C" fn(Object), state: Object, stack_bytes: usize, is_foreground: bool) -> Result<(), Failure> {
    let runtime = runtime();
    let refusal = |why: String| Failure(Fault::OutOfMemory, format!("Cannot start a thread: {why}."));
    let number = runtime.world.take_number().ok_or_else(|| refusal(format!("the limit is {MAX_THREADS} at once")))?;
    // It is a root until the new thread can hold it.
    let state = Box::new(Cell::new(state));
    let slot = state.as_ptr().expose_provenance();
    runtime.memory.add_roots(slot, &[0]);
    *lock(&FOREGROUND_THREADS) += usize::from(is_foreground);
    let end = move || {
        *lock(&FOREGROUND_THREADS) -= usize::from(is_foreground);
        FOREGROUND_ENDED.notify_all();
    };
    let body = move || {
        let ran = thread::attached(number, move || {
            runtime.memory.remove_root(slot);
            entry(state.get());
        });
        ran.unwrap_or_else(|error| {
            crate::system::die(&["Fatal error. Cannot start a thread: ", &error.to_string(), "\n"])
        });
        end();
    };
    std::thread::Builder::new().stack_size(stack_bytes).spawn(body).map(drop).map_err(|error| {
        runtime.memory.remove_root(slot);
        runtime.world.free_number(number);
        end();
        refusal(error.to_string())
    })
}
