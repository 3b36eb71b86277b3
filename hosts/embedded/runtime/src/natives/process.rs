//! Streams, the environment and time.

use std::io::{self, BufRead, Write};
use std::sync::LazyLock;
use std::time::{Duration, Instant, SystemTime};

use crate::object::Object;
use crate::{memory, runtime, thread};

/// As in .NET, a reader that has gone away is no error.
pub(super) unsafe extern "C" fn write(stream: u32, text: *const u16, length: u32) {
    if length == 0 {
        return;
    }
    // SAFETY: the core library passes that many.
    let text = String::from_utf16_lossy(unsafe { std::slice::from_raw_parts(text, length as usize) });
    let send = |stream: &mut dyn Write| _ = stream.write_all(text.as_bytes()).and_then(|()| stream.flush());
    runtime()
        .world
        .blocking(|| if stream == 1 { send(&mut io::stdout().lock()) } else { send(&mut io::stderr().lock()) });
}

pub(super) extern "C" fn read_line() -> Object {
    let line = runtime().world.blocking(|| io::stdin().lock().split(b'\n').next());
    let Some(Ok(line)) = line else { return Object::NULL };
    memory::new_string(&String::from_utf8_lossy(line.strip_suffix(b"\r").unwrap_or(&line)))
}

pub(super) unsafe extern "C" fn environment_variable(name: Object) -> Object {
    // SAFETY: it is a string.
    let value = std::env::var_os(String::from_utf16_lossy(unsafe { name.characters() }));
    value.map_or(Object::NULL, |value| memory::new_string(&value.to_string_lossy()))
}

pub(super) extern "C" fn argument(index: u32) -> Object {
    runtime().arguments.get(index as usize).map_or(Object::NULL, |argument| memory::new_string(argument))
}

pub(super) extern "C" fn exit(code: i32) {
    runtime().finish();
    std::process::exit(code)
}

pub(super) extern "C" fn nanoseconds() -> u64 {
    static START: LazyLock<Instant> = LazyLock::new(Instant::now);
    START.elapsed().as_nanos() as u64
}

pub(super) extern "C" fn nanoseconds_since_1970() -> u64 {
    SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_nanos() as u64
}

pub(super) extern "C" fn processor_count() -> u32 {
    static COUNT: LazyLock<u32> =
        LazyLock::new(|| std::thread::available_parallelism().map_or(1, |count| count.get() as u32));
    *COUNT
}

pub(super) extern "C" fn sleep(timeout: i32) {
    runtime().world.blocking(|| match u64::try_from(timeout) {
        Ok(0) => std::thread::yield_now(),
        millis => std::thread::sleep(millis.map_or(Duration::MAX, Duration::from_millis)),
    });
}

pub(super) extern "C" fn thread_number() -> u32 {
    thread::current().number
}
