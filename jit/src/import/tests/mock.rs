//! A host with one static method, whose every type token names one struct and whose every call returns it.

use crate::host::*;

pub const PAIR: IlType = IlType::Struct(ClassHandle(1));
/// A struct of 16 MiB, for parameters and locals.
pub const HUGE: IlType = IlType::Struct(ClassHandle(2));

#[derive(Clone, Default)]
pub struct Mock {
    pub il: Vec<u8>,
    pub parameters: Vec<IlType>,
    pub result: Option<IlType>,
    pub locals: Vec<IlType>,
    pub clauses: Vec<EhClause>,
}

fn signature(parameters: &[IlType], result: Option<IlType>) -> Signature {
    let parameters = parameters.into();
    Signature { convention: Convention::Managed, has_this: false, has_context_argument: false, parameters, result }
}

fn code(address: u64) -> Result<EntryPoint> {
    Ok(EntryPoint::Direct(Symbol { address, near: true, name: String::new() }))
}

impl Host for Mock {
    fn method_body(&self, method: MethodHandle, _: Option<ContextHandle>) -> Result<MethodBody<'_>> {
        Ok(MethodBody {
            scope: Scope { method, module: 0, context: ContextHandle(0) },
            il: &self.il,
            max_stack: u32::MAX,
            signature: signature(&self.parameters, self.result),
            this_is_byref: false,
            locals: self.locals.iter().map(|&ty| Local { ty, pinned: false }).collect(),
            init_locals: true,
            clauses: self.clauses.clone(),
            generic_context: None,
            keep_context_alive: false,
            class_init: None,
            monitor: None,
        })
    }

    fn entry_point(&self, method: MethodHandle) -> Result<EntryPoint> {
        code(0x1000 + method.0)
    }

    fn helper(&self, helper: Helper) -> Result<EntryPoint> {
        code(0x100 + helper as u64)
    }

    fn resolve_call(&self, _: Scope, token: Token, _: Option<Token>, kind: CallKind) -> Result<CallPlan<'_>> {
        Ok(CallPlan {
            method: MethodHandle(token.into()),
            context: ContextHandle(0),
            signature: signature(&[], Some(PAIR)),
            dispatch: Dispatch::Direct,
            this: ThisTransform::None,
            null_check: false,
            context_argument: None,
            construction: (kind == CallKind::New).then_some(Construction::Value(PAIR)),
            intrinsic: None,
            result_class: None,
            inspects_caller: false,
            denied: None,
        })
    }

    fn resolve_type(&self, _: Scope, _: Token) -> Result<TypeInfo> {
        Ok(TypeInfo { class: ClassHandle(1), ty: PAIR })
    }

    /// The token counts the parameters, up to two.
    fn resolve_signature(&self, _: Scope, count: Token) -> Result<Signature> {
        let parameters = [HUGE; 2];
        let parameters =
            parameters.get(..count as usize).ok_or_else(|| crate::Decline::invalid("no such signature"))?;
        Ok(signature(parameters, None))
    }

    fn struct_layout(&self, class: ClassHandle) -> Result<StructLayout> {
        if IlType::Struct(class) == HUGE {
            return Ok(StructLayout { size: 16 << 20, alignment: 8, ..StructLayout::default() });
        }
        let fields = vec![LayoutField { offset: 0, ty: IlType::Ref }, LayoutField { offset: 8, ty: IlType::I64 }];
        Ok(StructLayout { size: 16, alignment: 8, fields, ..StructLayout::default() })
    }

    fn resolve_new_array(&self, _: Scope, _: Token) -> Result<NewArrayPlan> {
        let class = Lookup::Constant(Symbol { address: 0x2000, near: true, name: String::new() });
        let plan = BumpPlan { buffer: -64, base_bytes: 16, element_bytes: 2 };
        Ok(NewArrayPlan { allocation: Allocation::Bump { entry: code(0x200)?, class, plan }, denied: None })
    }
}
