//! IL methods in the shapes that C# cannot make: faults, bare filters, thrown objects that are no exceptions, values that
//! stay on the stack across branches, stores that truncate, and every form of conversion and check.
//!
//! A statement starts and ends with an empty stack, and an expression adds one `int32`.

use crate::code::{Code, code};
use crate::dice::Dice;

const TYPES: &str = "int32 | int32 | int32 | int8 | uint8 | int16 | uint16 | bool | char";
const CAUGHT: &str = "[mscorlib]System.Object | [mscorlib]System.Exception | [mscorlib]System.ArithmeticException | \
    [mscorlib]System.IndexOutOfRangeException | [mscorlib]System.NullReferenceException | [Support]First | [Support]Node";
const CONSTANTS: &str = "0 | 1 | 2 | 3 | 7 | 200 | 40000 | -1 | -129 | 2147483647 | -2147483648";
const CONVERSIONS: &str = "conv.i1 | conv.u1 | conv.i2 | conv.u2 | conv.ovf.i1 | conv.ovf.u1 | conv.ovf.i2.un | conv.ovf.u2 | \
    conv.ovf.u4 | conv.ovf.i4.un | neg | not | conv.u8 ldc.i4.3 shl conv.ovf.u4 | conv.i conv.i4 | conv.r.un conv.r4 conv.ovf.i4";
const OPERATIONS: &str = "add | add | sub | mul | and | or | xor | add.ovf | add.ovf.un | sub.ovf | sub.ovf.un | mul.ovf | \
    mul.ovf.un | div | div.un | rem | rem.un | ceq | clt | cgt.un | ldc.i4 31 and shl | ldc.i4 31 and shr.un";
const SEE: &str = " call void [Support]Support::See(int64)\n";
const SEE_WITHOUT_CALL: &str =
    " conv.i4 ldsfld int32 [Support]Support::Cell ldc.i4 31 mul add stsfld int32 [Support]Support::Cell\n";
const SEE_NODE: &str = "ldarg o call void [Support]Support::See(class [Support]Node)\n";
const SIGNATURE: &str = "(int32[] a, int32[] b, class [Support]Node o, int32 p, int32 q)";
const MOST_NESTING: usize = 4;

/// The ways out that are allowed at a place.
#[derive(Clone, Default)]
struct Exits {
    /// Each is an instruction.
    forward: Vec<String>,
    /// Labels that `leave` may go back to while there is fuel.
    backward: Vec<String>,
}

struct Generator {
    dice: Dice,
    locals: usize,
    labels: usize,
    statements_left: usize,
    /// A try with no call is where `lazy` stores in stubs only, and where what a filter writes stays in registers.
    is_call_free: bool,
    is_in_filter: bool,
}

pub fn body(seed: u64) -> Code {
    let mut dice = Dice::new(seed);
    let locals = dice.pick(&[2, 3, 6, 18]);
    let declared: String = (0..locals).map(|number| format!("{} v{number}, ", dice.word(TYPES))).collect();
    let statements_left = dice.pick(&[6, 12, 20, 32]);
    let is_call_free = dice.percent(25);
    let mut generator = Generator { dice, locals, labels: 0, statements_left, is_call_free, is_in_filter: false };
    let exits = Exits { forward: vec!["leave done".to_owned()], backward: Vec::new() };
    code![
        format!(".maxstack 32\n.locals init ({declared}int64 wide, float32 real, int32 fuel)\nldc.i4 24 stloc fuel\n"),
        generator.guarded(MOST_NESTING, &exits).optional(),
        generator.block(MOST_NESTING, &exits),
        "done:\n",
        generator.look(),
        "ldloc wide ret\n",
    ]
}

