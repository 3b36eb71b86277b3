//! A method's IL, locals and clauses, and what must happen on entry to it.

use jit::host::{
    ClassInit, ContextHandle, EhClause, EhClauseKind, IlType, InlineCandidate, Local, Lookup, MethodBody, Monitor,
    Scope, Variable,
};
use metadata::{Clause, ClauseKind, MethodFlags, MethodImplFlags, Type, TypeFlags};

use super::fields;
use super::symbols::Reader;
use crate::dictionary::{ClassAspect, ClassSource};
use crate::{Class, Error, Implementation, Method, Result};

pub(super) fn body(reader: Reader) -> Result<MethodBody<'static>> {
    let method = reader.method;
    let mut body = MethodBody {
        scope: Scope { method: method.body()?.jit_handle(), module: 0, context: ContextHandle(method.handle() as u64) },
        il: &[],
        max_stack: u32::MAX,
        signature: method.signature()?,
        this_is_byref: method.this_is_byref(),
        locals: Vec::new(),
        init_locals: true,
        clauses: Vec::new(),
        generic_context: reader.context_source()?,
        keep_context_alive: false,
        class_init: None,
        monitor: None,
    };
    if let Some(stub) = reader.stub {
        // IL can read the hidden argument only as an ordinary one, which goes in the same place.
        if std::mem::take(&mut body.signature.has_context_argument) {
            body.signature.parameters.insert(0, IlType::I64);
        }
        let locals = stub.locals.iter().map(|&ty| Local { ty, pinned: false }).collect();
        return Ok(MethodBody { il: &stub.il, locals, ..body });
    }
    let declared = method.declared_body()?.ok_or_else(|| Error::bad_image(format!("'{method}' has no IL.")))?;
    let local = |ty: &Type| Ok(Local { ty: reader.site.il_type(ty)?, pinned: ty.is_pinned() });
    Ok(MethodBody {
        il: declared.il,
        max_stack: declared.max_stack.into(),
        locals: local_types(method, &declared)?.iter().map(local).collect::<Result<_>>()?,
        init_locals: declared.init_locals,
        clauses: declared.clauses.iter().map(|declared| clause(reader, declared)).collect::<Result<_>>()?,
        class_init: class_init(reader)?,
        monitor: monitor(reader)?,
        ..body
    })
}

fn local_types(method: Method, body: &metadata::Body) -> Result<Vec<Type>> {
    Ok(body.locals.map(|locals| method.assembly().metadata().local_types(locals)).transpose()?.unwrap_or_default())
}

fn clause(reader: Reader, clause: &Clause) -> Result<EhClause> {
    let kind = match clause.kind {
        ClauseKind::Filter { start } => EhClauseKind::Filter { start },
        ClauseKind::Finally => EhClauseKind::Finally,
        ClauseKind::Fault => EhClauseKind::Fault,
        ClauseKind::Catch(ty) => {
            let class = reader.site.class_of(ty)?;
            match reader.class_lookup(class, ClassSource::Token(ty.token()), ClassAspect::Handle)? {
                // The number means the same wherever the clause is inlined.
                Lookup::Constant(_) => EhClauseKind::Catch { class_token: class.0.number },
                class @ Lookup::Runtime(_) => EhClauseKind::GenericCatch { class },
            }
        }
    };
    Ok(EhClause { kind, protected: clause.protected.clone(), handler: clause.handler.clone() })
}

/// Whether a call of the method runs its class's static constructor first (II.10.5.3.1).
pub(super) fn triggers_initialization(method: Method) -> bool {
    method.declaration().is_some_and(|declaration| {
        let (class, owner) = (method.class(), declaration.owner.0);
        owner.static_constructor.is_some_and(|constructor| constructor != declaration.id)
            && !owner.attributes.contains(TypeFlags::BEFORE_FIELD_INIT)
            && (declaration.is_static() || declaration.name == ".ctor" || class.is_value_type() || class.is_interface())
    })
}

fn class_init(reader: Reader) -> Result<Option<ClassInit>> {
    if !triggers_initialization(reader.method) {
        return Ok(None);
    }
    fields::class_init(reader, reader.method.class(), ClassSource::Own)
}

fn monitor(reader: Reader) -> Result<Option<Monitor>> {
    let method = reader.method;
    if method.declaration().is_none_or(|declaration| !declaration.impl_flags.contains(MethodImplFlags::SYNCHRONIZED)) {
        return Ok(None);
    }
    if method.this_is_byref() {
        return Err(Error::type_load(method.class(), "a method of a value type cannot be synchronized"));
    }
    let class = || reader.class_lookup(method.class(), ClassSource::Own, ClassAspect::Handle);
    Ok(Some(if method.is_static() { Monitor::Type(class()?) } else { Monitor::This }))
}

/// `root` is the method being compiled.
pub(super) fn candidate(root: Method, callee: Method) -> Result<Option<InlineCandidate<'static>>> {
    const FORBIDDEN: MethodImplFlags =
        MethodImplFlags::NO_INLINING.union(MethodImplFlags::NO_OPTIMIZATION).union(MethodImplFlags::SYNCHRONIZED);
    // A stub is hidden from stack traces, and would hide what was inlined in it.
    let allows = root.implementation() == Implementation::Il && callee.implementation() == Implementation::Il;
    let Some(declaration) = callee.declaration().filter(|_| allows) else { return Ok(None) };
    if declaration.impl_flags.intersects(FORBIDDEN) || declaration.flags.contains(MethodFlags::REQUIRE_SECURITY_OBJECT)
    {
        return Ok(None);
    }
    let Some(body) = callee.declared_body()? else { return Ok(None) };
    // The assembly of the frame decides what its handlers see of a thrown object that is no exception.
    let catches = body.clauses.iter().any(|clause| !matches!(clause.kind, ClauseKind::Finally | ClauseKind::Fault));
    if catches && callee.assembly().wraps_thrown_objects() != root.assembly().wraps_thrown_objects() {
        return Ok(None);
    }
    let is_aggressive = declaration.impl_flags.contains(MethodImplFlags::AGGRESSIVE_INLINING);
    Ok(Some(InlineCandidate { il: body.il, is_aggressive }))
}

pub(super) fn declared_class(reader: Reader, variable: Variable) -> Result<Option<Class>> {
    let method = reader.method;
    let Some(declaration) = method.declaration().filter(|_| reader.stub.is_none()) else { return Ok(None) };
    let (types, index) = match variable {
        // The `this` of that class's methods is an array.
        Variable::Argument(0) if !declaration.is_static() => {
            return Ok((!declaration.owner.is_system("SZArrayHelper")).then_some(method.class()));
        }
        Variable::Argument(number) => {
            (declaration.signature()?.parameters, number - u16::from(!declaration.is_static()))
        }
        Variable::Local(number) => match method.declared_body()? {
            Some(body) => (local_types(method, &body)?, number),
            None => return Ok(None),
        },
    };
    types.get(usize::from(index)).map(|ty| reader.site.resolve(ty)).transpose()
}
