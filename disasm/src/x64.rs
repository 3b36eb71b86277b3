//! Decoding x86-64, and writing it in Intel syntax.

use std::cell::RefCell;

use iced_x86::{
    Decoder, DecoderOptions, Formatter, InstructionInfoFactory, InstructionInfoOptions, IntelFormatter,
    MemorySizeOptions, Mnemonic, OpAccess, OpKind, Register,
};

use jit::output::CompiledMethod;

use crate::decoded::{Decoded, HIDDEN_ADDRESS, Instruction, Names, StackAccess};

thread_local! {
    static PRINTER: RefCell<Printer> = RefCell::new(Printer::new());
}

pub fn decode(method: &CompiledMethod) -> Decoded {
    let all: Vec<_> = Decoder::new(64, &method.code, DecoderOptions::NONE).into_iter().collect();
    let describe = |instruction: &iced_x86::Instruction| Instruction {
        start: instruction.ip32(),
        end: instruction.next_ip32(),
        is_valid: !instruction.is_invalid(),
        push_pops: matches!(instruction.mnemonic(), Mnemonic::Push | Mnemonic::Pop).into(),
        relative_target: relative_target(instruction),
        stack_accesses: [stack_access(instruction, method.frame.register), None],
    };
    Decoded {
        name: "X64",
        instructions: all.iter().map(describe).collect(),
        print: Box::new(move |index, names| PRINTER.with_borrow_mut(|printer| printer.print(&all[index], names))),
    }
}

fn relative_target(instruction: &iced_x86::Instruction) -> Option<u32> {
    if instruction.op0_kind() == OpKind::NearBranch64 {
        Some(instruction.near_branch_target() as u32)
    } else {
        instruction.is_ip_rel_memory_operand().then(|| instruction.ip_rel_memory_address() as u32)
    }
}

fn stack_access(instruction: &iced_x86::Instruction, frame_register: Option<u8>) -> Option<StackAccess> {
    let operand = instruction.op_kinds().position(|kind| kind == OpKind::Memory)?;
    let base = instruction.memory_base();
    let from_frame = base.is_gpr64() && Some(base.number() as u8) == frame_register;
    if !from_frame && base != Register::RSP {
        return None;
    }
    let options = InstructionInfoOptions::NO_MEMORY_USAGE | InstructionInfoOptions::NO_REGISTER_USAGE;
    let (loads, stores) =
        match InstructionInfoFactory::new().info_options(instruction, options).op_access(operand as u32) {
            OpAccess::Read | OpAccess::CondRead => (true, false),
            OpAccess::Write | OpAccess::CondWrite => (false, true),
            OpAccess::ReadWrite | OpAccess::ReadCondWrite => (true, true),
            OpAccess::None | OpAccess::NoMemAccess => return None,
        };
    let is_constant = from_frame && instruction.memory_index() == Register::None;
    Some(StackAccess { loads, stores, frame_offset: is_constant.then(|| instruction.memory_displacement32() as i32) })
}

struct Printer(IntelFormatter);

impl Printer {
    fn new() -> Self {
        let mut formatter = IntelFormatter::new();
        let options = formatter.options_mut();
        options.set_hex_prefix("0x");
        options.set_hex_suffix("");
        options.set_signed_immediate_operands(true);
        options.set_memory_size_options(MemorySizeOptions::Always);
        Self(formatter)
    }

    fn print(&mut self, instruction: &iced_x86::Instruction, names: &Names) -> String {
        let mut mnemonic = String::new();
        self.0.format_mnemonic(instruction, &mut mnemonic);
        let operands: Vec<_> =
            (0..self.0.operand_count(instruction)).map(|index| self.operand(instruction, index, names)).collect();
        format!("{mnemonic:<8} {}", operands.join(", ")).trim_end().to_owned()
    }

    fn operand(&mut self, instruction: &iced_x86::Instruction, index: u32, names: &Names) -> String {
        let mut text = String::new();
        self.0.format_operand(instruction, &mut text, index).expect("the index is below the operand count");
        let kind = self.0.get_instruction_operand(instruction, index).ok().flatten().map(|at| instruction.op_kind(at));
        let at = |address: &str| format!("{}[{address}]", text.split('[').next().unwrap_or_default());
        match (kind, names.target) {
            (Some(OpKind::NearBranch64), Some(target)) if text.starts_with("short") => format!("SHORT {target}"),
            (Some(OpKind::NearBranch64), Some(target)) => target.to_owned(),
            (Some(OpKind::Memory), Some(target)) if instruction.is_ip_rel_memory_operand() => at(target),
            (Some(OpKind::Memory), _) if names.hide_absolute && instruction.memory_base() == Register::None => {
                at(HIDDEN_ADDRESS)
            }
            (Some(OpKind::Immediate32 | OpKind::Immediate32to64 | OpKind::Immediate64), _) if names.hide_absolute => {
                HIDDEN_ADDRESS.to_owned()
            }
            _ => text,
        }
    }
}
