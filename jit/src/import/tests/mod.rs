mod mock;

use std::ops::Range;

use ir::{Function, Op, Source, Terminator, UnaryOp};
use mock::{HUGE, Mock, PAIR};

use crate::host::{EhClause, EhClauseKind, IlType, MethodHandle};
use crate::{Decline, DeclineKind, Options};

const NOP: u8 = 0x00;
const LDARG_0: u8 = 0x02;
const LDLOC_0: u8 = 0x06;
const STLOC_0: u8 = 0x0A;
const STARG: u8 = 0x10;
const LDC_0: u8 = 0x16;
const LDC_1: u8 = 0x17;
const POP: u8 = 0x26;
const CALL: u8 = 0x28;
const CALLI: u8 = 0x29;
const RET: u8 = 0x2A;
const BR: u8 = 0x2B;
const BRTRUE: u8 = 0x2D;
const SWITCH: u8 = 0x45;
const ADD: u8 = 0x58;
const LDSTR: u8 = 0x72;
const LDSFLD: u8 = 0x7E;
const NEWARR: u8 = 0x8D;
const LDLEN: u8 = 0x8E;
const ENDFINALLY: u8 = 0xDC;
const LEAVE_FAR: u8 = 0xDD;
const LEAVE: u8 = 0xDE;

fn import(mock: &Mock) -> Result<Function, Decline> {
    let function = super::import(mock, MethodHandle(0), &Options::default())?;
    ir::verify(&function).unwrap_or_else(|error| panic!("{error} for {:02X?} with {:?}", mock.il, mock.clauses));
    Ok(function)
}

fn on_integer(ty: IlType, il: &[u8]) -> Mock {
    Mock { il: il.to_vec(), parameters: vec![ty], result: Some(IlType::I32), ..Mock::default() }
}

fn ops(function: &Function) -> impl Iterator<Item = &Op> {
    function.blocks.values().flat_map(|block| &block.insts).map(|inst| &inst.op)
}

fn clause(kind: EhClauseKind, protected: Range<u32>, handler: Range<u32>) -> EhClause {
    EhClause { kind, protected, handler }
}

#[test]
fn a_loaded_argument_keeps_its_value_when_the_argument_changes() {
    let function = import(&on_integer(IlType::I32, &[LDARG_0, LDC_1, STARG, 0, RET])).unwrap();
    let block = &function.blocks[ir::Block::ENTRY];
    let [parameter, copy, assignment] = &block.insts[..] else { panic!("{function}") };
    assert_eq!(copy.op, Op::Copy(parameter.dst.unwrap()));
    assert_eq!(assignment.dst, parameter.dst);
    assert_eq!(block.terminator, Terminator::Return([ir::Arg::Value(copy.dst.unwrap())].into_iter().collect()));
}

#[test]
fn a_small_argument_is_truncated_on_entry_and_at_starg() {
    let function = import(&on_integer(IlType::I8, &[LDARG_0, LDC_1, ADD, STARG, 0, LDARG_0, RET])).unwrap();
    let insts = function.blocks.values().flat_map(|block| &block.insts);
    let defines_argument = |inst: &&ir::Inst| function.values[inst.dst.unwrap()].origin.source == Source::Argument(0);
    let definitions: Vec<_> = insts.filter(defines_argument).map(|inst| &inst.op).collect();
    assert!(matches!(definitions[..], [Op::Unary(UnaryOp::SignExtend8, _), Op::Unary(UnaryOp::SignExtend8, _)]));
}

#[test]
fn a_struct_result_reaches_its_local_only_after_the_call() {
    let mock = Mock { il: vec![CALL, 1, 0, 0, 6, STLOC_0, RET], locals: vec![PAIR], ..Mock::default() };
    let function = import(&mock).unwrap();
    let source = |address| function.slots[function.slot_of(address).unwrap().0].origin.source;
    let [Op::ZeroBlock { .. }, Op::Call(call), Op::CopyBlock { to, .. }] = ops(&function).collect::<Vec<_>>()[..]
    else {
        panic!("{function}")
    };
    assert_eq!(source(ir::Address::new(call.struct_result.unwrap().0, 0)), Source::Temporary);
    assert_eq!(source(*to), Source::Local(0));
}

