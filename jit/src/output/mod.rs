//! A compiled method, in a form that belongs to no host. Offsets are in bytes from the start of the code, and
//! registers are hardware numbers: from 0 for the integer ones, and from 32 for the float ones.

mod annotations;

use std::ops::Range;

pub use annotations::{Annotations, BlockNote, Life, LocalNote, Placement, Stay, Stored, Transfer, Why};

#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct CompiledMethod {
    pub instruction_set: InstructionSet,
    /// The main body, then the funclets. It must be placed at a multiple of `alignment`.
    pub code: Vec<u8>,
    pub alignment: u32,
    /// Read-only constants and jump tables. It must be placed at a multiple of 16, within 2 GiB of the code.
    pub data: Vec<u8>,
    pub relocations: Vec<Relocation>,
    /// The main body first. They cover the code without gaps. A filter stands just before its handler.
    pub funclets: Vec<Funclet>,
    /// Inner to outer. A try whose code is not contiguous has one set of clauses for each of its ranges.
    pub clauses: Vec<Clause>,
    /// Only where funclets have frames. Sorted pairs of a call's return address and the place to go on at once a catch
    /// has handled its exception. Such a catch returns no address.
    pub landings: Vec<(u32, u32)>,
    pub frame: Frame,
    pub gc: GcMap,
    /// Sorted by `native`. Each entry holds until the next.
    pub il_map: Vec<IlMapping>,
    pub annotations: Annotations,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum InstructionSet {
    #[default]
    X64,
    A64,
}

impl InstructionSet {
    /// By hardware number, at the register's full width.
    pub fn register_name(self, number: u8) -> String {
        const NAMED: [&str; 8] = ["rax", "rcx", "rdx", "rbx", "rsp", "rbp", "rsi", "rdi"];
        match (self, number) {
            (Self::X64, ..8) => NAMED[usize::from(number)].to_owned(),
            (Self::X64, ..32) => format!("r{number}"),
            (Self::X64, _) => format!("xmm{}", number - 32),
            (Self::A64, ..32) => format!("x{number}"),
            (Self::A64, _) => format!("d{}", number - 32),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Relocation {
    /// The 32 bits at `at` in the code become `target - (address of at + 4 + trailing)`.
    /// `trailing` is the number of bytes of the instruction that follow the field.
    Relative32 { at: u32, trailing: u8, target: RelocationTarget },
    /// The low 26 bits of the `b` or `bl` at `at` become `(target - address of at) / 4`.
    Branch26 { at: u32, target: RelocationTarget },
    /// The `adrp` at `at` gets the distance from its own page of 4 KiB to the target's.
    Page21 { at: u32, target: RelocationTarget },
    /// Bits 10 to 21 of the `add`, load or store at `at` become `target % 4096 >> shift`.
    PageOffset12 { at: u32, shift: u8, target: RelocationTarget },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RelocationTarget {
    /// The destination of a call or jump. The host routes it through a stub when it is out of reach.
    Code(u64),
    /// An address that the host promised to be near the code.
    Near(u64),
    /// An offset into [`CompiledMethod::data`].
    Data(u32),
}

#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Funclet {
    pub kind: FuncletKind,
    pub code: Range<u32>,
    /// What the prolog does to the stack, in order.
    pub prolog: Vec<PrologStep>,
    pub prolog_size: u32,
}

impl Funclet {
    pub fn new(kind: FuncletKind, code: Range<u32>, prolog: Vec<PrologStep>) -> Self {
        Self { kind, code, prolog_size: prolog.last().map_or(0, |step| step.end), prolog }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FuncletKind {
    Main,
    Catch,
    Filter,
    Finally,
    Fault,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PrologStep {
    /// The end of the instruction, from the start of its funclet.
    pub end: u32,
    pub action: PrologAction,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum PrologAction {
    Push {
        register: u8,
    },
    Allocate {
        bytes: u32,
    },
    /// The register's 8 bytes are stored this far below the caller's stack pointer.
    Save {
        register: u8,
        below_caller_sp: u32,
    },
    /// The frame register becomes the stack pointer plus `offset`, a multiple of 16. Recorded only where the stack
    /// pointer moves after the prolog, so that unwinding must start from the frame register.
    SetFrameRegister {
        offset: u32,
    },
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Clause {
    pub kind: ClauseKind,
    pub protected: Range<u32>,
    pub handler: Range<u32>,
    /// This clause and the one before it are handlers of one try.
    pub same_try: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ClauseKind {
    /// `class_token` is the value that the host gave for the IL clause.
    Catch {
        class_token: u32,
    },
    Filter {
        start: u32,
    },
    Finally,
    Fault,
}

#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Frame {
    /// The register that frame offsets are relative to, in the body and in every funclet. `None` if there is no frame.
    pub register: Option<u8>,
    /// The caller's stack pointer before its call instruction, less the frame register.
    pub caller_sp_offset: u32,
    /// The size of the area for outgoing arguments, at the stack pointer.
    pub outgoing_bytes: u32,
    /// The frame offset at which the generic context stays from the end of the prolog onwards.
    pub generic_context: Option<i32>,
    pub has_tail_calls: bool,
    /// Each funclet is an ordinary function that points the frame register at a frame of its own, as Cranelift's do.
    /// Its tracked roots lie there, and the untracked ones are for the body alone to report.
    pub funclets_have_frames: bool,
}

/// Where references are before each instruction. The state at a return address is the state during that call, plus
/// the call's result registers.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct GcMap {
    /// Sorted, disjoint and not adjacent. All but prologs, epilogs and the passing of references on the stack.
    pub interruptible: Vec<Range<u32>>,
    /// Frame locations that hold a reference or null wherever the method is interruptible.
    pub untracked: Vec<GcRoot>,
    /// Each root appears once.
    pub tracked: Vec<TrackedRoot>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TrackedRoot {
    pub root: GcRoot,
    /// Sorted, disjoint and not adjacent. They may reach into code that is not interruptible.
    pub live: Vec<Range<u32>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct GcRoot {
    pub location: GcLocation,
    pub interior: bool,
    /// Set for pinned locals, and for the frame locations of a filter, whose parent frame reports them too.
    pub pinned: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum GcLocation {
    Register(u8),
    /// Relative to [`Frame::register`].
    Frame(i32),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct IlMapping {
    pub native: u32,
    pub source: IlSource,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum IlSource {
    Prolog,
    Epilog,
    Offset(u32),
}
