//! Any bytes as a method: a byte of options, a byte that counts the clauses, six bytes for each of those, and the IL.

use jit::host::{
    ClassHandle, ContextHandle, Convention, EhClause, EhClauseKind, EntryPoint, Helper, Host, IlType, LayoutField,
    Local, MethodBody, MethodHandle, Result, Scope, Signature, StructLayout, Symbol, Token, TypeInfo,
};
use jit::{DeclineKind, EhMode, Options};

const PAIR: IlType = IlType::Struct(ClassHandle(1));
const PARAMETERS: &[IlType] = &[IlType::I32, IlType::Ref, IlType::ByRef, IlType::F32];
const LOCALS: &[IlType] = &[IlType::I32, IlType::I64, IlType::Ref, IlType::U8, IlType::F64, PAIR];

/// Every type token names one struct, and no other token resolves.
struct OneMethod<'a> {
    il: &'a [u8],
    clauses: Vec<EhClause>,
}

impl Host for OneMethod<'_> {
    fn method_body(&self, method: MethodHandle, _: Option<ContextHandle>) -> Result<MethodBody<'_>> {
        let (parameters, result) = (PARAMETERS.into(), Some(IlType::I32));
        Ok(MethodBody {
            scope: Scope { method, module: 0, context: ContextHandle(0) },
            il: self.il,
            max_stack: u32::MAX,
            signature: Signature {
                convention: Convention::Managed,
                has_this: false,
                has_context_argument: false,
                parameters,
                result,
            },
            this_is_byref: false,
            locals: LOCALS.iter().map(|&ty| Local { ty, pinned: false }).collect(),
            init_locals: true,
            clauses: self.clauses.clone(),
            generic_context: None,
            keep_context_alive: false,
            class_init: None,
            monitor: None,
        })
    }

    fn helper(&self, helper: Helper) -> Result<EntryPoint> {
        Ok(EntryPoint::Direct(Symbol { address: 0x1000 + helper as u64, near: true, name: String::new() }))
    }

    fn resolve_type(&self, _: Scope, _: Token) -> Result<TypeInfo> {
        Ok(TypeInfo { class: ClassHandle(1), ty: PAIR })
    }

    fn struct_layout(&self, _: ClassHandle) -> Result<StructLayout> {
        let fields = vec![LayoutField { offset: 0, ty: IlType::Ref }, LayoutField { offset: 8, ty: IlType::I64 }];
        Ok(StructLayout { size: 16, alignment: 8, fields, ..StructLayout::default() })
    }
}

fn clause(bytes: &[u8; 6]) -> EhClause {
    let [kind, filter, try_start, try_end, handler_start, handler_end] = bytes.map(u32::from);
    let kind = match kind % 4 {
        0 => EhClauseKind::Catch { class_token: 1 },
        1 => EhClauseKind::Filter { start: filter },
        2 => EhClauseKind::Finally,
        _ => EhClauseKind::Fault,
    };
    EhClause { kind, protected: try_start..try_end, handler: handler_start..handler_end }
}

/// What is not refused goes through every phase, with every checker.
pub fn compile(input: &[u8]) {
    let &[choice, count, ref rest @ ..] = input else { return };
    let Some((clauses, il)) = rest.split_at_checked(usize::from(count % 5) * 6) else { return };
    let mut options = Options::default();
    options.eh = [EhMode::Off, EhMode::Proxy, EhMode::Interval, EhMode::Lazy][usize::from(choice % 4)];
    (options.stress.verify, options.stress.regs, options.cpu.x86_64_v3) = (true, choice & 4 != 0, choice & 8 != 0);
    if choice & 16 != 0 {
        options.architecture = "aarch64".parse().expect("it is an architecture");
    }
    let host = OneMethod { il, clauses: clauses.as_chunks().0.iter().map(clause).collect() };
    if let Err(decline) = jit::compile(&host, MethodHandle(1), &options) {
        assert_ne!(decline.kind, DeclineKind::Bug, "{decline}");
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_constant_reference_can_be_an_index() {
        // ldarg.1 ldloc.2 ldelem.i4 ret, where the local is still null.
        super::compile(&[3, 0, 0x03, 0x08, 0x94, 0x2a]);
    }
}
