//! Each form, at the edges of its ranges, against what iced-x86 decodes.

use iced_x86::{Decoder, DecoderOptions, Formatter, Instruction, IntelFormatter, MemorySizeOptions, Register};
use ir::{Access, Cond};
use lsra::PReg;

use super::assembler::{Assembler, Place, Target};
use super::forms::{self, Alu, Condition, Form, Immediate, Shift, Unary};
use super::registers::{R9, RAX, RCX, RSI, RSP};
use crate::output::{Relocation, RelocationTarget};

fn decode(has_avx: bool, write: impl FnOnce(&mut Assembler)) -> Vec<Instruction> {
    let mut asm = Assembler::new(has_avx);
    write(&mut asm);
    let all: Vec<Instruction> = Decoder::new(64, &asm.finish().code, DecoderOptions::NONE).into_iter().collect();
    assert!(all.iter().all(|instruction| !instruction.is_invalid()));
    all
}

/// Of the only instruction, in decimal.
fn text(has_avx: bool, write: impl FnOnce(&mut Assembler)) -> String {
    let [instruction] = decode(has_avx, write)[..] else { panic!("it is not one instruction") };
    let (mut formatter, mut text) = (IntelFormatter::new(), String::new());
    formatter.options_mut().set_number_base(iced_x86::NumberBase::Decimal);
    formatter.options_mut().set_signed_immediate_operands(true);
    formatter.options_mut().set_memory_size_options(MemorySizeOptions::Always);
    formatter.format(&instruction, &mut text);
    text.replace(" ptr ", "")
}

fn on_memory(form: Form, field: u8, immediate: Immediate) -> String {
    text(false, |asm| asm.encode(form, field, None, Place::at(RCX, 0), immediate))
}

#[test]
fn integer_forms() {
    for (wide, register, size) in [(false, "r9d", "dword"), (true, "r9", "qword")] {
        let check = |form: Form, field: u8, immediate, pattern: &str| {
            let expected = pattern.replace('R', register).replace('M', &format!("{size}[rcx]"));
            assert_eq!(on_memory(form.wide(wide), field, immediate), expected);
        };
        for (form, pattern) in [
            (forms::MOV, "mov R,M"),
            (forms::MOV_TO, "mov M,R"),
            (forms::TEST, "test M,R"),
            (forms::XCHG, "xchg M,R"),
            (forms::XADD, "lock xadd M,R"),
            (forms::CMPXCHG, "lock cmpxchg M,R"),
            (forms::IMUL, "imul R,M"),
            (forms::POPCNT, "popcnt R,M"),
            (forms::TZCNT, "tzcnt R,M"),
            (forms::LZCNT, "lzcnt R,M"),
            (forms::LEA, "lea R,[rcx]"),
            (Condition::PARITY.cmov(), "cmovp R,M"),
        ] {
            check(form, 9, Immediate::None, pattern);
        }
        for value in [i32::MIN, -129, -128, 0, 127, 128, i32::MAX] {
            let (form, immediate) = forms::alu_immediate(value);
            assert_eq!(matches!(immediate, Immediate::Byte(_)), i8::try_from(value).is_ok());
            for alu in [Alu::Add, Alu::Or, Alu::And, Alu::Sub, Alu::Xor, Alu::Cmp] {
                let name = format!("{alu:?}").to_lowercase();
                check(form, alu as u8, immediate, &format!("{name} M,{value}"));
                check(alu.into_register(), 9, Immediate::None, &format!("{name} R,M"));
                check(alu.into_place(), 9, Immediate::None, &format!("{name} M,R"));
            }
            let (form, immediate) = forms::imul_immediate(value);
            check(form, 9, immediate, &format!("imul R,M,{value}"));
            check(forms::UNARY, Unary::TestImmediate as u8, Immediate::Dword(value), &format!("test M,{value}"));
        }
        for shift in [Shift::Rol, Shift::Ror, Shift::Rcr, Shift::Shl, Shift::Shr, Shift::Sar] {
            let name = format!("{shift:?}").to_lowercase();
            check(forms::SHIFT_BY_IMMEDIATE, shift as u8, Immediate::Byte(63), &format!("{name} M,63"));
            check(forms::SHIFT_BY_CL, shift as u8, Immediate::None, &format!("{name} M,cl"));
        }
        for unary in [Unary::Not, Unary::Neg, Unary::Mul, Unary::Imul, Unary::Div, Unary::Idiv] {
            check(forms::UNARY, unary as u8, Immediate::None, &format!("{} M", format!("{unary:?}").to_lowercase()));
        }
        for (prefix, name) in [(0x66, "shlx"), (0xF3, "sarx"), (0xF2, "shrx")] {
            let form = forms::SHIFT_BY_REGISTER.prefixed(prefix).wide(wide);
            let shift = text(true, |asm| asm.encode(form, 9, Some(R9), Place::at(RCX, 0), Immediate::None));
            assert_eq!(shift, format!("{name} {register},{size}[rcx],{register}"));
        }
        assert_eq!(text(false, |asm| asm.short(&[0x0F, 0xC8], R9, wide)), format!("bswap {register}"));
    }
    assert_eq!(on_memory(forms::MOVSXD, 9, Immediate::None), "movsxd r9,dword[rcx]");
    assert_eq!(on_memory(forms::INDIRECT, forms::CALL, Immediate::None), "call qword[rcx]");
    assert_eq!(on_memory(forms::INDIRECT.wide(true), forms::JMP, Immediate::None), "jmp qword[rcx]");
    assert_eq!(on_memory(forms::COMPARE_BYTE_IMMEDIATE, Alu::Cmp as u8, Immediate::Byte(-128)), "cmp byte[rcx],-128");
}

