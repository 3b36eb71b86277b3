//! The compiler as a library: a host with one method, whose IL becomes x86-64 code. `cargo run --example compile`.

use thrujit::host::{
    ContextHandle, Convention, EhClause, EhClauseKind, EntryPoint, Helper, Host, IlType, Local, MethodBody,
    MethodHandle, Result, Scope, Signature, Symbol,
};
use thrujit::output::CompiledMethod;
use thrujit::{EhMode, Options};

/// `int Factorial(int n) { int product = 1; try { do product = checked(product * n); while (--n > 0); } catch { } return product; }`
#[rustfmt::skip]
const IL: &[u8] = &[
    0x17, 0x0a,                         // ldc.i4.1, stloc.0
    0x06, 0x02, 0xd8, 0x0a,             // try: ldloc.0, ldarg.0, mul.ovf, stloc.0
    0x02, 0x17, 0x59, 0x25, 0x10, 0x00, // ldarg.0, ldc.i4.1, sub, dup, starg.s 0
    0x16, 0x30, 0xf3, 0xde, 0x03,       // ldc.i4.0, bgt.s try, leave.s end
    0x26, 0xde, 0x00,                   // catch: pop, leave.s end
    0x06, 0x2a,                         // end: ldloc.0, ret
];

/// The IL has no tokens, so the host need resolve none.
struct Factorial;

impl Host for Factorial {
    fn method_body(&self, method: MethodHandle, _: Option<ContextHandle>) -> Result<MethodBody<'_>> {
        Ok(MethodBody {
            scope: Scope { method, module: 0, context: ContextHandle(0) },
            il: IL,
            max_stack: 8,
            signature: Signature {
                convention: Convention::Managed,
                has_this: false,
                has_context_argument: false,
                parameters: [IlType::I32].as_slice().into(),
                result: Some(IlType::I32),
            },
            this_is_byref: false,
            locals: vec![Local { ty: IlType::I32, pinned: false }],
            init_locals: true,
            clauses: vec![EhClause { kind: EhClauseKind::Catch { class_token: 0 }, protected: 2..17, handler: 17..20 }],
            generic_context: None,
            keep_context_alive: false,
            class_init: None,
            monitor: None,
        })
    }

    /// A runtime gives the address of its own function, and later applies [`CompiledMethod::relocations`].
    fn helper(&self, helper: Helper) -> Result<EntryPoint> {
        Ok(EntryPoint::Direct(Symbol { address: 0x1000 + helper as u64, near: true, name: format!("{helper:?}") }))
    }
}

fn compile(mode: EhMode) -> Result<CompiledMethod> {
    let mut options = Options::default();
    (options.eh, options.annotate) = (mode, true);
    thrujit::compile(&Factorial, MethodHandle(1), &options)
}

fn main() -> Result<()> {
    print!("{}", disasm::Listing::new("Example:Factorial(int):int", &compile(EhMode::Lazy)?, true));
    Ok(())
}

#[test]
fn only_without_write_through_does_the_loop_wait_for_its_own_stores() {
    let [off, lazy] = [EhMode::Off, EhMode::Lazy].map(|mode| compile(mode).unwrap());
    assert!(!lazy.clauses.is_empty() && lazy.funclets.len() == 2);
    assert!(disasm::Metrics::of(&off).weighted_stalls > 0.0 && disasm::Metrics::of(&lazy).weighted_stalls == 0.0);
}
