//! The instructions that name a type: allocation, casts, boxes and `ldtoken`.

use jit::host::{
    Allocation, BoxKind, BoxPlan, CastPlan, CastTest, ClassHandle, EntryPoint, FieldHandle, HelperCall, IlType,
    NewArrayPlan, Symbol, Token, TokenPlan, TokenTarget, UnboxKind, UnboxPlan,
};

use super::linker::Linker;
use super::{Site, types};
use crate::ee::{Class, HelperDescription, HelperId, ResolvedToken, Result, TokenKind, class_flag};
use crate::names;

fn denial(linker: &Linker, site: Site, token: &ResolvedToken) -> Result<Option<HelperCall>> {
    let mut call = HelperDescription::default();
    let is_denied = linker.ee.class_access_denied(token, site.caller, &mut call)?;
    linker.denial(is_denied, &call)
}

pub fn allocator(linker: &Linker, class: Class) -> Result<EntryPoint> {
    linker.helper(linker.ee.new_helper(class, &mut false)?)
}

pub fn new_array(linker: &Linker, site: Site, token: Token) -> Result<NewArrayPlan> {
    // For this kind of token the runtime gives the array's type, not the element's.
    let array = site.resolve(linker.ee, token, TokenKind::NewArray)?;
    let entry = linker.helper(linker.ee.new_array_helper(array.class)?)?;
    Ok(NewArrayPlan {
        allocation: Allocation::Helper { entry, class: linker.handle(site, &array)? },
        denied: denial(linker, site, &array)?,
    })
}

pub fn cast(linker: &Linker, site: Site, token: Token, throws: bool) -> Result<CastPlan> {
    let ee = linker.ee;
    let token = site.resolve(ee, token, TokenKind::Cast)?;
    let helper = ee.cast_helper(&token, throws)?;
    let flags = ee.class_flags(token.class)?;
    let is_plain_class = matches!(helper, HelperId::ISINSTANCEOFCLASS | HelperId::CHKCASTCLASS);
    let is_nullable = flags & class_flag::VALUE_CLASS != 0 && !is_plain_class;
    let test = if is_nullable || flags & (class_flag::INTERFACE | class_flag::ABSTRACT) != 0 {
        CastTest::HelperOnly
    } else if ee.is_exact_class(token.class)? {
        CastTest::Exact
    } else {
        CastTest::Likely
    };
    Ok(CastPlan {
        class: ClassHandle(token.class.0),
        handle: linker.handle(site, &token)?,
        helper: linker.helper(helper)?,
        test,
        denied: denial(linker, site, &token)?,
    })
}

pub fn boxing(linker: &Linker, site: Site, token: &ResolvedToken) -> Result<BoxPlan> {
    let ee = linker.ee;
    let source = types::info(ee, token.class)?;
    let kind = if source.ty == IlType::Ref {
        BoxKind::Reference
    } else if ee.class_flags(token.class)? & class_flag::BYREF_LIKE != 0 {
        BoxKind::Forbidden
    } else if ee.box_helper(token.class)? == HelperId::BOX_NULLABLE {
        BoxKind::Nullable {
            helper: linker.helper(HelperId::BOX_NULLABLE)?,
            handle: linker.handle(site, token)?,
            underlying: ClassHandle(ee.boxed_class(token.class)?.0),
        }
    } else {
        BoxKind::Value(Allocation::Helper {
            entry: allocator(linker, token.class)?,
            class: linker.handle(site, token)?,
        })
    };
    Ok(BoxPlan { source, kind, denied: denial(linker, site, token)? })
}

pub fn unboxing(linker: &Linker, site: Site, token: Token) -> Result<UnboxPlan> {
    let token = site.resolve(linker.ee, token, TokenKind::Class)?;
    let target = types::info(linker.ee, token.class)?;
    let kind = if target.ty == IlType::Ref {
        UnboxKind::Reference
    } else {
        let id = linker.ee.unbox_helper(token.class)?;
        let (helper, handle) = (linker.helper(id)?, linker.handle(site, &token)?);
        match id {
            HelperId::UNBOX_NULLABLE => UnboxKind::Nullable { helper, handle },
            _ => UnboxKind::Value { helper, handle },
        }
    };
    Ok(UnboxPlan { target, kind, denied: denial(linker, site, &token)? })
}

pub fn token(linker: &Linker, site: Site, token: Token) -> Result<TokenPlan> {
    let token = site.resolve(linker.ee, token, TokenKind::Ldtoken)?;
    let (target, helper) = match (token.method.0, token.field.0) {
        (0, 0) => (TokenTarget::Type(ClassHandle(token.class.0)), HelperId::TYPEHANDLE_TO_RUNTIMETYPE),
        (0, field) => (TokenTarget::Field(FieldHandle(field)), HelperId::FIELDDESC_TO_STUBRUNTIMEFIELD),
        _ => (TokenTarget::Method, HelperId::METHODDESC_TO_STUBRUNTIMEMETHOD),
    };
    Ok(TokenPlan {
        target,
        handle: linker.handle(site, &token)?,
        result: ClassHandle(linker.ee.token_handle_class(&token)?.0),
        helper: linker.helper(helper)?,
        // .NET lets any code take the handle of anything.
        denied: None,
    })
}

pub fn type_object(linker: &Linker, class: Class) -> Result<Option<Symbol>> {
    match linker.ee.type_object(class)? {
        0 => Ok(None),
        address => linker.far_symbol(address, |ee| Ok(format!("typeof({})", names::class(ee, class)?))).map(Some),
    }
}
