//! Prints the text form.

use std::fmt::{self, Display, Formatter};

use crate::{
    Address, Arg, Block, Call, Callee, FlowGraph, Function, HandlerKind, Memory, Op, Origin, ParamType, Place, Region,
    RegionKind, SlotRole, Terminator, Test, Type, Value, ValueKind,
};

impl Display for Function {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let printer = Printer(self);
        printer.header(f)?;
        printer.declarations(f)?;
        let graph = FlowGraph::new(self);
        self.blocks.keys().filter(|&block| graph.is_reachable(block)).try_for_each(|block| printer.block(f, block))
    }
}

impl Display for ParamType {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Scalar(ty) => ty.fmt(f),
            Self::Struct(layout) => layout.fmt(f),
        }
    }
}

impl Display for Place {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Integer(number) => write!(f, "int{number}"),
            Self::Float(number) => write!(f, "float{number}"),
            Self::Stack(offset) => write!(f, "stack{offset}"),
            Self::Hidden(number) => write!(f, "hidden{number}"),
            Self::ReturnBuffer => write!(f, "buffer"),
        }
    }
}

impl Display for Memory {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}{}", self.alias, flag(self.may_fault, "fault"), flag(self.volatile, "volatile"))
    }
}

fn flag(is_set: bool, word: &str) -> String {
    if is_set { format!(" {word}") } else { String::new() }
}

fn named(origin: Origin) -> String {
    flag(origin != Origin::default(), &format!("\"{origin}\""))
}

fn list<T>(items: impl IntoIterator<Item = T>, show: impl FnMut(T) -> String) -> String {
    items.into_iter().map(show).collect::<Vec<String>>().join(", ")
}

struct Printer<'a>(&'a Function);

