//! Chooses what is in registers on entry to a block.

use smallvec::SmallVec;

use super::advisor::Advisor;
use super::{RegisterMap, register_in};
use crate::intervals::{Pressure, use_position};
use crate::{Class, PReg, RegSet, VReg};

/// `exits` has the maps of the blocks that have been scanned.
pub(super) fn choose(advisor: &mut Advisor, number: u32, predecessors: &[u32], exits: &[RegisterMap]) -> RegisterMap {
    let blocks = &advisor.program.blocks;
    let block = &blocks[number as usize];
    let weight = |from: &u32| blocks[*from as usize].weight;
    let scanned = predecessors.iter().filter(|&&from| from < number);
    let hottest = scanned.clone().max_by(|a, b| weight(a).total_cmp(&weight(b))).filter(|_| !block.is_eh_entry);
    let Some(&hottest) = hottest else { return RegisterMap::new() };
    let mut map = exits[hottest as usize].clone();
    map.retain(|(vreg, _)| advisor.liveness.is_live_in(number, *vreg));
    if let Some(end) = block.loop_end {
        return for_loop(advisor, number, end, &map);
    }
    if predecessors.len() > 1 {
        // A reload on the way in is wasted if the value is not read soon, so most of the flow must bring it along.
        let total: f32 = scanned.clone().map(weight).sum();
        let has_cold_edge = scanned.clone().count() < predecessors.len();
        map.retain(|&mut (vreg, register)| {
            let lacking = scanned.clone().filter(|&&from| register_in(&exits[from as usize], vreg).is_none());
            // One with a home can wait for its next use, which reloads it once for all ways in.
            if advisor.liveness.is_handler_live(vreg) && !advisor.is_in_loop_without_calls() {
                return lacking.count() == 0 && (!has_cold_edge || advisor.machine.callee_saved.contains(register));
            }
            lacking.map(weight).sum::<f32>() < 0.1 * total || advisor.expected_by_loop(vreg).is_some()
        });
    }
    map
}

struct Candidate {
    vreg: VReg,
    /// Of its ref positions in the loop.
    weight: f32,
    register: Option<PReg>,
}

/// Gives the registers to the values that the loop uses most, so that spills and reloads stand outside it.
fn for_loop(advisor: &mut Advisor, header: u32, end_block: u32, incoming: &RegisterMap) -> RegisterMap {
    let (program, intervals) = (advisor.program, advisor.intervals);
    let start = use_position(program.blocks[header as usize].insts.start);
    let end = use_position(program.blocks[end_block as usize - 1].insts.end);
    let pressures = &intervals.pressure[header as usize..end_block as usize];
    let call_weight: f32 = pressures.iter().map(|pressure| pressure.call_weight).sum();
    let mut map = RegisterMap::new();
    for class in [Class::Integer, Class::Float] {
        let live = advisor.liveness.live_in(header).filter(|&vreg| program.kind(vreg).class() == class);
        let mut live_count = 0usize;
        let mut candidates: SmallVec<[Candidate; 16]> = SmallVec::new();
        for vreg in live.inspect(|_| live_count += 1).filter(|&vreg| !advisor.is_confined(vreg)) {
            let inside = intervals.refs_from(vreg, start).iter().take_while(|reference| reference.position < end);
            let weight: f32 = inside.map(|reference| reference.weight).sum();
            let register = register_in(incoming, vreg);
            if weight > program.blocks[header as usize].weight / 16.0 || register.is_some() {
                candidates.push(Candidate { vreg, weight, register });
            }
        }
        candidates.sort_by(|a, b| b.weight.total_cmp(&a.weight));
        let registers = advisor.allocatable & RegSet::of_class(class);
        let excess = |demand: fn(&Pressure) -> [u32; 2], supply: usize| {
            pressures
                .iter()
                .map(|pressure| demand(pressure)[class as usize] as usize)
                .max()
                .unwrap_or(0)
                .saturating_sub(supply)
        };
        let budget = live_count.saturating_sub(excess(|pressure| pressure.peak, registers.len())).min(registers.len());
        // Values that stay in their slots need a register to pass through.
        let budget = if candidates.iter().skip(budget).filter(|c| c.weight > 0.0).count() > 1 {
            budget.saturating_sub(1)
        } else {
            budget
        };
        for (index, candidate) in candidates.iter().enumerate() {
            advisor.demoted_until[candidate.vreg.index()] = if index < budget || call_weight > 0.0 { 0 } else { end };
        }
        candidates.truncate(budget);
        let saved = registers & advisor.machine.callee_saved;
        if call_weight > 0.0 {
            let mut shortage = excess(|pressure| pressure.across_calls, saved.len());
            let spare = live_count.saturating_sub(shortage);
            // Values with a home stand back first, as they would lose their registers in the loop anyway.
            candidates.reverse();
            candidates.retain(|candidate| {
                let stands_back = shortage > 0 && advisor.liveness.is_handler_live(candidate.vreg);
                shortage -= usize::from(stands_back);
                !stands_back
            });
            candidates.reverse();
            let used = candidates.iter().filter(|candidate| candidate.weight > 0.0).count();
            let winners = candidates.len().min(saved.len()).min(spare.max(used));
            assign(advisor, &candidates[..winners], saved, &mut map);
            // The others are reloaded after each call, which pays only if they are read more often than that.
            let others =
                candidates[winners..].iter().take_while(|candidate| candidate.weight > 2.0 * call_weight).count();
            assign(advisor, &candidates[winners..winners + others], registers - saved, &mut map);
        } else {
            assign(advisor, &candidates, registers, &mut map);
        }
    }
    map
}

/// Leaves each candidate where it is if that is one of `registers`, and gives the rest to the others.
fn assign(advisor: &Advisor, candidates: &[Candidate], mut registers: RegSet, map: &mut RegisterMap) {
    let mut waiting: SmallVec<[VReg; 8]> = SmallVec::new();
    for candidate in candidates {
        match candidate.register.filter(|&register| registers.contains(register)) {
            Some(register) => {
                map.push((candidate.vreg, register));
                registers.remove(register);
            }
            None => waiting.push(candidate.vreg),
        }
    }
    for vreg in waiting {
        let conflicts = advisor.intervals.preferences[vreg.index()].conflicts;
        let mut free = advisor.machine.order.iter().copied().filter(|&register| registers.contains(register));
        if let Some(register) = free.clone().find(|&register| !conflicts.contains(register)).or_else(|| free.next()) {
            map.push((vreg, register));
            registers.remove(register);
        }
    }
}
