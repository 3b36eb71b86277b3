//! The plug-in's part in `jitdiff` and `thru disasm`. The launcher's C# driver names a method and then has the runtime
//! offer it. We compile it for each side of the job, keep a record, and fail the request, so that no code for the
//! input ever exists.

use std::cell::{Cell, RefCell};
use std::ffi::{CStr, c_char};
use std::fs::File;
use std::io::{self, Read, Write};
use std::sync::{Mutex, OnceLock, PoisonError};

use disasm::{Compilation, Job, Listing, Record, Refusal, Source, Subject};
use jit::Config;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::ee::{Result, jit_flag};
use crate::host::Purpose;
use crate::request::Request;
use crate::{Answer, policy};

const CORE_LIBRARY: &str = "System.Private.CoreLib";

/// Set only in the driver's process.
pub static RECORDER: OnceLock<Recorder> = OnceLock::new();

/// An assembly's simple name and a method's token.
type Key = (String, u32);

thread_local! {
    /// The method that the driver is asking for, until the runtime offers it.
    static WANTED: RefCell<Option<Key>> = const { RefCell::new(None) };
    static SOURCE: RefCell<Source> = RefCell::default();
    static WAS_OFFERED: Cell<bool> = const { Cell::new(false) };
    /// The records of the methods that were asked for.
    static RECORDS: RefCell<Vec<Record>> = const { RefCell::new(Vec::new()) };
}

pub struct Recorder {
    job: Job,
    configs: Vec<Config>,
    /// The core library's methods to record whenever they are offered, since the driver itself runs them.
    watched: FxHashSet<u32>,
    /// The records of methods that the runtime offered unasked, and will not offer again.
    unasked: Mutex<FxHashMap<Key, Vec<Record>>>,
    /// Where RyuJIT prints each method, if its code is what the job wants.
    ryujit_listings: Option<File>,
}

/// A method that is to be recorded once RyuJIT has compiled it.
pub struct Awaited {
    name: String,
    /// `None` if the driver is asking for it. Otherwise it is a method that the driver runs.
    unasked: Option<Key>,
}

impl Awaited {
    pub fn may_run(&self) -> bool {
        self.unasked.is_some()
    }
}

impl Recorder {
    pub fn from_env() -> std::result::Result<Option<Self>, String> {
        let (Ok(job), Ok(watched)) = (std::env::var("THRU_DRIVER_JOB"), std::env::var("THRU_DRIVER_WATCHED")) else {
            return Ok(None);
        };
        let job: Job = serde_json::from_str(&job).map_err(|error| error.to_string())?;
        let watched = serde_json::from_str(&watched).map_err(|error| error.to_string())?;
        let configs = job.configs().map_err(|error| error.to_string())?;
        // The runtime's report of a stack overflow can deadlock, and the launcher only needs the driver to end.
        // SAFETY: it takes no pointers, and the driver relies on no fault being turned into an exception.
        unsafe { libc::signal(libc::SIGSEGV, libc::SIG_DFL) };
        let listings = std::env::var_os("DOTNET_JitStdOutFile").filter(|_| job.ryujit);
        let ryujit_listings = listings.map(File::open).transpose().map_err(|error| error.to_string())?;
        Ok(Some(Self { job, configs, watched, unasked: Mutex::default(), ryujit_listings }))
    }

