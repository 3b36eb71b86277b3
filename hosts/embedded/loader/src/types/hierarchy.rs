//! A type's exact parent and interfaces. They need only be handles, which is why `class A : B<A>` loads.

use metadata::Primitive;

use super::{Class, Kind};
use crate::definition::Definition;
use crate::site::Site;
use crate::{Error, Result};

const MAX_INTERFACES: usize = 4096;

impl Class {
    pub(crate) fn base(self) -> Result<Option<Class>> {
        let loader = self.loader();
        let compute = || match self.kind() {
            Kind::Named(definition, _) => {
                let extends = definition.module().get(definition.0.id)?.extends;
                extends.filter(|_| !self.is_interface()).map(|parent| Site::of_class(self).class_of(parent)).transpose()
            }
            Kind::Vector(_) | Kind::Array(..) => loader.system_type("Array")?.typical().map(Some),
            Kind::AnyInteger(integer) => integer.base(),
            Kind::AnyReference | Kind::Parameter(..) | Kind::MethodParameter(_) => {
                loader.primitive(Primitive::Object).map(Some)
            }
            Kind::Pointer(_) | Kind::ByRef(_) | Kind::FunctionPointer(..) => Ok(None),
        };
        self.0.parent.get(self, compute).copied()
    }

    /// It comes first itself.
    pub(crate) fn lineage(self) -> impl Iterator<Item = Result<Class>> {
        std::iter::successors(Some(Ok(self)), |class| class.as_ref().ok()?.base().transpose())
    }

    /// It or the ancestor that instantiates this definition.
    pub(crate) fn ancestor(self, definition: Definition) -> Result<Option<Class>> {
        let is_wanted = |class: &Class| class.definition() == Some(definition);
        self.lineage().find(|class| class.as_ref().ok().is_none_or(is_wanted)).transpose()
    }

    /// All that it implements, those of its parent first.
    pub(crate) fn interfaces(self) -> Result<&'static [Class]> {
        let compute = || {
            let mut all = self.base()?.map_or(Ok(&[][..]), Class::interfaces)?.to_vec();
            match self.kind() {
                Kind::Named(definition, arguments) => {
                    for interface in definition.declared_interfaces()? {
                        add(&mut all, interface.substitute(arguments)?, self)?;
                    }
                }
                Kind::Vector(element) if element.can_be_argument() => {
                    for name in ["IList`1", "IReadOnlyList`1"] {
                        let list = self.loader().core().definition_named("System.Collections.Generic", name)?;
                        add_with_bases(&mut all, list.instantiate(&[element])?, self)?;
                    }
                }
                _ => {}
            }
            Ok(all.into())
        };
        self.0.interfaces.get(self, compute).map(|all| &**all)
    }
}

impl Definition {
    /// Those that it lists and those that they extend, in terms of its own parameters.
    pub fn declared_interfaces(self) -> Result<&'static [Class]> {
        let compute = || {
            let (typical, mut all) = (self.typical()?, Vec::new());
            for listed in self.module().interfaces(self.0.id) {
                let interface = Site::of_class(typical).class_of(listed?)?;
                if !interface.is_interface() {
                    return Err(Error::type_load(self, format_args!("it implements '{interface}', which is a class")));
                }
                add_with_bases(&mut all, interface, typical)?;
            }
            Ok(all.into())
        };
        self.0.interfaces.get(self, compute).map(|all| &**all)
    }
}

fn add_with_bases(all: &mut Vec<Class>, interface: Class, owner: Class) -> Result<()> {
    add(all, interface, owner)?;
    interface.interfaces()?.iter().try_for_each(|&base| add(all, base, owner))
}

fn add(all: &mut Vec<Class>, interface: Class, owner: Class) -> Result<()> {
    if !all.contains(&interface) {
        all.push(interface);
    }
    if all.len() > MAX_INTERFACES {
        return Err(Error::type_load(owner, format_args!("it has more than {MAX_INTERFACES} interfaces")));
    }
    Ok(())
}
