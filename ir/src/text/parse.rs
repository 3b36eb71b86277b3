//! Reads the text form. The result may still fail [`verify`](crate::verify).

use cranelift_entity::EntityRef;
use rustc_hash::FxHashSet;

use super::tokens::{Parsed, Tokens, entity, integer, numbered, quoted};
use crate::{
    Access, Address, Alias, Arg, AtomicOp, BinaryOp, Block, Call, Callee, CheckedOp, Cond, Effects, Fault, Field,
    Function, Handler, HandlerKind, HomeData, Layout, Memory, Op, Origin, ParamType, ParseError, Phi, Place, Region,
    RegionKind, Signature, SlotData, SlotRole, Source, Symbol, Terminator, Test, Type, UnaryOp, Value,
};

pub fn parse(text: &str) -> Result<Function, ParseError> {
    let mut lines = Tokens::lines(text);
    let mut first = lines.next().ok_or(ParseError { line: 1, message: "expected `function`".to_owned() })?;
    let mut parser = Parser { function: header(&mut first)?, block: None, labelled: FxHashSet::default() };
    parser.reserve_entities(text);
    for mut tokens in lines {
        parser.line(&mut tokens)?;
        tokens.finish()?;
    }
    Ok(parser.function)
}

fn header(t: &mut Tokens) -> Parsed<Function> {
    let param = |t: &mut Tokens| {
        t.require("a type", |token| {
            Type::from_keyword(token).map(ParamType::Scalar).or(entity(token, "layout").map(ParamType::Struct))
        })
    };
    t.expect("function")?;
    let params = t.list(param)?;
    let result = t.eat("->").then(|| param(t)).transpose()?;
    let mut function = Function::new(Signature { params, has_this: t.eat("this"), result });
    function.is_ssa = t.eat("ssa");
    function.kept_context = t.eat("context").then(|| t.number()).transpose()?;
    t.finish()?;
    Ok(function)
}

fn origin(t: &mut Tokens) -> Origin {
    let read = |token| {
        let name = quoted(token)?;
        let (name, field) = name.split_once('+').map_or((name, None), |(name, field)| (name, field.parse().ok()));
        let source = match name {
            "this" => Source::This,
            "tmp" => Source::Temporary,
            _ => numbered(name, "arg").map(Source::Argument).or(numbered(name, "loc").map(Source::Local))?,
        };
        Some(Origin { source, field })
    };
    t.accept(read).unwrap_or_default()
}

fn place(token: &str) -> Option<Place> {
    let in_register = numbered(token, "int").map(Place::Integer).or(numbered(token, "float").map(Place::Float));
    let in_register = in_register.or(numbered(token, "hidden").map(Place::Hidden));
    in_register.or(numbered(token, "stack").map(Place::Stack)).or((token == "buffer").then_some(Place::ReturnBuffer))
}

fn memory(t: &mut Tokens) -> Parsed<Memory> {
    let alias = t.require("an alias class", Alias::from_keyword)?;
    Ok(Memory { alias, may_fault: t.eat("fault"), volatile: t.eat("volatile") })
}

fn access(t: &mut Tokens) -> Parsed<Access> {
    t.require("an access type", Access::from_keyword)
}

fn region_kind(t: &mut Tokens, kind: &str) -> Parsed<RegionKind> {
    if kind == "try" {
        let mut handlers = Vec::new();
        while !t.peek().is_empty() {
            let kind = match t.take() {
                "catch" => HandlerKind::Catch(t.number()?),
                "filter" => HandlerKind::Filter(t.entity("block")?),
                "finally" => HandlerKind::Finally,
                "fault" => HandlerKind::Fault,
                other => return t.error(format!("`{other}` is no kind of handler")),
            };
            handlers.push(Handler { kind, entry: t.entity("block")?, il_offset: 0 });
        }
        return Ok(RegionKind::Try(handlers));
    }
    t.expect("of")?;
    let of = t.entity("region")?;
    match kind {
        "handler" => Ok(RegionKind::Handler { of }),
        "filter" => Ok(RegionKind::Filter { of }),
        other => t.error(format!("`{other}` is no kind of region")),
    }
}

