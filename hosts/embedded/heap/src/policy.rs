//! When to collect, and which generation.

use crate::Generation;
use crate::barrier::Ages;
use crate::collection::Outcome;

/// The young generation stays within the second-level cache while little survives, and grows when much does.
const LEAST_BUDGET: usize = 512 << 10;
const MOST_BUDGET: usize = 32 << 20;
/// The old generation is left alone until it has this size.
const LEAST_OLD_BYTES: usize = 16 << 20;
/// To find a root costs about as much as to keep this much. A deep stack must not be walked at every small budget.
const ROOT_WORK_BYTES: usize = 32;

pub(crate) struct Policy {
    budget: usize,
    held_back_bytes: usize,
    /// The size at which the old generation is due.
    old_threshold: usize,
}

impl Default for Policy {
    fn default() -> Self {
        Policy { budget: LEAST_BUDGET, held_back_bytes: 0, old_threshold: LEAST_OLD_BYTES }
    }
}

impl Policy {
    /// How much may be allocated between collections.
    pub fn budget(&self) -> usize {
        // What a pin holds back is traced by every collection, so as much allocation must pay for it.
        self.budget.max(self.held_back_bytes)
    }

    pub fn generation_due(&self, bottom: usize, ages: Ages) -> Generation {
        if (bottom..ages.middle_start).len() > self.old_threshold {
            Generation::Old
        } else if ages.young_start - ages.middle_start > self.budget {
            Generation::Middle
        } else {
            Generation::Young
        }
    }

    pub fn learn(&mut self, generation: Generation, outcome: &Outcome, roots: usize, bottom: usize, ages: Ages) {
        let work_bytes = outcome.work_bytes + roots * ROOT_WORK_BYTES;
        if work_bytes > self.budget / 16 {
            self.budget = MOST_BUDGET.min(self.budget * if work_bytes > self.budget / 2 { 4 } else { 2 });
        } else if work_bytes < self.budget / 128 {
            self.budget = LEAST_BUDGET.max(self.budget / 4 * 3);
        }
        self.held_back_bytes = outcome.held_back_bytes;
        if generation == Generation::Old {
            self.old_threshold = LEAST_OLD_BYTES.max(2 * (bottom..ages.young_start).len());
        }
    }
}