#[test]
fn loads_and_stores() {
    for (access, load, store) in [
        (Access::I8, "movsx esi,byte[rcx]", "mov byte[rcx],sil"),
        (Access::U8, "movzx esi,byte[rcx]", "mov byte[rcx],sil"),
        (Access::I16, "movsx esi,word[rcx]", "mov word[rcx],si"),
        (Access::U16, "movzx esi,word[rcx]", "mov word[rcx],si"),
        (Access::I32, "mov esi,dword[rcx]", "mov dword[rcx],esi"),
        (Access::Ref, "mov rsi,qword[rcx]", "mov qword[rcx],rsi"),
        (Access::F32, "movss xmm6,dword[rcx]", "movss dword[rcx],xmm6"),
        (Access::F64, "movsd xmm6,qword[rcx]", "movsd qword[rcx],xmm6"),
    ] {
        assert_eq!(
            [forms::load(access), forms::store(access)].map(|form| on_memory(form, 6, Immediate::None)),
            [load, store]
        );
    }
    assert_eq!(text(false, |asm| asm.op(forms::load(Access::U8), RAX, Place::Register(RSI))), "movzx eax,sil");
    for (bytes, size, value) in [(1, "byte", -128), (2, "word", -32768), (4, "dword", i32::MAX), (8, "qword", i32::MIN)]
    {
        let (form, immediate) = forms::store_immediate(bytes, value);
        assert_eq!(on_memory(form, 0, immediate), format!("mov {size}[rcx],{value}"));
    }
    for (value, bytes) in [
        (0, 6),
        (u32::MAX.into(), 6),
        (1 << 32, 10),
        (-1, 7),
        (i32::MIN.into(), 7),
        (-1 - (1 << 31), 10),
        (i64::MIN, 10),
    ] {
        let load = decode(false, |asm| asm.load_constant(R9, value))[0];
        assert_eq!(
            (load.op0_register().full_register(), load.immediate(1) as i64, load.len()),
            (Register::R9, value, bytes)
        );
    }
}

#[test]
fn vector_forms_with_and_without_avx() {
    for (form, pattern) in [
        (forms::MOVUPS, "movups xmm15,xmmword[r9]"),
        (forms::MOVUPS_TO, "movups xmmword[r9],xmm15"),
        (forms::MOVAPS, "movaps xmm15,xmmword[r9]"),
        (forms::UCOMISS, "ucomiss xmm15,dword[r9]"),
        (forms::UCOMISS.prefixed(0x66), "ucomisd xmm15,qword[r9]"),
        (forms::CVTTS2SI.scalar(true).wide(true), "cvttsd2si r15,qword[r9]"),
        (forms::MOVD_TO_FLOAT, "movd xmm15,dword[r9]"),
        (forms::MOVD_FROM_FLOAT.wide(true), "movq qword[r9],xmm15"),
        (forms::CVTSI2S.scalar(false).wide(true), "cvtsi2ss xmm15,Sqword[r9]"),
        (forms::CVTS2S.scalar(true), "cvtsd2ss xmm15,Sqword[r9]"),
        (forms::SQRT.scalar(false), "sqrtss xmm15,Sdword[r9]"),
        (forms::ANDPS, "andps xmm15,Sxmmword[r9]"),
        (forms::XORPS, "xorps xmm15,Sxmmword[r9]"),
        (forms::FLOAT_ADD.scalar(true), "addsd xmm15,Sqword[r9]"),
        (forms::FLOAT_SUB.scalar(false), "subss xmm15,Sdword[r9]"),
        (forms::FLOAT_MUL.scalar(true), "mulsd xmm15,Sqword[r9]"),
        (forms::FLOAT_DIV.scalar(false), "divss xmm15,Sdword[r9]"),
        (forms::FLOAT_MAX.scalar(true), "maxsd xmm15,Sqword[r9]"),
        (forms::FLOAT_COMPARE.scalar(true), "cmpeqsd xmm15,Sqword[r9]"),
    ] {
        let immediate = if pattern.starts_with("cmp") { Immediate::Byte(0) } else { Immediate::None };
        let second = pattern.contains('S').then_some(PReg::float(8));
        let encoded = |has_avx, base| text(has_avx, |asm| asm.encode(form, 15, second, Place::at(base, 0), immediate));
        let with_avx = format!("v{}", pattern.replace('S', "xmm8,"));
        assert_eq!(encoded(false, R9), pattern.replace('S', ""));
        // A low base allows the two-byte prefix.
        assert_eq!([encoded(true, R9), encoded(true, RCX)], [with_avx.clone(), with_avx.replace("r9", "rcx")]);
    }
}

