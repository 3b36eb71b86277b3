//! Questions about types. Each pointer that takes an answer leads into the caller's frame.

use loader::{Class, Method};

use crate::faults::OrRaise;
use crate::memory;
use crate::object::Object;

fn handle(class: Option<Class>) -> usize {
    class.map_or(0, Class::handle)
}

pub(crate) extern "C" fn type_object(class: Class) -> usize {
    class.type_object().or_raise()
}

/// By the numbers of `TypeNameForm`.
pub(crate) extern "C" fn type_name(class: Class, form: u32) -> Object {
    let name = match form {
        0 => Some(class.name()),
        1 => class.namespace(),
        2 => class.full_name(),
        _ => Some(class.to_string()),
    };
    name.map_or(Object::NULL, |name| memory::new_string(&name))
}

pub(crate) extern "C" fn can_cast(from: Class, to: Class) -> u32 {
    from.can_cast_to(to).or_raise().into()
}

pub(crate) extern "C" fn array_of(element: Class, rank: u32) -> Class {
    element.array(rank).or_raise()
}

pub(crate) extern "C" fn definition(class: Class) -> usize {
    handle(class.generic_definition().or_raise())
}

pub(crate) extern "C" fn type_argument(class: Class, index: u32) -> usize {
    handle(class.type_arguments().or_raise().get(index as usize).copied())
}

pub(crate) unsafe extern "C" fn instantiate(definition: Class, arguments: *const Class, count: u32) -> Class {
    // SAFETY: the core library passes that many.
    definition.instantiate(unsafe { std::slice::from_raw_parts(arguments, count as usize) }).or_raise()
}

pub(crate) extern "C" fn default_constructor(class: Class) -> usize {
    class.default_constructor().or_raise().map_or(0, Method::function_pointer)
}

pub(crate) extern "C" fn static_constructor(class: Class) -> usize {
    class.static_constructor().or_raise().map_or(0, Method::function_pointer)
}

pub(crate) extern "C" fn enum_member(class: Class, index: u32, value: &mut i64) -> Object {
    let Some(&(name, number)) = class.enum_members().or_raise().get(index as usize) else { return Object::NULL };
    *value = number;
    memory::new_string(name)
}

pub(crate) extern "C" fn is_flags_enum(class: Class) -> u32 {
    class.is_flags().into()
}

pub(crate) extern "C" fn field(class: Class, index: u32, offset: &mut u32) -> usize {
    let Some(&(start, field)) = class.instance_fields().or_raise().get(index as usize) else { return 0 };
    *offset = start;
    field.handle()
}

pub(crate) extern "C" fn multicast_thunk(class: Class) -> usize {
    class.multicast_thunk().or_raise()
}