#[test]
fn a_bumped_array_has_a_known_size_and_length_and_is_not_null() {
    let function = import(&on_integer(IlType::I32, &[LDC_1, NEWARR, 1, 0, 0, 1, LDLEN, RET])).unwrap();
    let [Op::Param(_), &Op::Bump { bytes, length: Some(length), .. }, Op::Call(_), Op::Copy(_)] =
        ops(&function).collect::<Vec<_>>()[..]
    else {
        panic!("{function}")
    };
    assert_eq!([bytes, length].map(|value| function.constant_of(value)), [Some(32), Some(1)]);
    assert!(function.to_string().contains("return 1\n"), "{function}");
}

#[test]
fn an_interpreter_only_calls_the_allocator() {
    let mock = on_integer(IlType::I32, &[LDC_1, NEWARR, 1, 0, 0, 1, LDLEN, RET]);
    let function = super::import_with(&mock, MethodHandle(0), &Options::default(), false).unwrap();
    assert!(matches!(ops(&function).collect::<Vec<_>>()[..], [Op::Param(_), Op::Call(_)]), "{function}");
}

#[test]
fn a_length_out_of_range_goes_to_the_helper() {
    let function = import(&on_integer(IlType::I64, &[LDARG_0, NEWARR, 1, 0, 0, 1, LDLEN, RET])).unwrap();
    let Terminator::Branch { test, then, .. } = function.blocks[ir::Block::ENTRY].terminator else {
        panic!("{function}")
    };
    assert_eq!((test.cond, function.constant_of(test.right)), (ir::Cond::GtU, Some(i32::MAX.into())));
    assert!(function.blocks[then].cold && matches!(function.blocks[then].insts[0].op, Op::Call(_)));
}

#[test]
fn code_behind_a_constant_branch_is_not_resolved() {
    let guarded = |constant| on_integer(IlType::I32, &[constant, BRTRUE, 6, LDSTR, 0, 0, 0, 0, POP, LDARG_0, RET]);
    assert!(import(&guarded(LDC_1)).is_ok());
    assert_eq!(import(&guarded(LDC_0)).unwrap_err().kind, DeclineKind::Host);
}

#[test]
fn leave_ends_its_catch_and_then_calls_the_finally_that_the_try_calls_too() {
    let il = vec![LEAVE, 4, POP, LEAVE, 1, ENDFINALLY, RET];
    let clauses =
        vec![clause(EhClauseKind::Catch { class_token: 1 }, 0..2, 2..5), clause(EhClauseKind::Finally, 0..5, 5..6)];
    let function = import(&Mock { il, clauses, ..Mock::default() }).unwrap();
    let ends = || function.blocks.values().map(|block| &block.terminator);
    let Some(&Terminator::EndCatch { resume }) = ends().find(|end| matches!(end, Terminator::EndCatch { .. })) else {
        panic!("{function}")
    };
    let Terminator::Jump(call) = function.blocks[resume].terminator else { panic!("{function}") };
    assert!(matches!(function.blocks[call].terminator, Terminator::CallFinally { .. }));
    assert_eq!(ends().filter(|end| matches!(end, Terminator::CallFinally { .. })).count(), 1);
}

#[test]
fn a_catch_may_leave_to_the_middle_of_its_own_try() {
    let clauses = vec![clause(EhClauseKind::Catch { class_token: 1 }, 0..3, 3..5)];
    let function = import(&Mock { il: vec![NOP, LEAVE, 2, LEAVE, 0xFC, RET], clauses, ..Mock::default() }).unwrap();
    assert!(function.blocks.values().any(|block| matches!(block.terminator, Terminator::EndCatch { .. })));
}

