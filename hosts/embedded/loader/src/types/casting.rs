//! Which types an object is an instance of (I.8.7).

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use metadata::{GenericParamFlags, Primitive};

use super::{Class, Kind, flag};
use crate::{Error, Result};

const CACHE_BITS: u32 = 10;
/// Variance can lead from each question to a larger one.
const MAX_OPEN_QUESTIONS: usize = 256;
/// It can also lead from each to several.
const MAX_QUESTIONS: usize = 100_000;

/// Each entry has the numbers of two types, and in its lowest bit the answer.
pub(crate) struct CastCache(Box<[AtomicU64]>);

impl Default for CastCache {
    fn default() -> Self {
        Self((0..1 << CACHE_BITS).map(|_| AtomicU64::new(0)).collect())
    }
}

impl Class {
    /// Whether an object of this class, or a box of this value type, is an instance of `target`.
    pub fn can_cast_to(self, target: Class) -> Result<bool> {
        let key = u64::from(self.0.number) << 32 | u64::from(target.0.number) << 1;
        let entry = &self.loader().casts.0[(key.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (64 - CACHE_BITS)) as usize];
        let known = entry.load(Relaxed);
        if known & !1 == key {
            return Ok(known & 1 != 0);
        }
        let answer = self == target.boxed() || is_assignable(self, target)?;
        entry.store(key | u64::from(answer), Relaxed);
        Ok(answer)
    }
}

pub(crate) fn is_assignable(from: Class, to: Class) -> Result<bool> {
    Questions::default().is_assignable(from, to)
}

/// Whether the two are one type, or instantiate one and differ only as its variance allows.
pub(crate) fn is_variant_of(from: Class, to: Class) -> Result<bool> {
    Questions::default().is_variant_of(from, to)
}

#[derive(Default)]
struct Questions {
    /// One that comes up again while it is open has the answer no.
    open: Vec<(Class, Class)>,
    asked: usize,
}

impl Questions {
    fn is_assignable(&mut self, from: Class, to: Class) -> Result<bool> {
        if from == to || self.open.contains(&(from, to)) {
            return Ok(from == to);
        }
        self.asked += 1;
        if self.open.len() == MAX_OPEN_QUESTIONS || self.asked > MAX_QUESTIONS {
            let (first, _) = self.open.first().copied().unwrap_or((from, to));
            return Err(Error::type_load(first, "its variance makes a cast too hard to decide"));
        }
        self.open.push((from, to));
        let answer = self.decide(from, to);
        self.open.pop();
        answer
    }

    fn decide(&mut self, from: Class, to: Class) -> Result<bool> {
        match (from.kind(), to.kind()) {
            (Kind::Vector(given), Kind::Vector(wanted) | Kind::Array(wanted, 1)) => self.elements_agree(given, wanted),
            (Kind::Array(given, rank), Kind::Array(wanted, wanted_rank)) => {
                Ok(rank == wanted_rank && self.elements_agree(given, wanted)?)
            }
            // Even the invariant interfaces of a vector are as lenient as the vector.
            (Kind::Vector(given), Kind::Named(definition, &[wanted])) => {
                let has_it = from.interfaces()?.iter().any(|interface| interface.definition() == Some(definition));
                Ok(has_it && self.elements_agree(given, wanted)?)
            }
            _ if to.is_interface() => {
                self.any_is_variant([from].iter().chain(from.interfaces()?).map(|&it| Ok(it)), to)
            }
            _ if from.is_interface() => Ok(to.primitive() == Some(Primitive::Object)),
            _ => self.any_is_variant(from.lineage(), to),
        }
    }

    fn any_is_variant(&mut self, candidates: impl Iterator<Item = Result<Class>>, to: Class) -> Result<bool> {
        for candidate in candidates {
            if self.is_variant_of(candidate?, to)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn is_variant_of(&mut self, from: Class, to: Class) -> Result<bool> {
        if from == to || !to.has(flag::VARIANT) || from.definition() != to.definition() {
            return Ok(from == to);
        }
        for ((&given, &wanted), variance) in from.arguments().iter().zip(to.arguments()).zip(&to.named()?.0.parameters)
        {
            let (narrow, wide) =
                if variance.contains(GenericParamFlags::CONTRAVARIANT) { (wanted, given) } else { (given, wanted) };
            let varies = variance.intersects(GenericParamFlags::COVARIANT | GenericParamFlags::CONTRAVARIANT);
            if given != wanted && !(varies && narrow.is_reference() && self.is_assignable(narrow, wide)?) {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn elements_agree(&mut self, given: Class, wanted: Class) -> Result<bool> {
        if given.is_reference() {
            return self.is_assignable(given, wanted);
        }
        Ok(given == wanted || signed_form(given).is_some_and(|form| Some(form) == signed_form(wanted)))
    }
}

/// Arrays of integers of one size, and of enums of them, are instances of each other.
fn signed_form(class: Class) -> Option<Primitive> {
    Some(match class.primitive()? {
        Primitive::Byte => Primitive::SByte,
        Primitive::UInt16 => Primitive::Int16,
        Primitive::UInt32 => Primitive::Int32,
        Primitive::UInt64 => Primitive::Int64,
        Primitive::UIntPtr => Primitive::IntPtr,
        other => other,
    })
}