struct Parser {
    function: Function,
    /// The block that has a label but no terminator yet.
    block: Option<Block>,
    labelled: FxHashSet<Block>,
}

impl Parser {
    /// Makes every variable and block first, so that each keeps the number that it has in the text.
    fn reserve_entities(&mut self, text: &str) {
        for mut tokens in Tokens::lines(text) {
            for token in std::iter::repeat_with(|| tokens.take()).take_while(|token| !token.is_empty()) {
                while entity::<Value>(token, "v").is_some_and(|value| !self.function.values.is_valid(value)) {
                    self.function.add_temporary(Type::I32);
                }
                while entity::<Block>(token, "block").is_some_and(|block| !self.function.blocks.is_valid(block)) {
                    self.function.add_block(Region::ROOT);
                }
            }
        }
    }

    fn line(&mut self, t: &mut Tokens) -> Parsed<()> {
        if let Some(block) = t.accept(|token| entity::<Block>(token, "block")) {
            if !self.labelled.insert(block) {
                return t.error(format!("`{block}` has two labels"));
            }
            let data = &mut self.function.blocks[block];
            data.region = if t.eat("in") { t.entity("region")? } else { Region::ROOT };
            data.cold = t.eat("cold");
            self.block = Some(block);
            return t.expect(":");
        }
        match self.block {
            Some(block) => self.statement(t, block),
            None if self.labelled.is_empty() => self.declaration(t),
            None => t.require("a block's label", |_| None),
        }
    }

    fn declaration(&mut self, t: &mut Tokens) -> Parsed<()> {
        let name = t.take();
        t.expect("=")?;
        let function = &mut self.function;
        let declared = match name.trim_end_matches(|c: char| c.is_ascii_digit()) {
            "layout" => {
                let size = t.expect("size").and_then(|()| t.number())?;
                let align = t.expect("align").and_then(|()| t.number())?;
                let fields = t.list(|t| Ok(Field { offset: t.number()?, access: access(t)? }))?;
                let layout = Layout { size, align, fields, opaque: t.eat("opaque"), in_memory: t.eat("memory") };
                function.layouts.push(layout).to_string()
            }
            "symbol" => {
                let address = t.number::<i64>()? as u64;
                let name = t.require("a name in quotes", quoted)?.to_owned();
                function.symbols.push(Symbol { address, name, near: t.eat("near") }).to_string()
            }
            "slot" => {
                let (layout, origin) = (t.entity("layout")?, origin(t));
                let role = if t.eat("pinned") { SlotRole::Pinned } else { SlotRole::Local };
                let role = if t.eat("return_address") { SlotRole::ReturnAddress } else { role };
                let role = if t.eat("incoming") { SlotRole::Incoming(t.number()?) } else { role };
                function.slots.push(SlotData { layout, role, origin }).to_string()
            }
            "home" => function
                .homes
                .push(HomeData { ty: t.require("a type", Type::from_keyword)?, origin: origin(t) })
                .to_string(),
            "region" => {
                let kind = t.take();
                let parent = t.expect("in").and_then(|()| t.entity("region"))?;
                function.add_region(parent, region_kind(t, kind)?).to_string()
            }
            _ => return t.error(format!("`{name}` cannot be declared")),
        };
        if declared == name { Ok(()) } else { t.error(format!("expected `{declared}` next, found `{name}`")) }
    }

    fn statement(&mut self, t: &mut Tokens, block: Block) -> Parsed<()> {
        let dst = t.accept(|token| entity::<Value>(token, "v"));
        if let Some(dst) = dst {
            t.expect(":")?;
            let data = &mut self.function.values[dst];
            data.ty = t.require("a type", Type::from_keyword)?;
            data.origin = data.origin.min(origin(t));
            data.non_null = t.eat("nonnull");
            t.expect("=")?;
            if t.eat("phi") {
                let args = t.list(|t| Ok((t.entity("block")?, self.value(t)?)))?;
                let home = t.accept(|token| entity(token, "home"));
                self.function.blocks[block].phis.push(Phi { dst, args, home });
                return Ok(());
            }
        }
        let word = t.take();
        if let Some(terminator) = self.terminator(t, word)? {
            if dst.is_some() {
                return t.error(format!("`{word}` has no result"));
            }
            self.function.blocks[block].terminator = terminator;
            self.block = None;
        } else {
            let op = self.op(t, word)?;
            let il_offset = if t.eat("@") { t.number()? } else { 0 };
            self.function.push(block, dst, op, il_offset);
        }
        Ok(())
    }

