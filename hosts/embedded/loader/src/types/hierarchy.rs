//! A type's exact parent and interfaces. They need only be handles, which is why `class A : B<A>` loads.

use metadata::Primitive;
use rustc_hash::FxHashSet;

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

    pub(crate) fn inherited_interfaces(self) -> Result<&'static [Class]> {
        self.base()?.map_or(Ok(&[]), Class::interfaces)
    }

    /// All that it implements, those of its parent first.
    pub(crate) fn interfaces(self) -> Result<&'static [Class]> {
        let compute = || {
            let mut all = InterfaceList::new(self, self.inherited_interfaces()?);
            match self.kind() {
                Kind::Named(definition, arguments) => {
                    for interface in definition.declared_interfaces()? {
                        all.add(interface.substitute(arguments)?)?;
                    }
                }
                Kind::Vector(element) if element.can_be_argument() => {
                    for name in ["IList`1", "IReadOnlyList`1"] {
                        let list = self.loader().core().definition_named("System.Collections.Generic", name)?;
                        all.add_with_bases(list.instantiate(&[element])?)?;
                    }
                }
                _ => {}
            }
            Ok(all.in_order.into())
        };
        self.0.interfaces.get(self, compute).map(|all| &**all)
    }
}

impl Definition {
    /// Those that it lists and those that they extend, in terms of its own parameters.
    pub fn declared_interfaces(self) -> Result<&'static [Class]> {
        let compute = || {
            let typical = self.typical()?;
            let mut all = InterfaceList::new(typical, &[]);
            for listed in self.module().interfaces(self.0.id) {
                let interface = Site::of_class(typical).class_of(listed?)?;
                if !interface.is_interface() {
                    return Err(Error::type_load(self, format_args!("it implements '{interface}', which is a class")));
                }
                all.add_with_bases(interface)?;
            }
            Ok(all.in_order.into())
        };
        self.0.interfaces.get(self, compute).map(|all| &**all)
    }
}

/// Holds each once.
struct InterfaceList {
    owner: Class,
    in_order: Vec<Class>,
    seen: FxHashSet<Class>,
}

impl InterfaceList {
    fn new(owner: Class, inherited: &[Class]) -> Self {
        Self { owner, in_order: inherited.to_vec(), seen: inherited.iter().copied().collect() }
    }

    fn add_with_bases(&mut self, interface: Class) -> Result<()> {
        self.add(interface)?;
        interface.interfaces()?.iter().try_for_each(|&base| self.add(base))
    }

    fn add(&mut self, interface: Class) -> Result<()> {
        if self.seen.insert(interface) {
            self.in_order.push(interface);
        }
        if self.in_order.len() > MAX_INTERFACES {
            return Err(Error::type_load(self.owner, format_args!("it has more than {MAX_INTERFACES} interfaces")));
        }
        Ok(())
    }
}
