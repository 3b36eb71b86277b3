//! Which arguments the parameters of a generic type or method accept. The loader leaves that to us.

use loader::{Assembly, Class};
use metadata::{GenericParamFlags as Flags, MethodDefId, Result, Type, TypeDefId, TypeDefOrRef};

/// Those of a type, and then those of its method. A slice of arguments has `None` for each that is still to be chosen.
pub struct Parameters {
    pub assembly: Assembly,
    pub class_count: usize,
    pub list: Vec<Parameter>,
}

pub struct Parameter {
    flags: Flags,
    pub constraints: Vec<Type>,
}

impl Parameters {
    pub fn new(assembly: Assembly, class: TypeDefId, method: Option<MethodDefId>) -> Result<Self> {
        let module = assembly.metadata();
        let mut params = module.generic_params(class)?;
        let class_count = params.len();
        if let Some(method) = method {
            params.extend(module.generic_params(method)?);
        }
        let tree = |constraint| match constraint? {
            TypeDefOrRef::TypeSpec(spec) => Ok(module.type_spec(spec)?.unmodified().clone()),
            definition => Ok(Type::Named { definition, is_value_type: false, arguments: Vec::new() }),
        };
        let list = params.iter().map(|param| {
            Ok(Parameter {
                flags: param.flags,
                constraints: module.constraints(param.id).map(tree).collect::<Result<_>>()?,
            })
        });
        Ok(Self { assembly, class_count, list: list.collect::<Result<_>>()? })
    }

    /// The positions of the parameters that appear in a constraint.
    pub fn mentioned(&self, ty: &Type) -> Vec<usize> {
        match ty.unmodified() {
            &Type::TypeParameter(number) => vec![number as usize],
            &Type::MethodParameter(number) => vec![self.class_count + number as usize],
            Type::Named { arguments, .. } => arguments.iter().flat_map(|argument| self.mentioned(argument)).collect(),
            Type::Vector(element) | Type::Array(element, _) => self.mentioned(element),
            _ => Vec::new(),
        }
    }

    /// `None` if it needs an argument that is not chosen yet, or if it does not load.
    pub fn substitute(&self, ty: &Type, chosen: &[Option<Class>]) -> Option<Class> {
        match ty.unmodified() {
            Type::TypeParameter(_) | Type::MethodParameter(_) => *chosen.get(self.mentioned(ty)[0])?,
            Type::Named { definition, arguments, .. } => {
                let arguments = arguments.iter().map(|ty| self.substitute(ty, chosen)).collect::<Option<Vec<_>>>()?;
                let class = self.assembly.named_class(*definition).ok()?;
                if arguments.is_empty() { Some(class) } else { class.instantiate(&arguments).ok() }
            }
            Type::Vector(element) => self.substitute(element, chosen)?.array(0).ok(),
            Type::Array(element, shape) => self.substitute(element, chosen)?.array(shape.rank).ok(),
            Type::Primitive(primitive) => self.assembly.loader().core_class("System", primitive.name()).ok(),
            _ => None,
        }
    }

    /// Checks the argument at `newest`, and each constraint that its choice has made complete.
    pub fn accept(&self, chosen: &[Option<Class>], newest: usize) -> bool {
        let holds = |position: usize, argument: Class, constraint: &Type| {
            let mentioned = self.mentioned(constraint);
            let is_complete = mentioned.iter().all(|&other| chosen.get(other).is_none_or(Option::is_some));
            let is_due = is_complete && (position == newest || mentioned.contains(&newest));
            !is_due || self.substitute(constraint, chosen).is_some_and(|bound| argument.can_cast_to(bound) == Ok(true))
        };
        chosen[newest].is_some_and(|argument| has_kind(argument, self.list[newest].flags))
            && self.list.iter().zip(chosen).enumerate().all(|(position, (parameter, argument))| {
                argument.is_none_or(|argument| parameter.constraints.iter().all(|ty| holds(position, argument, ty)))
            })
    }
}

fn has_kind(argument: Class, flags: Flags) -> bool {
    if argument.is_value_type() {
        return !flags.contains(Flags::REFERENCE_TYPE)
            && (!argument.is_byref_like() || flags.contains(Flags::ALLOW_BYREF_LIKE));
    }
    let can_be_made = || !argument.is_abstract() && matches!(argument.default_constructor(), Ok(Some(_)));
    !flags.contains(Flags::VALUE_TYPE) && (!flags.contains(Flags::DEFAULT_CONSTRUCTOR) || can_be_made())
}