    fn value(&mut self, t: &mut Tokens) -> Parsed<Value> {
        if t.eat("&") {
            let slot = t.entity("slot")?;
            let offset = if t.eat(":") { t.number()? } else { 0 };
            return Ok(self.function.slot_address(slot, offset));
        }
        if let Some(symbol) = t.accept(|token| entity(token, "symbol")) {
            t.expect(":")?;
            return Ok(self.function.symbol_value(t.require("a type", Type::from_keyword)?, symbol));
        }
        t.require("a value", |token| entity(token, "v").or_else(|| self.constant(token)))
    }

    fn constant(&mut self, token: &str) -> Option<Value> {
        let suffixed = [Type::I64, Type::F32, Type::F64, Type::Byref, Type::Ref];
        let split = suffixed.into_iter().find_map(|ty| Some((token.strip_suffix(ty.keyword())?, ty)));
        let bits = match split.unwrap_or((token, Type::I32)) {
            (digits, Type::F32) if !digits.starts_with("0x") => i64::from(digits.parse::<f32>().ok()?.to_bits()),
            (digits, Type::F64) if !digits.starts_with("0x") => digits.parse::<f64>().ok()?.to_bits() as i64,
            (digits, _) => integer(digits)?,
        };
        Some(self.function.constant(split.map_or(Type::I32, |(_, ty)| ty), bits))
    }

    fn next_value(&mut self, t: &mut Tokens) -> Parsed<Value> {
        t.expect(",")?;
        self.value(t)
    }

    fn test(&mut self, t: &mut Tokens) -> Parsed<Test> {
        Ok(Test::new(t.require("a condition", Cond::from_keyword)?, self.value(t)?, self.next_value(t)?))
    }

    fn address(&mut self, t: &mut Tokens) -> Parsed<Address> {
        t.expect("[")?;
        let mut address = Address::new(self.value(t)?, 0);
        while t.eat("+") {
            let term = self.value(t)?;
            match self.function.constant_of(term) {
                _ if t.eat("*") => (address.index, address.scale) = (Some(term), t.number()?),
                Some(offset) if let Ok(offset) = offset.try_into() => address.offset = offset,
                Some(_) => return t.error("an offset must fit in 32 bits".to_owned()),
                None => return t.error("an index needs a scale".to_owned()),
            }
        }
        t.expect("]")?;
        Ok(address)
    }

    fn arg(&mut self, t: &mut Tokens) -> Parsed<Arg> {
        let place = t.accept(place);
        Ok(match (place, t.accept(|token| entity(token, "layout"))) {
            (None, None) => Arg::Value(self.value(t)?),
            (None, Some(layout)) => Arg::Struct(self.value(t)?, layout),
            (Some(place), None) => Arg::Placed(place, access(t)?, self.value(t)?),
            (Some(Place::Stack(offset)), Some(layout)) => Arg::StackStruct(offset, self.value(t)?, layout),
            (Some(_), Some(_)) => return t.error("a whole struct cannot be in a register".to_owned()),
        })
    }

    fn call(&mut self, t: &mut Tokens) -> Parsed<Box<Call>> {
        let callee = if t.eat("dispatch") {
            Callee::Dispatch(self.value(t)?)
        } else if t.peek() == "[" {
            self.address(t).map(|cell| Callee::Cell(cell.base, cell.offset))?
        } else {
            Callee::Code(self.value(t)?)
        };
        let args = t.list(|t| self.arg(t))?;
        let mut call = Call::new(callee, args, t.accept(Effects::from_keyword).unwrap_or(Effects::Any));
        call.has_this = t.eat("this");
        if t.eat("->") {
            let layout = t.entity("layout")?;
            call.struct_result = Some((self.value(t)?, layout));
        }
        Ok(Box::new(call))
    }