#[test]
fn a_try_comes_before_the_try_around_it_but_may_follow_the_handler_around_it() {
    let finally = |protected, handler| clause(EhClauseKind::Finally, protected, handler);
    let in_try = [LEAVE, 2, ENDFINALLY, ENDFINALLY, RET];
    let in_handler = [LEAVE, 4, LEAVE, 1, ENDFINALLY, ENDFINALLY, RET];
    let reason = |il: &[u8], clauses| import(&Mock { il: il.to_vec(), clauses, ..Mock::default() }).err();
    assert!(reason(&in_try, vec![finally(0..2, 2..3), finally(0..3, 3..4)]).is_none());
    assert!(reason(&in_handler, vec![finally(0..2, 2..6), finally(2..4, 4..5)]).is_none());
    let decline = reason(&in_try, vec![finally(0..3, 3..4), finally(0..2, 2..3)]).unwrap();
    assert!(decline.kind == DeclineKind::InvalidProgram && decline.reason.contains("listed after"), "{decline}");
}

#[test]
fn invalid_code_is_declined_with_its_cause() {
    let finally = |protected, handler| vec![clause(EhClauseKind::Finally, protected, handler)];
    let filter = |start, handler| clause(EhClauseKind::Filter { start }, 0..2, handler);
    let cases: [(&[u8], _, _); 23] = [
        (&[], vec![], "past the end"),
        (&[LDC_0, POP], vec![], "past the end"),
        (&[POP, RET], vec![], "underflows"),
        (&[LDC_0, RET], vec![], "left on the stack"),
        (&[LDC_0, LDC_0, 0xFE, 0x0F, POP, POP, RET], vec![], "at localloc"),
        (&[LDLOC_0, RET], vec![], "no such argument or local"),
        (&[BR, 0xFF, RET], vec![], "inside an instruction"),
        (&[BR, 0x70, RET], vec![], "outside the code"),
        (&[LDC_0, BR, 0xFD], vec![], "stack differs"),
        (&[BR, 1, ENDFINALLY, RET], finally(0..2, 2..3), "leaves an exception region"),
        (&[RET, ENDFINALLY], finally(0..1, 1..2), "ret inside"),
        (&[LEAVE, 2, LEAVE, 0, RET], finally(0..2, 2..4), "leave out of a finally"),
        (&[BR, 1, NOP, LEAVE, 1, ENDFINALLY, RET], finally(2..5, 5..6), "the middle of a try"),
        (&[LEAVE, 1, NOP, LEAVE, 1, ENDFINALLY, RET], finally(2..5, 5..6), "the middle of a try"),
        (&[LDC_0, LEAVE, 1, ENDFINALLY, RET], finally(1..3, 3..4), "at the start of a try"),
        (&[LEAVE, 5, LDC_1, 0xFE, 0x11, LEAVE, 0, RET], vec![filter(2, 5..7)], "at endfilter"),
        (
            &[LEAVE, 9, POP, LEAVE, 1, ENDFINALLY, LDC_1, 0xFE, 0x11, LEAVE, 0, RET],
            vec![clause(EhClauseKind::Finally, 3..5, 5..6), filter(2, 9..11)],
            "lies in a filter",
        ),
        (&[0xFE, 0x14, CALL, 1, 0, 0, 6, POP, RET], vec![], "no ret follows"),
        (&[0xFE, 0x14, RET], vec![], "prefix does not suit"),
        (&[0xFE, 0x13, NOP, RET], vec![], "prefix does not suit"),
        (&[0xFE, 0x1E, LDC_0, POP, RET], vec![], "prefix does not suit"),
        (&[0xFE, 0x12, 1, LDSFLD, 1, 0, 0, 4, POP, RET], vec![], "prefix does not suit"),
        (&[0xFE, 0x16, 1, 0, 0, 2, CALLI, 0, 0, 0, 0, RET], vec![], "prefix does not suit"),
    ];
    for (il, clauses, cause) in cases {
        let decline = import(&Mock { il: il.to_vec(), clauses, ..Mock::default() }).unwrap_err();
        assert!(decline.kind == DeclineKind::InvalidProgram && decline.reason.contains(cause), "{il:02X?}: {decline}");
    }
}

