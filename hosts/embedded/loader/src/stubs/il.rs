//! A small assembler for the IL that the loader makes up.

use std::ops::Range;

use jit::host::{Convention, IlType, Signature, Token};

use crate::{Class, Error, HelperCode, Loader, Method, Result, RuntimeHelper};

/// What a token in a stub stands for.
#[derive(Clone)]
pub(crate) enum Operand {
    Class(Class),
    Method(Method),
    Signature(Signature),
    /// Whatever lies at this offset from an object or an address.
    Field {
        offset: u32,
        ty: IlType,
    },
}

#[derive(Default)]
pub(crate) struct StubBody {
    pub il: Vec<u8>,
    pub locals: Vec<IlType>,
    operands: Vec<Operand>,
}

#[derive(Clone, Copy)]
#[repr(u8)]
pub(super) enum Op {
    Dup = 0x25,
    Ret = 0x2a,
    Add = 0x58,
    Sub = 0x59,
    Mul = 0x5a,
    And = 0x5f,
    LdelemRef = 0x9a,
    ConvI = 0xd3,
    ConvU = 0xe0,
}

/// One that takes a token.
#[derive(Clone, Copy)]
#[repr(u8)]
pub(super) enum TokenOp {
    Call = 0x28,
    Calli = 0x29,
    Callvirt = 0x6f,
    Ldobj = 0x71,
    Ldfld = 0x7b,
    Ldflda = 0x7c,
    Stfld = 0x7d,
    Stobj = 0x81,
    Box = 0x8c,
}

#[derive(Clone, Copy)]
#[repr(u8)]
pub(super) enum Branch {
    False = 0x39,
    True = 0x3a,
    Equal = 0x3b,
    Less = 0x3f,
    LessUnsigned = 0x44,
}

/// The end of a branch whose target is still to come.
#[must_use]
pub(super) struct Forward(usize);

pub(super) fn static_signature(parameters: &[IlType], result: Option<IlType>) -> Signature {
    let parameters = parameters.into();
    Signature { convention: Convention::Managed, has_this: false, has_context_argument: false, parameters, result }
}

impl StubBody {
    pub fn operand(&self, token: Token) -> Result<&Operand> {
        self.operands.get(token as usize).ok_or_else(|| Error::bad_image("a stub has no such operand"))
    }

    fn emit(&mut self, opcode: &[u8], operand: &[u8]) -> &mut Self {
        self.il.extend(opcode.iter().chain(operand));
        self
    }

    pub(super) fn op(&mut self, op: Op) -> &mut Self {
        self.emit(&[op as u8], &[])
    }

    pub(super) fn with(&mut self, op: TokenOp, operand: Operand) -> &mut Self {
        self.operands.push(operand);
        let token = self.operands.len() as Token - 1;
        self.emit(&[op as u8], &token.to_le_bytes())
    }

    pub(super) fn field(&mut self, op: TokenOp, offset: u32, ty: IlType) -> &mut Self {
        self.with(op, Operand::Field { offset, ty })
    }

    pub(super) fn volatile(&mut self) -> &mut Self {
        self.emit(&[0xfe, 0x13], &[])
    }

    pub(super) fn argument(&mut self, number: usize) -> &mut Self {
        self.emit(&[0xfe, 0x09], &(number as u16).to_le_bytes())
    }

    pub(super) fn arguments(&mut self, numbers: Range<usize>) -> &mut Self {
        numbers.fold(self, Self::argument)
    }

    pub(super) fn new_local(&mut self, ty: IlType) -> u8 {
        self.locals.push(ty);
        self.locals.len() as u8 - 1
    }

    pub(super) fn load(&mut self, local: u8) -> &mut Self {
        self.emit(&[0x11], &[local])
    }

    pub(super) fn store(&mut self, local: u8) -> &mut Self {
        self.emit(&[0x13], &[local])
    }

    pub(super) fn int(&mut self, value: i32) -> &mut Self {
        self.emit(&[0x20], &value.to_le_bytes())
    }

    pub(super) fn word(&mut self, value: usize) -> &mut Self {
        self.emit(&[0x21], &(value as u64).to_le_bytes()).op(Op::ConvI)
    }

    /// Replaces an object with its type handle.
    pub(super) fn type_handle(&mut self) -> &mut Self {
        self.field(TokenOp::Ldfld, 0, IlType::I64)
    }

    pub(super) fn helper(
        &mut self,
        loader: &'static Loader,
        helper: RuntimeHelper,
        parameters: &[IlType],
        result: Option<IlType>,
    ) -> Result<&mut Self> {
        let code = match loader.linker.helper(loader, helper)? {
            HelperCode::Address(address) => address,
            HelperCode::Method(method) => method.function_pointer(),
        };
        Ok(self.word(code).with(TokenOp::Calli, Operand::Signature(static_signature(parameters, result))))
    }

    /// Calls a helper that throws, unless the branch is taken.
    pub(super) fn throw_unless(
        &mut self,
        branch: Branch,
        loader: &'static Loader,
        helper: RuntimeHelper,
    ) -> Result<()> {
        let passed = self.forward(branch);
        self.helper(loader, helper, &[], None)?.land(passed);
        Ok(())
    }

    pub(super) fn forward(&mut self, branch: Branch) -> Forward {
        Forward(self.emit(&[branch as u8], &[0; 4]).il.len())
    }

    pub(super) fn land(&mut self, Forward(end): Forward) -> &mut Self {
        let distance = (self.il.len() - end) as i32;
        self.il[end - 4..end].copy_from_slice(&distance.to_le_bytes());
        self
    }

    pub(super) fn back(&mut self, branch: Branch, target: usize) -> &mut Self {
        let distance = target as i32 - (self.il.len() as i32 + 5);
        self.emit(&[branch as u8], &distance.to_le_bytes())
    }
}
