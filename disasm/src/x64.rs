//! Decoding x86-64, and writing it in Intel syntax.

use iced_x86::{
    Decoder, DecoderOptions, Formatter, InstructionInfoFactory, InstructionInfoOptions, IntelFormatter,
    MemorySizeOptions, Mnemonic, OpAccess, OpKind, Register,
};

use jit::output::CompiledMethod;

const RBP: u8 = 5;
/// What RyuJIT's diffable listings print for an address.
const HIDDEN_ADDRESS: &str = "0xD1FFAB1E";

pub struct Instruction(iced_x86::Instruction);

/// An access to the stack, other than the one that a push, pop, call or return implies.
pub struct StackAccess {
    pub loads: bool,
    pub stores: bool,
    /// Set where the address is a constant distance from the frame register.
    pub frame_offset: Option<i32>,
}

/// What to print in place of an instruction's addresses.
pub struct Names<'a> {
    /// For the target of a branch or of a `rip`-relative operand.
    pub target: Option<&'a str>,
    pub hide_absolute: bool,
}

pub fn decode(method: &CompiledMethod) -> Vec<Instruction> {
    Decoder::new(64, &method.code, DecoderOptions::NONE).into_iter().map(Instruction).collect()
}

pub fn frame_register_name(register: u8) -> &'static str {
    if register == RBP { "rbp" } else { "rsp" }
}

impl Instruction {
    pub fn start(&self) -> u32 {
        self.0.ip32()
    }

    pub fn end(&self) -> u32 {
        self.0.next_ip32()
    }

    pub fn is_push_or_pop(&self) -> bool {
        matches!(self.0.mnemonic(), Mnemonic::Push | Mnemonic::Pop)
    }

    /// The offset that a branch or a `rip`-relative operand names, before relocation.
    pub fn relative_target(&self) -> Option<u32> {
        if self.0.op0_kind() == OpKind::NearBranch64 {
            Some(self.0.near_branch_target() as u32)
        } else {
            self.0.is_ip_rel_memory_operand().then(|| self.0.ip_rel_memory_address() as u32)
        }
    }

    pub fn stack_access(&self, frame_register: Option<u8>) -> Option<StackAccess> {
        let operand = self.0.op_kinds().position(|kind| kind == OpKind::Memory)?;
        let base = self.0.memory_base();
        let from_frame = base.is_gpr64() && Some(base.number() as u8) == frame_register;
        if !from_frame && base != Register::RSP {
            return None;
        }
        let options = InstructionInfoOptions::NO_MEMORY_USAGE | InstructionInfoOptions::NO_REGISTER_USAGE;
        let (loads, stores) =
            match InstructionInfoFactory::new().info_options(&self.0, options).op_access(operand as u32) {
                OpAccess::Read | OpAccess::CondRead => (true, false),
                OpAccess::Write | OpAccess::CondWrite => (false, true),
                OpAccess::ReadWrite | OpAccess::ReadCondWrite => (true, true),
                OpAccess::None | OpAccess::NoMemAccess => return None,
            };
        let is_constant = from_frame && self.0.memory_index() == Register::None;
        Some(StackAccess { loads, stores, frame_offset: is_constant.then(|| self.0.memory_displacement32() as i32) })
    }
}

pub struct Printer(IntelFormatter);

impl Printer {
    pub fn new() -> Self {
        let mut formatter = IntelFormatter::new();
        let options = formatter.options_mut();
        options.set_hex_prefix("0x");
        options.set_hex_suffix("");
        options.set_signed_immediate_operands(true);
        options.set_memory_size_options(MemorySizeOptions::Always);
        Self(formatter)
    }

    pub fn print(&mut self, Instruction(instruction): &Instruction, names: &Names) -> String {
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