    pub fn serve<'request>(&self, request: &Request<'request>) -> Result<Answer<'request>> {
        let token = request.ee.method_token(request.info.method)?;
        let [_, class, method] = request.ee.metadata_names(request.info.method)?;
        // The runtime runs a module's initialiser before it prepares any method, and never retries one that fails.
        let is_initialiser = (class, method) == ("<Module>", ".cctor");
        let is_wanted = |(assembly, wanted): &mut Key| *wanted == token && assembly == request.assembly();

        let is_asked = !is_initialiser && WANTED.with_borrow_mut(|wanted| wanted.take_if(is_wanted)).is_some();
        let is_watched = self.watched.contains(&token) && request.assembly() == CORE_LIBRARY;
        if is_asked {
            WAS_OFFERED.set(true);
        } else if !(is_initialiser || is_watched) || request.has(jit_flag::TIER1 | jit_flag::OSR) {
            return Ok(if is_initialiser { Answer::BareReturn } else { Answer::PassOn });
        }
        let name = request.name().to_owned();
        let unasked = (!is_asked).then(|| (request.assembly().to_owned(), token));
        let record = match (self.job.ryujit, is_initialiser) {
            (true, false) => return Ok(Answer::PassOnAndRecord(Awaited { name, unasked })),
            (true, true) => {
                Record { method: name, outcome: Err(Refusal::new("a module initialiser, which would run")) }
            }
            (false, _) => {
                self.record(request, &if is_asked { SOURCE.with_borrow(Source::clone) } else { Source::default() })
            }
        };
        self.keep(record, unasked);
        Ok(match (is_asked, is_initialiser) {
            (true, _) => Answer::Fail,
            (false, true) => Answer::BareReturn,
            (false, false) => Answer::PassOn,
        })
    }

    /// The listing is the last in the file: whatever the runtime had compiled on the way was finished first.
    pub fn record_ryujit(&self, Awaited { name, unasked }: Awaited, has_compiled: bool) {
        // SAFETY: a null pointer means every stream, and so RyuJIT's.
        unsafe { libc::fflush(std::ptr::null_mut()) };
        let mut bytes = Vec::new();
        _ = self.ryujit_listings.as_ref().map(|mut file| file.read_to_end(&mut bytes));
        let text = String::from_utf8_lossy(&bytes);
        let mut compilation = Compilation::default();
        compilation.listing = text[text.rfind(Listing::FIRST_LINE).unwrap_or(0)..].to_owned();
        let outcome = if has_compiled { Ok(vec![compilation]) } else { Err(Refusal::new("RyuJIT refused it")) };
        self.keep(Record { method: name, outcome }, unasked);
    }

    fn keep(&self, record: Record, unasked: Option<Key>) {
        match unasked {
            Some(key) => {
                self.unasked.lock().unwrap_or_else(PoisonError::into_inner).entry(key).or_default().push(record)
            }
            None => RECORDS.with_borrow_mut(|records| records.push(record)),
        }
    }

    fn record(&self, request: &Request, source: &Source) -> Record {
        self.job.record(&self.configs, (request.assembly(), request.name(), source), |options| {
            // The IL of a Debug build can be compiled, although no debugger could follow the result.
            if !request.has(jit_flag::DEBUG_CODE) {
                policy::admit(request)?;
            }
            request.compile(&options, Purpose::Record)
        })
    }
}

/// # Safety
/// `assembly` ends in a zero.
unsafe fn key(assembly: *const c_char, token: u32) -> Key {
    // SAFETY: as above.
    (unsafe { CStr::from_ptr(assembly) }.to_string_lossy().into_owned(), token)
}

/// Takes the [`Source`] of the methods that are asked for next, as JSON.
#[unsafe(no_mangle)]
unsafe extern "C" fn thru_describe(json: *const c_char) {
    // SAFETY: the driver passes a C string.
    SOURCE.set(serde_json::from_slice(unsafe { CStr::from_ptr(json) }.to_bytes()).unwrap_or_default());
}

/// Names the method that the driver is about to have the runtime offer.
#[unsafe(no_mangle)]
unsafe extern "C" fn thru_request(assembly: *const c_char, token: u32) {
    // SAFETY: the driver passes a C string.
    WANTED.set(Some(unsafe { key(assembly, token) }));
    WAS_OFFERED.set(false);
}

/// Ends the request, and returns 1 if the method was offered.
#[unsafe(no_mangle)]
extern "C" fn thru_withdraw() -> i32 {
    WANTED.set(None);
    WAS_OFFERED.get().into()
}

/// Prints one JSON line for each instantiation of the method that has a record.
#[unsafe(no_mangle)]
unsafe extern "C" fn thru_print_records(assembly: *const c_char, token: u32) {
    // SAFETY: the driver passes a C string.
    let key = unsafe { key(assembly, token) };
    let mut records = RECORDS.take();
    if let Some(recorder) = RECORDER.get() {
        let mut unasked =
            recorder.unasked.lock().unwrap_or_else(PoisonError::into_inner).remove(&key).unwrap_or_default();
        // Only as many are used as the driver asked for, and those were the shared code and, where it fits, `int`.
        unasked.sort_by_key(|record| (!record.method.contains("System.__Canon]"), record.method.len()));
        records.extend(unasked);
    }
    let mut seen = FxHashSet::default();
    for record in records.iter().filter(|record| seen.insert(&record.method)) {
        let line = serde_json::to_string(record).expect("a record is plain data") + "\n";
        // If the launcher has gone, the driver ends at its next read.
        let _ = io::stdout().write_all(line.as_bytes());
    }
}