#[test]
fn every_base_index_scale_and_size_of_offset() {
    let registers = || (0..16).map(PReg::integer);
    let scaled =
        registers().filter(|&index| index != RSP).flat_map(|index| [1, 2, 4, 8].map(|scale| Some((index, scale))));
    for (base, index) in registers().flat_map(|base| scaled.clone().chain([None]).map(move |index| (base, index))) {
        for offset in [i32::MIN, -129, -128, 0, 127, 128, i32::MAX] {
            let load = decode(false, |asm| asm.op(forms::MOV, R9, Place::Memory { base, index, offset }))[0];
            let found_index = (load.memory_index() != Register::None)
                .then(|| (PReg::integer(load.memory_index().number() as u8), load.memory_index_scale() as u8));
            assert_eq!(
                (load.memory_base().number() as u8, found_index, load.memory_displacement64() as i64),
                (base.number(), index, offset.into())
            );
            assert_eq!(load.memory_displ_size() <= 1, i8::try_from(offset).is_ok());
        }
    }
    let thread = decode(false, |asm| asm.op(forms::MOV, RAX, Place::Thread(-64)))[0];
    assert_eq!(
        (thread.memory_segment(), thread.memory_base(), thread.memory_displacement64() as i64),
        (Register::FS, Register::None, -64)
    );

    let (mut asm, target) = (Assembler::new(false), RelocationTarget::Data(8));
    asm.alu_immediate(Alu::Add, false, Place::Relative(Target::Outside(target)), 128);
    assert_eq!(asm.finish().relocations, [Relocation::Relative32 { at: 2, trailing: 4, target }]);
}

#[test]
fn conditions() {
    use Cond::*;
    let set = |cond| text(false, |asm| asm.op(Condition::of_integers(cond).set(), RAX, Place::Register(RSI)));
    let expected = ["e", "ne", "l", "le", "g", "ge", "b", "be", "a", "ae"].map(|name| format!("set{name} sil"));
    assert_eq!([Eq, Ne, Lt, Le, Gt, Ge, LtU, LeU, GtU, GeU].map(set), expected);
}

#[test]
fn a_jump_grows_just_past_its_reach() {
    for (condition, long) in [(None, 5), (Some(Condition::OVERFLOW), 6)] {
        for (gap, is_forward, bytes) in [(127, true, 2), (128, true, long), (126, false, 2), (127, false, long)] {
            let all = decode(false, |asm| {
                let label = asm.here();
                asm.raw(&vec![0x90; if is_forward { 0 } else { gap }]);
                asm.jump(condition, label);
                if is_forward {
                    asm.raw(&vec![0x90; gap]);
                    asm.bind(label);
                }
            });
            let (jump, target) = if is_forward { (all[0], bytes + gap) } else { (all[gap], 0) };
            assert_eq!((jump.len(), jump.near_branch_target() as usize), (bytes, target));
            assert_eq!(format!("{:?}", jump.mnemonic()), if condition.is_some() { "Jo" } else { "Jmp" });
        }
    }
}

#[test]
fn padding_of_each_size_aligns_a_loop() {
    for before in 1..32 {
        let all = decode(false, |asm| {
            let end = asm.new_label();
            asm.raw(&vec![0xCC; before]);
            asm.align_loop(end);
            asm.raw(&[0xC3; 32]);
            asm.bind(end);
        });
        let (padding, body) = all[before..].split_at(all.len() - before - 32);
        assert!(padding.iter().all(|nop| nop.mnemonic() == iced_x86::Mnemonic::Nop) && body[0].ip() == 32);
    }
}