    fn op(&mut self, t: &mut Tokens, word: &str) -> Parsed<Op> {
        Ok(match word {
            _ if let Some(op) = UnaryOp::from_keyword(word) => Op::Unary(op, self.value(t)?),
            _ if let Some(op) = BinaryOp::from_keyword(word) => Op::Binary(op, self.value(t)?, self.next_value(t)?),
            _ if let Some(op) = CheckedOp::from_keyword(word) => Op::Checked(op, self.value(t)?, self.next_value(t)?),
            _ if let Some(op) = AtomicOp::from_keyword(word) => {
                Op::Atomic { op, address: self.value(t)?, value: self.next_value(t)? }
            }
            "copy" => Op::Copy(self.value(t)?),
            "compare" => Op::Compare(self.test(t)?),
            "select" => Op::Select(self.test(t)?, self.next_value(t)?, self.next_value(t)?),
            "check" => {
                Op::Check(self.test(t)?, t.expect("else").and_then(|()| t.require("a fault", Fault::from_keyword))?)
            }
            "nullcheck" => Op::NullCheck(self.value(t)?),
            "address" => Op::AddressOf(self.address(t)?),
            "load" => Op::Load(access(t)?, self.address(t)?, memory(t)?),
            "store" => Op::Store(access(t)?, self.address(t)?, self.next_value(t)?, memory(t)?),
            "copyblock" => Op::CopyBlock {
                layout: t.entity("layout")?,
                to: self.address(t)?,
                from: t.expect(",").and_then(|()| self.address(t))?,
            },
            "zeroblock" => Op::ZeroBlock { layout: t.entity("layout")?, to: self.address(t)? },
            "cmpxchg" => Op::CompareExchange {
                address: self.value(t)?,
                expected: self.next_value(t)?,
                value: self.next_value(t)?,
            },
            "fence" => Op::Fence,
            "bump" => Op::Bump {
                buffer: t.number()?,
                class: self.next_value(t)?,
                bytes: self.next_value(t)?,
                length: t.eat(",").then(|| self.value(t)).transpose()?,
            },
            "stackalloc" => Op::StackAlloc { bytes: self.value(t)?, zeroed: t.eat("zeroed") },
            "call" => Op::Call(self.call(t)?),
            "keepalive" => Op::KeepAlive(self.value(t)?),
            "exception" => Op::ExceptionObject,
            "param" => Op::Param(t.number()?),
            "structparam" => Op::StructParam(t.number()?, after_comma(t, "slot")?),
            "incoming" => Op::Incoming(t.require("a place", place)?),
            "result" => Op::CallResult(t.require("a place", place)?),
            "define" => Op::Define(t.entity("home")?, self.next_value(t)?),
            "reload" => Op::Reload(t.entity("home")?),
            _ => return t.error(format!("`{word}` is no instruction")),
        })
    }

    fn terminator(&mut self, t: &mut Tokens, word: &str) -> Parsed<Option<Terminator>> {
        Ok(Some(match word {
            "jump" => Terminator::Jump(t.entity("block")?),
            "branch" => Terminator::Branch {
                test: self.test(t)?,
                then: after_comma(t, "block")?,
                otherwise: after_comma(t, "block")?,
            },
            "switch" => Terminator::Switch {
                value: self.value(t)?,
                cases: t.list(|t| t.entity("block"))?,
                default: t.entity("block")?,
            },
            "return" => {
                let mut results = smallvec::SmallVec::new();
                while !t.peek().is_empty() && (results.is_empty() || t.eat(",")) {
                    results.push(self.arg(t)?);
                }
                Terminator::Return(results)
            }
            "tailcall" => Terminator::TailCall(self.call(t)?),
            "unreachable" => Terminator::Unreachable,
            "callfinally" => Terminator::CallFinally { of: t.entity("region")?, then: after_comma(t, "block")? },
            "endfinally" => Terminator::EndFinally,
            "endfilter" => Terminator::EndFilter(self.value(t)?),
            "endcatch" => Terminator::EndCatch { resume: t.entity("block")? },
            _ => return Ok(None),
        }))
    }
}

fn after_comma<T: EntityRef>(t: &mut Tokens, prefix: &str) -> Parsed<T> {
    t.expect(",")?;
    t.entity(prefix)
}
