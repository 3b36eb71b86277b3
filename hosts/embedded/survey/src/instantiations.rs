//! Chooses type arguments for generic code: reference types once and value types once, where the constraints allow.

use std::sync::{Arc, Mutex, PoisonError};

use loader::{Assembly, Class, Loader, Method, Result};
use metadata::{MethodDefId, Type, TypeDefId};
use rustc_hash::FxHashMap;

use crate::constraints::Parameters;
use crate::subtypes::Subtypes;

/// Bound the search for one instantiation.
const MOST_STEPS: u32 = 20_000;
const MOST_PARAMETERS: usize = 64;

const COMMON: [&str; 14] = [
    "Object",
    "String",
    "Int32",
    "Double",
    "UInt32",
    "Byte",
    "Char",
    "Int64",
    "UInt64",
    "Single",
    "DayOfWeek",
    "Action",
    "Exception",
    "Version",
];

/// The types to try.
pub struct Candidates {
    /// Those that are tried first. The built-in core library lacks some.
    common: Vec<Class>,
    /// The arguments for a generic candidate, when its constraint suggests none that fit.
    fillers: Vec<Class>,
    subtypes: Mutex<FxHashMap<Assembly, Arc<Subtypes>>>,
}

impl Candidates {
    pub fn new(loader: &'static Loader) -> Self {
        let system = |name| loader.core_class("System", name);
        let list =
            |element| loader.core_class("System.Collections.Generic", "List`1")?.instantiate(&[system(element)?]);
        let composed = [
            system("Int32").and_then(|int| int.array(0)),
            list("Int32"),
            list("Object"),
            loader.core_class("System.Runtime.CompilerServices", "TaskAwaiter"),
        ];
        Self {
            common: COMMON.map(system).into_iter().chain(composed).flatten().collect(),
            fillers: ["Int32", "Object"].into_iter().flat_map(system).collect(),
            subtypes: Mutex::default(),
        }
    }

    /// The constraints themselves, and the types that derive from them in the assemblies concerned.
    fn related(&self, parameters: &Parameters, position: usize, chosen: &[Option<Class>]) -> Vec<Class> {
        let mut related = Vec::new();
        for constraint in &parameters.list[position].constraints {
            related.extend(parameters.substitute(constraint, chosen));
            let Type::Named { definition, arguments, .. } = constraint else { continue };
            let own = parameters.assembly;
            let (Ok(supertype), Ok(Some(name))) = (own.named_class(*definition), own.metadata().type_name(*definition))
            else {
                continue;
            };
            if name == metadata::TypeName::new("System", "ValueType") {
                continue;
            }
            let known: Vec<Class> = arguments.iter().filter_map(|ty| parameters.substitute(ty, chosen)).collect();
            for assembly in [own].into_iter().chain(Some(supertype.assembly()).filter(|&other| other != own)) {
                for subtype in self.subtypes_in(assembly).of(name) {
                    related.extend(self.instances(assembly, subtype, &known).unwrap_or_default());
                }
            }
        }
        related
    }

    fn subtypes_in(&self, assembly: Assembly) -> Arc<Subtypes> {
        let mut subtypes = self.subtypes.lock().unwrap_or_else(PoisonError::into_inner);
        subtypes.entry(assembly).or_insert_with(|| Subtypes::new(assembly.metadata()).into()).clone()
    }

    /// The type itself, or if it is generic a few valid instances. `known` are the arguments of its supertype.
    fn instances(&self, assembly: Assembly, id: TypeDefId, known: &[Class]) -> Result<Vec<Class>> {
        let (class, parameters) = (assembly.named_class(id.into())?, Parameters::new(assembly, id, None)?);
        let arity = parameters.list.len();
        if arity == 0 {
            return Ok(vec![class]);
        }
        let repeated = known.iter().chain(&self.fillers).map(|&argument| vec![argument; arity]);
        let guesses = (known.len() == arity).then(|| known.to_vec()).into_iter().chain(repeated);
        let is_valid = |guess: &Vec<Class>| {
            let chosen: Vec<_> = guess.iter().copied().map(Some).collect();
            arity <= MOST_PARAMETERS && (0..arity).all(|position| parameters.accept(&chosen, position))
        };
        Ok(guesses.filter(is_valid).flat_map(|guess| class.instantiate(&guess)).collect())
    }
}

/// The bodies to compile: one if nothing is generic, and else up to two.
pub fn of(assembly: Assembly, method: MethodDefId, candidates: &Candidates) -> Result<Vec<Method>> {
    let parameters = Parameters::new(assembly, assembly.metadata().method_owner(method)?, Some(method))?;
    if parameters.list.len() > MOST_PARAMETERS {
        return Ok(Vec::new());
    }
    let mut found: Vec<Vec<Class>> = Vec::new();
    for prefer_values in [false, true] {
        let Some(arguments) = Search::new(&parameters, candidates, prefer_values).run() else { continue };
        // Where the constraints leave no choice, the second search only repeats the first.
        let kinds = |arguments: &[Class]| arguments.iter().map(|class| class.is_value_type()).collect::<Vec<_>>();
        if found.iter().all(|earlier| kinds(earlier) != kinds(&arguments)) {
            found.push(arguments);
        }
    }
    if found.is_empty() {
        // A constraint that does not load is a better reason than that nothing fits it.
        for constraint in parameters.list.iter().flat_map(|parameter| &parameter.constraints) {
            if let Type::Named { definition, .. } = constraint {
                assembly.named_class(*definition)?;
            }
        }
    }
    found.iter().map(|arguments| assembly.method_body(method, arguments)).collect()
}

struct Search<'a> {
    parameters: &'a Parameters,
    candidates: &'a Candidates,
    prefer_values: bool,
    chosen: Vec<Option<Class>>,
    steps: u32,
}

impl<'a> Search<'a> {
    fn new(parameters: &'a Parameters, candidates: &'a Candidates, prefer_values: bool) -> Self {
        Self { parameters, candidates, prefer_values, chosen: vec![None; parameters.list.len()], steps: 0 }
    }

    fn run(mut self) -> Option<Vec<Class>> {
        // `TOperator : IOperator<T>` can only be met once T is known.
        let mut order: Vec<usize> = (0..self.chosen.len()).collect();
        order.sort_by_cached_key(|&position| {
            let constraints = &self.parameters.list[position].constraints;
            let mentioned: Vec<usize> = constraints.iter().flat_map(|ty| self.parameters.mentioned(ty)).collect();
            (0..self.chosen.len()).filter(|other| *other != position && mentioned.contains(other)).count()
        });
        self.choose(&order).then(|| self.chosen.into_iter().flatten().collect())
    }

    fn choose(&mut self, order: &[usize]) -> bool {
        let Some((&position, rest)) = order.split_first() else { return true };
        let candidates = self.candidates;
        let mut related = None;
        for is_value in [self.prefer_values, !self.prefer_values] {
            if self.try_each(&candidates.common, is_value, position, rest) {
                return true;
            }
            let related = related.get_or_insert_with(|| candidates.related(self.parameters, position, &self.chosen));
            if self.try_each(related, is_value, position, rest) {
                return true;
            }
        }
        false
    }

    fn try_each(&mut self, classes: &[Class], is_value: bool, position: usize, rest: &[usize]) -> bool {
        for &class in classes.iter().filter(|class| class.is_value_type() == is_value) {
            self.steps += 1;
            self.chosen[position] = Some(class);
            if self.steps <= MOST_STEPS && self.parameters.accept(&self.chosen, position) && self.choose(rest) {
                return true;
            }
        }
        self.chosen[position] = None;
        false
    }
}
