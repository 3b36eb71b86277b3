//! A method's IL, locals and clauses, and what must happen on entry to it.

use jit::host::{
    ClassInit, ContextHandle, ContextSource, EhClause, EhClauseKind, Lookup, LookupFallback, MethodBody, MethodHandle,
    Monitor, Scope, Symbol,
};

use super::linker::{self, Linker};
use super::{Site, fields, types};
use crate::ee::{
    Clause, Context, Field, HelperId, LookupKind, Method, MethodInfo, Result, TokenKind, class_flag, method_flag,
    method_option,
};

pub fn root<'request>(linker: &Linker<'request>, info: &MethodInfo) -> Result<MethodBody<'request>> {
    let context = Context::METHOD_BEING_COMPILED;
    let needs_init = linker.ee.needs_class_init(Field::default(), Method::default(), context)?;
    let class_init = needs_init.then(|| own_class_init(linker, info.method)).transpose()?;
    body(linker, info, context, class_init)
}

pub fn inlinee<'request>(
    linker: &Linker<'request>,
    info: &MethodInfo,
    context: Context,
) -> Result<MethodBody<'request>> {
    let (ee, method) = (linker.ee, info.method);
    let class_init = || match context.as_class() {
        Some(class) => fields::class_init(linker, class),
        None if context == Context::METHOD_BEING_COMPILED => fields::class_init(linker, ee.method_class(method)?),
        None => fields::class_init(linker, ee.method_class(Method(context.0))?),
    };
    let class_init = ee.needs_class_init(Field::default(), method, context)?.then(class_init).transpose()?;
    body(linker, info, context, class_init)
}

fn body<'request>(
    linker: &Linker<'request>,
    info: &MethodInfo,
    context: Context,
    class_init: Option<ClassInit>,
) -> Result<MethodBody<'request>> {
    let ee = linker.ee;
    let scope = Scope { method: MethodHandle(info.method.0), module: info.module.0, context: ContextHandle(context.0) };
    let has = |option| info.options & option != 0;
    let signature = types::signature(ee, &info.signature)?;
    let locals = ee.arguments(&info.locals).map(|local| types::variable(ee, &info.locals, local?));
    let clauses = (0..info.clause_count).map(|index| clause(linker, scope.into(), &ee.clause(info.method, index)?));
    let generic_context = if has(method_option::CONTEXT_FROM_THIS) {
        Some(ContextSource::This)
    } else {
        has(method_option::CONTEXT_FROM_METHOD | method_option::CONTEXT_FROM_CLASS).then_some(ContextSource::Argument)
    };
    Ok(MethodBody {
        scope,
        il: ee.il(info),
        max_stack: info.max_stack,
        this_is_byref: signature.has_this
            && ee.class_flags(ee.method_class(info.method)?)? & class_flag::VALUE_CLASS != 0,
        signature,
        locals: locals.collect::<Result<_>>()?,
        init_locals: has(method_option::INIT_LOCALS),
        clauses: clauses.collect::<Result<_>>()?,
        generic_context,
        keep_context_alive: generic_context.is_some() && has(method_option::KEEP_CONTEXT_ALIVE),
        class_init,
        monitor: monitor(linker, info.method)?,
    })
}

fn clause(linker: &Linker, site: Site, clause: &Clause) -> Result<EhClause> {
    let kind = if clause.flags & Clause::FILTER != 0 {
        EhClauseKind::Filter { start: clause.class_token_or_filter }
    } else if clause.flags & Clause::FINALLY != 0 {
        EhClauseKind::Finally
    } else if clause.flags & Clause::FAULT != 0 {
        EhClauseKind::Fault
    } else {
        // The runtime resolves a clause's token without the generic context, so it cannot test for `E<T>` itself.
        let class_token = clause.class_token_or_filter;
        match linker.handle(site, &site.resolve(linker.ee, class_token, TokenKind::Cast)?)? {
            Lookup::Constant(_) => EhClauseKind::Catch { class_token },
            class @ Lookup::Runtime(_) => EhClauseKind::GenericCatch { class },
        }
    };
    let range = |start: u32, length| start..start.saturating_add(length);
    Ok(EhClause {
        kind,
        protected: range(clause.try_start, clause.try_extent),
        handler: range(clause.handler_start, clause.handler_extent),
    })
}

/// Where shared code finds its exact class. `None` if the class is the same for all that run the code.
fn own_class_source(linker: &Linker, method: Method) -> Result<Option<u32>> {
    let mut kind = LookupKind::default();
    linker.ee.own_class_location(method, &mut kind)?;
    Ok(kind.at_run_time.then_some(kind.source))
}

fn own_class_init(linker: &Linker, method: Method) -> Result<ClassInit> {
    let argument = || linker::context(ContextSource::Argument, None);
    let call = match own_class_source(linker, method)? {
        None => return fields::class_init(linker, linker.ee.method_class(method)?),
        Some(LookupKind::FROM_CLASS) => linker.helper_call(HelperId::INITCLASS, [argument()]),
        Some(LookupKind::FROM_METHOD) => linker.helper_call(HelperId::INITINSTCLASS, [linker::number(0), argument()]),
        // `this` may be of a derived class, so the helper needs the method to find the right ancestor.
        Some(_) => {
            let this_class = linker::context(ContextSource::This, None);
            linker.helper_call(HelperId::INITINSTCLASS, [this_class, linker.method(method)?])
        }
    };
    Ok(ClassInit { done: None, call: call? })
}

fn monitor(linker: &Linker, method: Method) -> Result<Option<Monitor>> {
    let flags = linker.ee.method_flags(method)?;
    if flags & method_flag::SYNCHRONIZED == 0 {
        return Ok(None);
    }
    if flags & method_flag::STATIC == 0 {
        return Ok(Some(Monitor::This));
    }
    let class = match own_class_source(linker, method)? {
        None => linker.class(linker.ee.method_class(method)?)?,
        Some(LookupKind::FROM_CLASS) => linker::context(ContextSource::Argument, None),
        Some(_) => {
            let entry = linker.helper(HelperId::GETCLASSFROMMETHODPARAM)?;
            let unused = Symbol { address: 0, near: false, name: String::new() };
            let class_of_method = LookupFallback { entry, signature: unused, size_offset: None };
            linker::context(ContextSource::Argument, Some(class_of_method))
        }
    };
    Ok(Some(Monitor::Type(class)))
}