/// Each method has a salt, which varies its arguments, and its body.
pub fn program(methods: &[(u32, String)]) -> String {
    let mut text = ".assembly extern mscorlib { .publickeytoken = (B7 7A 5C 56 19 34 E0 89) .ver 4:0:0:0 }
.assembly extern Support { }
.assembly Fuzz { }
.class abstract sealed Generated extends [mscorlib]System.Object\n{\n"
        .to_owned();
    let mut calls = String::new();
    for (number, (salt, body)) in methods.iter().enumerate() {
        text += &format!(".method static int64 M{number}{SIGNATURE}\n{{\n{body}}}\n\n");
        calls += &format!(
            "ldc.i4 {salt} ldftn int64 Generated::M{number}{SIGNATURE} call void [Support]Support::Run(int32, native int)\n"
        );
    }
    let start = "ldarg.0 call void [Support]Support::Start(string[])";
    text + &format!(".method static void Main(string[] arguments)\n{{\n.entrypoint\n{start}\n{calls}ret\n}}\n}}\n")
}

impl Generator {
    fn label(&mut self) -> String {
        self.labels += 1;
        format!("L{}", self.labels)
    }

    /// The end of a load or a store.
    fn variable(&mut self) -> String {
        match self.dice.percent(25) {
            true => self.dice.word("arg p | arg q").to_owned(),
            false => format!("loc v{}", self.dice.below(self.locals)),
        }
    }

    /// Tries `make` until it gives what is allowed in this method.
    fn allowed(&mut self, make: impl Fn(&mut Self) -> Code) -> Code {
        loop {
            let code = make(self);
            if !self.is_call_free || !code.has_any(&["call", "newobj"]) {
                return code;
            }
        }
    }

    fn int(&mut self, depth: usize) -> Code {
        self.allowed(|this| this.any_int(depth))
    }

    fn any_int(&mut self, depth: usize) -> Code {
        let inner = depth.saturating_sub(1);
        let expression = match self.dice.below(if depth == 0 { 4 } else { 20 }) {
            0 => code!["ldc.i4 ", self.dice.word(CONSTANTS)],
            1..=3 => code!["ld", self.variable()],
            4..=8 => code![self.int(inner).rising(), self.int(inner).rising(), self.dice.word(OPERATIONS)],
            9 | 10 => code![self.int(inner).rising(), self.dice.word(CONVERSIONS)],
            11 | 12 => {
                code![self.dice.word("ldarg a  | ldarg b "), self.int(inner).rising(), "ldc.i4 15 and ldelem.i4"]
            }
            13 => code!["ldarg o ldfld int32 [Support]Node::Value"],
            // In a filter, RyuJIT makes a store before what is on the stack has thrown.
            14 => code![self.int(inner).rising(), self.end_block_if(self.is_in_filter), "dup st", self.variable()],
            15 => code![self.int(inner).rising(), self.call()],
            16 => code![self.int(inner).rising(), "ldftn int32 [Support]Support::Called(int32) calli int32(int32)"],
            17 => code![self.int(inner).rising(), "conv.r8 ", self.int(inner), "conv.r8 div ckfinite conv.i4"],
            // The first value stays on the stack while one way changes it.
            _ => {
                let join = self.label();
                code![self.int(inner).rising(), self.branch(inner, &join), self.int(inner), "xor ", join, ":"]
            }
        };
        code![expression, " "].or("ldarg p ")
    }

    fn call(&mut self) -> String {
        let callee = self.dice.word("Called | Inlined | Unwinding | Recovering");
        // RyuJIT lets a filter change a local that is already on the stack.
        format!("{}call int32 [Support]Support::{callee}(int32)", self.end_block_if(callee == "Recovering"))
    }

    /// The end of a block makes the reference evaluate all that is on the stack.
    fn end_block_if(&mut self, is_needed: bool) -> String {
        if is_needed { format!("br {0} {0}: ", self.label()) } else { String::new() }
    }

    fn branch(&mut self, depth: usize, to: &str) -> Code {
        match self.dice.percent(50) {
            true => code![self.int(depth), self.dice.word("ldc.i4.1 and brtrue  | ldc.i4.3 and brfalse "), to, "\n"],
            false => code![self.int(depth), self.int(0), self.dice.word("blt  | bge.un  | bne.un  | bgt "), to, "\n"],
        }
    }

    /// Adds some of the locals to the checksum.
    fn look(&mut self) -> Code {
        let chance = self.dice.pick(&[20, 50, 90]);
        let others = ["ldarg p conv.i8", "ldarg q conv.i8", "ldloc wide", "ldloc real conv.i8"].map(str::to_owned);
        let loads = (0..self.locals).map(|number| format!("ldloc v{number} conv.i8")).chain(others);
        let (see, node) = if self.is_call_free { (SEE_WITHOUT_CALL, None) } else { (SEE, Some(SEE_NODE.to_owned())) };
        let looks = loads.map(|load| load + see).chain(node).filter(|_| self.dice.percent(chance));
        Code::join(looks.map(|look| code![look].optional())).optional()
    }

    fn block(&mut self, depth: usize, exits: &Exits) -> Code {
        Code::join((0..self.dice.within(1..=3)).map(|_| self.statement(depth, exits).optional()))
    }

    fn statement(&mut self, depth: usize, exits: &Exits) -> Code {
        self.statements_left = self.statements_left.saturating_sub(1);
        if depth == 0 || self.statements_left == 0 {
            return self.simple();
        }
        let (inner, [first, second, end]) = (depth - 1, [(); 3].map(|()| self.label()));
        match self.dice.below(100) {
            0..35 => self.simple(),
            35..48 => code![self.branch(1, &end), self.allowed(|this| this.exit(exits, &end)), "\n", end, ": nop\n"],
            48..55 => code![
                self.int(1),
                format!("ldc.i4.3 and switch ({second}, {end}, {first})\n{first}: "),
                self.block(inner, exits),
                second,
                ": ",
                self.block(inner, exits),
                end,
                ": nop\n",
            ],
            // A loop with two entries, which a `leave` can also go round.
            55..70 => {
                let mut exits = exits.clone();
                exits.backward.extend([first.clone(), second.clone()]);
                code![
                    self.branch(0, &second).optional(),
                    &first,
                    ": nop\n",
                    self.block(inner, &exits),
                    second,
                    ": nop\n",
                    self.block(inner, &exits),
                    burn_fuel(&end),
                    self.branch(0, &first),
                    end,
                    ": nop\n",
                ]
            }
            _ => self.guarded(inner, exits),
        }
    }

    fn simple(&mut self) -> Code {
        self.allowed(Self::any_simple)
    }

    fn any_simple(&mut self) -> Code {
        let statement = match self.dice.below(14) {
            0..=6 => code![self.int(2), "st", self.variable()],
            // The old value waits on the stack while the variable changes.
            7 => {
                let variable = self.variable();
                code!["ld", &variable, " ", self.int(1), "st", variable, " ", self.int(1), "add st", self.variable()]
            }
            8 => code![
                "ldloc wide ",
                self.int(1),
                self.dice.word("conv.i8 add | conv.u8 add.ovf | conv.i8 mul.ovf.un | conv.i8 sub"),
                " stloc wide"
            ],
            9 => code![self.int(1), self.dice.word("conv.r8 ldc.r8 0.1 mul | conv.r4 ldloc real add"), " stloc real"],
            10 => code![self.int(2), "pop"],
            11 => code!["ldarg o ldfld class [Support]Node [Support]Node::Next starg o"],
            12 => code![self.new_node(), "starg o"],
            _ => self.look(),
        };
        code![statement, "\n"]
    }

    fn new_node(&mut self) -> Code {
        code![self.int(1), "ldarg o newobj instance void [Support]Node::.ctor(int32, class [Support]Node) "]
    }

    /// It may go on at `otherwise`.
    fn exit(&mut self, exits: &Exits, otherwise: &str) -> Code {
        match self.dice.below(10) {
            0 | 1 => code![self.new_node(), "throw"],
            2 => code![self.dice.word("newobj instance void [Support]First::.ctor() throw | ldnull throw")],
            3..=5 if !exits.backward.is_empty() => {
                code![burn_fuel(otherwise), "leave ", self.dice.pick(&exits.backward)]
            }
            // What is on the stack is dropped.
            6 => code![self.int(1), self.dice.pick(&exits.forward)],
            _ => code![self.dice.pick(&exits.forward)],
        }
    }

    /// Each clause has a directive of its own. Given several handlers at once, Mono's `ilasm` can mix up their kinds.
    fn guarded(&mut self, depth: usize, exits: &Exits) -> Code {
        let [start, stop, end] = [(); 3].map(|()| self.label());
        // Only the handler itself can end with `endfinally`.
        let outer = exits.forward.iter().filter(|exit| exit.starts_with("leave")).cloned().collect();
        let inside = Exits { forward: outer, backward: exits.backward.clone() }.with(&format!("leave {end}"));
        let protected = code![&start, ": nop\n", self.block(depth, &inside), "leave ", &end, "\n", &stop, ":\n"];
        let mut handlers = match self.dice.percent(40) {
            true => vec![self.cleanup(depth)],
            false => (0..self.dice.within(1..=3)).map(|_| self.catch(depth, &inside, &end)).collect(),
        };
        handlers.iter_mut().for_each(|(_, clause)| *clause = format!(".try {start} to {stop} {clause}\n"));
        // A clause follows those within it, so a handler that stands before its try is apart from its clause.
        let whole = if self.dice.percent(15) {
            let (bodies, clauses): (Vec<Code>, String) = handlers.into_iter().unzip();
            code!["br ", start, "\n", Code::join(bodies), protected, clauses]
        } else {
            code![
                "nop\n",
                protected,
                Code::join(handlers.into_iter().map(|(body, clause)| code![body, clause].optional()))
            ]
        };
        code![whole, end, ": nop\n"]
    }

    /// This and the next give a handler's code, and the end of its clause.
    fn cleanup(&mut self, depth: usize) -> (Code, String) {
        let ([start, stop], exits) = ([(); 2].map(|()| self.label()), Exits::default().with("endfinally"));
        let clause = format!("{} handler {start} to {stop}", self.dice.word("fault | fault | finally"));
        (code![start, ": nop\n", self.handler_body(depth, &exits), "endfinally\n", stop, ":\n"], clause)
    }

    fn catch(&mut self, depth: usize, exits: &Exits, end: &str) -> (Code, String) {
        let [filter, start, stop] = [(); 3].map(|()| self.label());
        let (test, kind) = if self.dice.percent(55) {
            (Code::default(), format!("catch {}", self.dice.word(CAUGHT)))
        } else {
            let first = self.dice.word(": pop ldc.i4.0  | : isinst [Support]Node ldnull cgt.un ");
            self.is_in_filter = true;
            let test = code![&filter, first, self.simple().optional(), self.int(2), "xor ldc.i4.1 and endfilter\n"];
            self.is_in_filter = false;
            (test, format!("filter {filter}"))
        };
        let clause = format!("{kind} handler {start} to {stop}");
        let body = self.handler_body(depth, &exits.with("rethrow"));
        (code![test, start, ": pop\n", body, "leave ", end, "\n", stop, ":\n"], clause)
    }

    fn handler_body(&mut self, depth: usize, exits: &Exits) -> Code {
        code![self.look(), if self.dice.percent(55) { self.block(depth, exits) } else { Code::default() }]
    }
}

impl Exits {
    fn with(&self, exit: &str) -> Self {
        let mut exits = self.clone();
        exits.forward.push(exit.to_owned());
        exits
    }
}

fn burn_fuel(when_empty: &str) -> String {
    format!("ldloc fuel ldc.i4.1 sub dup stloc fuel ldc.i4.0 ble {when_empty}\n")
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    #[test]
    fn no_simplification_joins_two_words() {
        for body in (0..3).map(super::body) {
            let text = format!("{body} ldarg p");
            let words: HashSet<&str> = text.split_whitespace().collect();
            for simpler in body.simplifications().iter().map(ToString::to_string) {
                assert_eq!(simpler.split_whitespace().find(|word| !words.contains(word)), None);
            }
        }
    }
}
