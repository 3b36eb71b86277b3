//! Orders a set of moves that must behave as if they happened at once.

use smallvec::SmallVec;

use crate::{Edit, PReg, VReg};

/// Two moves to one destination must be the same move.
#[derive(Default)]
pub(crate) struct ParallelMoves {
    moves: SmallVec<[(VReg, PReg, PReg); 8]>,
    loads: SmallVec<[(VReg, PReg); 4]>,
}

impl ParallelMoves {
    /// From a register, or else from the slot.
    pub fn add(&mut self, vreg: VReg, from: Option<PReg>, to: PReg) {
        match from {
            Some(from) if from == to || self.moves.contains(&(vreg, from, to)) => {}
            None if self.loads.contains(&(vreg, to)) => {}
            Some(from) => self.moves.push((vreg, from, to)),
            None => self.loads.push((vreg, to)),
        }
    }

    pub fn sequence(mut self, mut emit: impl FnMut(Edit)) {
        while !self.moves.is_empty() {
            let is_read = |register| self.moves.iter().any(|&(_, from, _)| from == register);
            if let Some(index) = self.moves.iter().position(|&(_, _, to)| !is_read(to)) {
                let (vreg, from, to) = self.moves.remove(index);
                emit(Edit::Move { vreg, from, to });
                continue;
            }
            // Only cycles are left.
            let (_, from, to) = self.moves.remove(0);
            emit(Edit::Swap(from, to));
            self.moves.iter_mut().filter(|(_, source, _)| *source == to).for_each(|(_, source, _)| *source = from);
            self.moves.retain(|(_, from, to)| from != to);
        }
        self.loads.into_iter().for_each(|(vreg, to)| emit(Edit::Load { vreg, to }));
    }
}
