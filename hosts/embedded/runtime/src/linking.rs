//! The addresses that the loader puts into code and vtables, and what runs when a call first goes through one.

use std::mem::offset_of;
use std::sync::atomic::Ordering::{AcqRel, Acquire, Release};
use std::sync::{LazyLock, Mutex};

use jit::host::{Allocation, BumpPlan, EntryPoint, Lookup};
use loader::{Class, DispatchCell, HelperCode, Loader, Method, RuntimeHelper};
use rustc_hash::FxHashMap;

use crate::arch::{self, Entered, Thunk};
use crate::code_space::{CodeSpace, Full};
use crate::faults::{self, OrRaise};
use crate::methods::{self, Entry};
use crate::natives::Native;
use crate::object::Object;
use crate::thread::Local;
use crate::world::lock;
use crate::{helpers, runtime, system};

pub(crate) struct Linker {
    enter_method: usize,
    resolve_slot: usize,
    /// By slot.
    slot_thunks: Mutex<Vec<usize>>,
}

impl Linker {
    pub fn new(code: &CodeSpace) -> Result<Self, Full> {
        Ok(Self {
            enter_method: code.add_thunk(Thunk::Enter(methods::enter))?,
            resolve_slot: code.add_thunk(Thunk::Enter(resolve_slot))?,
            slot_thunks: Mutex::default(),
        })
    }
}

fn thunk(thunk: Thunk) -> usize {
    runtime().code.add_thunk(thunk).unwrap_or_else(|full| system::die(&["Fatal error: ", &full.to_string(), "\n"]))
}

pub(crate) fn address_of(native: Native) -> usize {
    static EXITS: LazyLock<Mutex<FxHashMap<usize, usize>>> = LazyLock::new(Mutex::default);
    match native {
        Native::Leaf(function) => function,
        Native::Exit(function) => *lock(&EXITS).entry(function).or_insert_with(|| thunk(Thunk::Exit(function))),
    }
}

impl loader::Linker for Linker {
    fn method_thunk(&self, method: Method) -> usize {
        thunk(Thunk::ThroughCell(std::ptr::from_ref(Entry::create(method, self.enter_method)).expose_provenance()))
    }

    fn vtable_thunk(&self, slot: u32) -> usize {
        let mut thunks = lock(&self.slot_thunks);
        let made = thunks.len();
        thunks.extend((made..=slot as usize).map(|datum| thunk(Thunk::WithDatum { datum, code: self.resolve_slot })));
        thunks[slot as usize]
    }

    fn interface_thunk(&self) -> usize {
        arch::thru_dispatch_interface as *const () as usize
    }

    fn helper(&self, loader: &'static Loader, helper: RuntimeHelper) -> loader::Result<HelperCode> {
        helpers::find(loader, helper)
    }

    fn final_code(&self, method: Method) -> Option<usize> {
        methods::final_code(method)
    }

    fn allocation(&self, class: Class, handle: Lookup, helper: EntryPoint) -> Allocation {
        let buffer = arch::local_offset() as i32 + offset_of!(Local, buffer) as i32;
        let plan =
            BumpPlan { buffer, base_bytes: class.shape().base_bytes, element_bytes: class.shape().element_bytes };
        Allocation::Bump { entry: helper, class: handle, plan }
    }

    fn add_roots(&self, block: usize, offsets: &[u32]) {
        runtime().memory.add_roots(block, offsets);
    }

    fn is_near(&self, address: usize) -> bool {
        runtime().code.is_near(address)
    }
}

unsafe extern "C" fn resolve_slot(call: *mut Entered) -> usize {
    // SAFETY: the stub passes the call.
    let (class, slot) = unsafe { (Object((*call).this()).class(), (*call).datum() as u32) };
    let code = methods::prepared_code(class.method_in_slot(slot).or_raise()).or_raise();
    class.slot(slot).store(code, Release);
    code
}

/// A class that an interface call has met. Each cell has a list of them, which the stub searches.
#[repr(C)]
pub(crate) struct Cached {
    pub class: Class,
    pub code: usize,
    pub next: usize,
}

pub(crate) unsafe extern "C" fn resolve_interface(call: *mut Entered) -> usize {
    // SAFETY: the stub passes the call, which came through a cell. It has read the class, so `this` is no null.
    let (class, cell): (Class, &DispatchCell) =
        unsafe { (Object((*call).this()).class(), &*std::ptr::with_exposed_provenance((*call).dispatch_cell())) };
    let code = methods::prepared_code(class.resolve_virtual(cell.method).or_raise()).or_raise();
    let cached = Box::leak(Box::new(Cached { class, code, next: 0 }));
    _ = cell.cache.fetch_update(AcqRel, Acquire, |next| {
        cached.next = next;
        Some(std::ptr::from_ref(cached).expose_provenance())
    });
    code
}

pub(crate) extern "C" fn virtual_function_pointer(object: Object, _class: usize, method: Method) -> usize {
    if object.is_null() {
        faults::raise_null_reference();
    }
    object.class().resolve_virtual(method).or_raise().function_pointer()
}
