//! The callbacks for inlining, devirtualisation and profiles.

use std::ffi::{CString, c_char};
use std::ptr;

use super::{
    BAD_CLASS, BAD_FIELD, BAD_METHOD, Class, Context, Ee, Field, Method, NO_ANSWER, ResolvedToken, Result, callbacks,
};

/// `CorInfoInline`.
const INLINE_PASS: i32 = 0;
const INLINE_FAIL: i32 = -1;

/// `CORINFO_DEVIRTUALIZATION_INFO`.
#[repr(C)]
#[derive(Default)]
struct Devirtualization {
    virtual_method: Method,
    object_class: Class,
    context: Context,
    /// Only precompiled code needs it.
    virtual_token: u64,
    method: Method,
    exact_context: Context,
    detail: u32,
    tokens: [ResolvedToken; 2],
    is_instantiating_stub: bool,
    is_array_interface: bool,
}

/// `PgoInstrumentationSchema`.
#[repr(C)]
struct SchemaItem {
    data_offset: usize,
    kind: u32,
    il_offset: u32,
    count: u32,
    other: u32,
}

/// `PgoInstrumentationKind`.
mod kind {
    pub const BLOCK_32: u32 = 0x41;
    pub const BLOCK_64: u32 = 0x42;
    pub const CLASS_HISTOGRAM: u32 = 0xc3;
    pub const METHOD_HISTOGRAM: u32 = 0xc4;
    pub const EDGE_32: u32 = 0x181;
    pub const EDGE_64: u32 = 0x182;
}

/// One item of a method's profile. Offsets are into its IL, but have their top bit set for a block that RyuJIT added.
pub enum Sample {
    Block {
        offset: u32,
        count: u64,
    },
    Edge {
        from: u32,
        to: u32,
        count: u64,
    },
    /// A random choice of the objects seen. `None` stands for one that can be unloaded.
    Classes {
        offset: u32,
        seen: Vec<Option<Class>>,
    },
    /// Likewise, of the targets of delegates.
    Methods {
        offset: u32,
        seen: Vec<Option<Method>>,
    },
}

impl Ee<'_> {
    callbacks! {
        0x08 fn can_inline(caller: Method, callee: Method) -> i32, BAD_METHOD;
        0x09 fn begin_inlining(caller: Method, callee: Method) -> (), NO_ANSWER;
        0x0a fn report_inlining_decision(caller: Method, callee: Method, result: i32, reason: *const c_char) -> (), NO_ANSWER;
        0x10 fn resolve_virtual_method(request: &mut Devirtualization) -> bool, BAD_METHOD;
        /// Null unless the method is the entry for a boxed `this`.
        0x11 pub fn unboxed_entry(method: Method, needs_class_argument: &mut bool) -> Method, BAD_METHOD;
        0x13 pub fn default_comparer_class(of: Class) -> Class, BAD_CLASS;
        0x14 pub fn default_equality_comparer_class(of: Class) -> Class, BAD_CLASS;
        0x66 fn get_length(object: u64) -> i32, NO_ANSWER;
        0x93 fn static_field_current_class(field: Field, is_speculative: &mut bool) -> Class, BAD_FIELD;
        0xa9 fn get_profile(
            method: Method, schema: &mut *const SchemaItem, count: &mut u32, data: &mut *const u8, source: &mut u32,
            is_dynamic_enabled: &mut bool
        ) -> i32, NO_ANSWER;
    }

    pub fn allows_inlining(self, caller: Method, callee: Method) -> Result<bool> {
        Ok(self.can_inline(caller, callee)? == INLINE_PASS)
    }

    /// The runtime needs to know where a method was inlined, in case a profiler replaces it.
    pub fn report_inlining(self, caller: Method, callee: Method, refusal: Option<&str>) -> Result<()> {
        let reason = CString::new(refusal.unwrap_or_default()).unwrap_or_default();
        self.begin_inlining(caller, callee)?;
        self.report_inlining_decision(caller, callee, refusal.map_or(INLINE_PASS, |_| INLINE_FAIL), reason.as_ptr())
    }

    /// What a call of `virtual_method` reaches on an object of exactly this class, and the class that declares that.
    pub fn find_override(
        self,
        virtual_method: Method,
        context: Context,
        object_class: Class,
    ) -> Result<Option<(Method, Class)>> {
        let mut request = Devirtualization { virtual_method, object_class, context, ..Devirtualization::default() };
        let is_plain =
            self.resolve_virtual_method(&mut request)? && !request.is_instantiating_stub && !request.is_array_interface;
        Ok(request.exact_context.as_class().filter(|_| is_plain).map(|owner| (request.method, owner)))
    }

    /// The class of the object in a static that can no longer change.
    pub fn final_class_of_static(self, field: Field) -> Result<Option<Class>> {
        let mut is_speculative = true;
        Ok(self.static_field_current_class(field, &mut is_speculative)?.non_null().filter(|_| !is_speculative))
    }

    /// `object` is a frozen address, or the runtime's handle for this request. `None` unless it is an array or a string.
    pub fn length(self, object: u64) -> Result<Option<u32>> {
        Ok(self.get_length(object)?.try_into().ok())
    }

    /// For a reference in a static that can no longer change.
    pub fn length_of_static(self, field: Field) -> Result<Option<u32>> {
        let mut object = 0;
        let is_known = self.get_static_content(field, &mut object, 8, 0, false)? && object != 0;
        if is_known { self.length(object) } else { Ok(None) }
    }

    /// What instrumented code has recorded in this process. Other threads may still be adding to it.
    pub fn profile(self, method: Method) -> Result<Vec<Sample>> {
        const DYNAMIC: u32 = 2;
        const LAST_UNKNOWN_HANDLE: u64 = 33;
        let (mut schema, mut count, mut data, mut source) = (ptr::null(), 0, ptr::null(), 0);
        let status = self.get_profile(method, &mut schema, &mut count, &mut data, &mut source, &mut false)?;
        if status < 0 || source != DYNAMIC || schema.is_null() || data.is_null() {
            return Ok(Vec::new());
        }
        // SAFETY: the runtime keeps this many items for the whole request.
        let schema = unsafe { std::slice::from_raw_parts(schema, count as usize) };
        let sample = |item: &SchemaItem| {
            // SAFETY: the item's kind gives the size and alignment of its elements, and its count their number.
            let narrow = || u64::from(unsafe { data.add(item.data_offset).cast::<u32>().read_volatile() });
            // SAFETY: as above.
            let wide =
                |index: u32| unsafe { data.add(item.data_offset).cast::<u64>().add(index as usize).read_volatile() };
            let handles = || (0..item.count).map(wide).filter(|&handle| handle != 0);
            let seen = || handles().map(|handle| (handle > LAST_UNKNOWN_HANDLE).then_some(handle));
            let offset = item.il_offset;
            Some(match item.kind {
                kind::BLOCK_32 => Sample::Block { offset, count: narrow() },
                kind::BLOCK_64 => Sample::Block { offset, count: wide(0) },
                kind::EDGE_32 => Sample::Edge { from: offset, to: item.other, count: narrow() },
                kind::EDGE_64 => Sample::Edge { from: offset, to: item.other, count: wide(0) },
                kind::CLASS_HISTOGRAM => {
                    Sample::Classes { offset, seen: seen().map(|handle| handle.map(Class)).collect() }
                }
                kind::METHOD_HISTOGRAM => {
                    Sample::Methods { offset, seen: seen().map(|handle| handle.map(Method)).collect() }
                }
                _ => return None,
            })
        };
        Ok(schema.iter().filter_map(sample).collect())
    }
}