impl Printer<'_> {
    fn header(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let signature = &self.0.signature;
        write!(f, "function ({})", list(&signature.params, ParamType::to_string))?;
        signature.result.map_or(Ok(()), |result| write!(f, " -> {result}"))?;
        write!(f, "{}{}", flag(signature.has_this, "this"), flag(self.0.is_ssa, "ssa"))?;
        self.0.kept_context.map_or(Ok(()), |param| write!(f, " context {param}"))?;
        writeln!(f)
    }

    fn declarations(&self, f: &mut Formatter<'_>) -> fmt::Result {
        for (id, layout) in &self.0.layouts {
            let fields = list(&layout.fields, |field| format!("{} {}", field.offset, field.access));
            let flags = flag(layout.opaque, "opaque") + &flag(layout.in_memory, "memory");
            writeln!(f, "{id} = size {} align {} ({fields}){flags}", layout.size, layout.align)?;
        }
        for (id, symbol) in &self.0.symbols {
            let name = symbol.name.replace(|c: char| c == '"' || c.is_control(), "'");
            writeln!(f, "{id} = {:#x} \"{name}\"{}", symbol.address, flag(symbol.near, "near"))?;
        }
        for (id, slot) in &self.0.slots {
            let role = match slot.role {
                SlotRole::Local => String::new(),
                SlotRole::Pinned => " pinned".to_owned(),
                SlotRole::ReturnAddress => " return_address".to_owned(),
                SlotRole::Incoming(offset) => format!(" incoming {offset}"),
            };
            writeln!(f, "{id} = {}{}{role}", slot.layout, named(slot.origin))?;
        }
        for (id, home) in &self.0.homes {
            writeln!(f, "{id} = {}{}", home.ty, named(home.origin))?;
        }
        for (id, region) in &self.0.regions {
            let parent = region.parent;
            match &region.kind {
                RegionKind::Root => {}
                RegionKind::Handler { of } => writeln!(f, "{id} = handler in {parent} of {of}")?,
                RegionKind::Filter { of } => writeln!(f, "{id} = filter in {parent} of {of}")?,
                RegionKind::Try(handlers) => {
                    write!(f, "{id} = try in {parent}")?;
                    for handler in handlers {
                        match handler.kind {
                            HandlerKind::Catch(token) => write!(f, " catch {token:#x}"),
                            HandlerKind::Filter(entry) => write!(f, " filter {entry}"),
                            HandlerKind::Finally => write!(f, " finally"),
                            HandlerKind::Fault => write!(f, " fault"),
                        }?;
                        write!(f, " {}", handler.entry)?;
                    }
                    writeln!(f)?;
                }
            }
        }
        Ok(())
    }

    fn block(&self, f: &mut Formatter<'_>, block: Block) -> fmt::Result {
        let data = &self.0.blocks[block];
        let region = flag(data.region != Region::ROOT, &format!("in {}", data.region));
        writeln!(f, "{block}{region}{}:", flag(data.cold, "cold"))?;
        for phi in &data.phis {
            let args = list(&phi.args, |&(from, value)| format!("{from} {}", self.value(value)));
            let home = phi.home.map_or(String::new(), |home| format!(" {home}"));
            writeln!(f, "    {} = phi ({args}){home}", self.destination(phi.dst))?;
        }
        for inst in &data.insts {
            let dst = inst.dst.map_or(String::new(), |dst| self.destination(dst) + " = ");
            writeln!(
                f,
                "    {dst}{}{}",
                self.op(&inst.op),
                flag(inst.il_offset != 0, &format!("@{}", inst.il_offset))
            )?;
        }
        writeln!(f, "    {}", self.terminator(&data.terminator))
    }

    fn destination(&self, value: Value) -> String {
        let data = self.0.values[value];
        format!("{value}:{}{}{}", data.ty, named(data.origin), flag(data.non_null, "nonnull"))
    }

    fn value(&self, value: Value) -> String {
        let data = self.0.values[value];
        match (data.kind, data.ty) {
            (ValueKind::Variable, _) => value.to_string(),
            (ValueKind::Constant(bits), Type::I32) => bits.to_string(),
            (ValueKind::Constant(bits), Type::F32) if f32::from_bits(bits as u32).is_finite() => {
                format!("{:?}f32", f32::from_bits(bits as u32))
            }
            (ValueKind::Constant(bits), Type::F64) if f64::from_bits(bits as u64).is_finite() => {
                format!("{:?}f64", f64::from_bits(bits as u64))
            }
            (ValueKind::Constant(bits), ty) if ty.is_float() => format!("{bits:#x}{ty}"),
            (ValueKind::Constant(bits), ty) => format!("{bits}{ty}"),
            (ValueKind::Symbol(symbol), ty) => format!("{symbol}:{ty}"),
            (ValueKind::SlotAddress(slot, 0), _) => format!("&{slot}"),
            (ValueKind::SlotAddress(slot, offset), _) => format!("&{slot}:{offset}"),
        }
    }

    fn values<const N: usize>(&self, values: [Value; N]) -> String {
        list(values, |value| self.value(value))
    }

    fn test(&self, test: Test) -> String {
        format!("{} {}", test.cond, self.values([test.left, test.right]))
    }

    fn address(&self, address: Address) -> String {
        let index =
            address.index.map_or(String::new(), |index| format!(" + {} * {}", self.value(index), address.scale));
        format!("[{}{index}{}]", self.value(address.base), flag(address.offset != 0, &format!("+ {}", address.offset)))
    }

    fn arg(&self, arg: &Arg) -> String {
        let value = self.value(arg.value());
        match arg {
            Arg::Value(_) => value,
            Arg::Struct(_, layout) => format!("{layout} {value}"),
            Arg::Placed(place, access, _) => format!("{place} {access} {value}"),
            Arg::StackStruct(offset, _, layout) => format!("stack{offset} {layout} {value}"),
        }
    }

    fn call(&self, call: &Call) -> String {
        let callee = match call.callee {
            Callee::Code(code) => self.value(code),
            Callee::Cell(base, offset) => self.address(Address::new(base, offset)),
            Callee::Dispatch(cell) => format!("dispatch {}", self.value(cell)),
        };
        let result =
            call.struct_result.map_or(String::new(), |(to, layout)| format!(" -> {layout} {}", self.value(to)));
        let args = list(&call.args, |arg| self.arg(arg));
        format!("{callee} ({args}) {}{}{result}", call.effects, flag(call.has_this, "this"))
    }

    fn op(&self, op: &Op) -> String {
        match *op {
            Op::Copy(a) => format!("copy {}", self.value(a)),
            Op::Unary(op, a) => format!("{op} {}", self.value(a)),
            Op::Binary(op, a, b) => format!("{op} {}", self.values([a, b])),
            Op::Checked(op, a, b) => format!("{op} {}", self.values([a, b])),
            Op::Compare(test) => format!("compare {}", self.test(test)),
            Op::Select(test, a, b) => format!("select {}, {}", self.test(test), self.values([a, b])),
            Op::Check(test, fault) => format!("check {} else {fault}", self.test(test)),
            Op::NullCheck(a) => format!("nullcheck {}", self.value(a)),
            Op::AddressOf(address) => format!("address {}", self.address(address)),
            Op::Load(access, address, memory) => format!("load {access} {} {memory}", self.address(address)),
            Op::Store(access, address, value, memory) => {
                format!("store {access} {}, {} {memory}", self.address(address), self.value(value))
            }
            Op::CopyBlock { to, from, layout } => {
                format!("copyblock {layout} {}, {}", self.address(to), self.address(from))
            }
            Op::ZeroBlock { to, layout } => format!("zeroblock {layout} {}", self.address(to)),
            Op::Atomic { op, address, value } => format!("{op} {}", self.values([address, value])),
            Op::CompareExchange { address, expected, value } => {
                format!("cmpxchg {}", self.values([address, expected, value]))
            }
            Op::Fence => "fence".to_owned(),
            Op::StackAlloc { bytes, zeroed } => format!("stackalloc {}{}", self.value(bytes), flag(zeroed, "zeroed")),
            Op::Bump { buffer, class, bytes, length } => {
                format!("bump {buffer}, {}", list([class, bytes].into_iter().chain(length), |value| self.value(value)))
            }
            Op::Call(ref call) => format!("call {}", self.call(call)),
            Op::KeepAlive(a) => format!("keepalive {}", self.value(a)),
            Op::ExceptionObject => "exception".to_owned(),
            Op::Param(index) => format!("param {index}"),
            Op::StructParam(index, slot) => format!("structparam {index}, {slot}"),
            Op::Incoming(place) => format!("incoming {place}"),
            Op::CallResult(place) => format!("result {place}"),
            Op::Define(home, a) => format!("define {home}, {}", self.value(a)),
            Op::Reload(home) => format!("reload {home}"),
        }
    }

    fn terminator(&self, terminator: &Terminator) -> String {
        match terminator {
            Terminator::Jump(next) => format!("jump {next}"),
            Terminator::Branch { test, then, otherwise } => format!("branch {}, {then}, {otherwise}", self.test(*test)),
            Terminator::Switch { value, cases, default } => {
                format!("switch {} ({}) {default}", self.value(*value), list(cases, Block::to_string))
            }
            Terminator::Return(results) => {
                format!("return {}", list(results, |result| self.arg(result))).trim_end().to_owned()
            }
            Terminator::TailCall(call) => format!("tailcall {}", self.call(call)),
            Terminator::Unreachable => "unreachable".to_owned(),
            Terminator::CallFinally { of, then } => format!("callfinally {of}, {then}"),
            Terminator::EndFinally => "endfinally".to_owned(),
            Terminator::EndFilter(value) => format!("endfilter {}", self.value(*value)),
            Terminator::EndCatch { resume } => format!("endcatch {resume}"),
        }
    }
}