#[test]
fn the_structs_of_one_call_have_a_limit() {
    let receives = |count: u8| Mock { il: vec![RET], parameters: vec![HUGE; count.into()], ..Mock::default() };
    let passes = |count: u8| {
        let il = [&vec![LDLOC_0; count.into()][..], &[LDC_1, CALLI, count, 0, 0, 0, RET]].concat();
        Mock { il, locals: vec![HUGE], ..Mock::default() }
    };
    for (within, past) in [(receives(1), receives(2)), (passes(1), passes(2))] {
        assert!(import(&within).is_ok());
        assert_eq!(import(&past).unwrap_err().kind, DeclineKind::Limit);
    }
}

#[test]
fn the_handlers_that_leaves_cross_have_a_limit() {
    // A switch inside all the finallys goes to each `leave`, and each of those has a `ret` of its own.
    let (depth, exits) = (500, 500_u32);
    let mut il = vec![LDARG_0, SWITCH];
    il.extend(exits.to_le_bytes());
    il.extend((0..exits).flat_map(|exit| (5 * exit).to_le_bytes()));
    for exit in 0..exits {
        il.push(LEAVE_FAR);
        il.extend((5 * (exits - exit - 1) + depth + exit).to_le_bytes());
    }
    let finallys = il.len() as u32..il.len() as u32 + depth;
    il.extend(finallys.clone().map(|_| ENDFINALLY).chain((0..exits).map(|_| RET)));
    let clauses = finallys.map(|start| clause(EhClauseKind::Finally, 0..start, start..start + 1)).collect();
    let decline = import(&Mock { il, clauses, parameters: vec![IlType::I32], ..Mock::default() }).unwrap_err();
    assert!(decline.kind == DeclineKind::Limit && decline.reason.contains("leaves cross"), "{decline}");
}

/// Whatever is accepted must verify, and nothing may panic.
#[test]
fn random_code_is_imported_or_declined() {
    let mut state = 0x9E37_79B9_7F4A_7C15_u64;
    let mut below = |bound: usize| {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (state >> 33) as usize % bound
    };
    let mut accepted = 0;
    for _ in 0..70_000 {
        // Each piece has three bytes, so that branches and clauses mostly land on instructions.
        let pieces = 2 + below(7);
        let mut il = Vec::new();
        for piece in 0..pieces {
            let distance = (3 * below(pieces + 1)).wrapping_sub(3 * piece + 3) as u8;
            let operand = [2, 3, 4, 5, 6, 7, 8, 9, 0x14, 0x15, 0x16][below(11)];
            il.extend(match below(12) {
                0 => [0, [BR, LEAVE][below(2)], distance],
                1 => [operand, 0x2C + below(12) as u8, distance],
                2 => [0, 0x12, below(4) as u8],
                3 => [operand, 0x0A + below(4) as u8, 0],
                4 => [[0, 0, ENDFINALLY], [operand, 0xFE, 0x11], [0, 0xFE, 0x1A]][below(3)],
                5..=7 => [operand, below(0xE1) as u8, 0],
                8 => [operand, 0xFE, below(0x1F) as u8],
                _ => [operand, 0, 0],
            });
        }
        il.extend([0, 0, 0x14, 0x7A]);
        let clauses = (0..below(5).saturating_sub(2)).map(|_| {
            let mut edges = [(); 4].map(|()| 3 * below(pieces + 1) as u32);
            edges.sort_unstable();
            let kinds = [
                EhClauseKind::Catch { class_token: 1 },
                EhClauseKind::Finally,
                EhClauseKind::Filter { start: edges[1] },
            ];
            clause(kinds[below(3)].clone(), edges[0]..edges[1], edges[2]..edges[3])
        });
        let parameters = vec![IlType::I32, IlType::Ref, IlType::ByRef, IlType::F32];
        let locals = vec![IlType::I64, PAIR, IlType::U8, IlType::F64];
        accepted +=
            usize::from(import(&Mock { il, parameters, result: None, locals, clauses: clauses.collect() }).is_ok());
    }
    assert!(accepted > 3000, "only {accepted} were valid, so the test explores too little");
}
