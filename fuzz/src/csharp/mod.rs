//! C# methods that are dense with handlers. Every loop has a counter of its own, and every jump back burns fuel.

mod expressions;

use crate::code::{Code, code};
use crate::dice::Dice;

const TYPES: &str =
    "int | int | int | int | int | long | long | byte | sbyte | short | ushort | char | uint | double | float";
/// Each stands before those that it derives from.
const EXCEPTIONS: [&str; 8] = [
    "IndexOutOfRangeException",
    "OverflowException",
    "DivideByZeroException",
    "NullReferenceException",
    "First",
    "Second",
    "ArithmeticException",
    "Exception",
];
const OTHER_LOCALS: &str =
    "Small small = new() { Link = o }; Large large = new() { Link = o }; Floats floats = default;
scoped ref int r = ref Cell; int fuel = 6;\n";
/// What shows that a text has a call.
const CALLS: [&str; 9] = ["Called", "Unwinding", "Recovering", "Inlined", "Guarded", "Many", "Make", "See", "new "];
const MOST_NESTING: usize = 4;
const MOST_LOOP_NESTING: usize = 2;

#[derive(Clone)]
struct Local {
    name: String,
    ty: &'static str,
}

/// The jumps that the language allows at a place.
#[derive(Clone, Default)]
struct Exits {
    is_in_loop: bool,
    is_in_catch: bool,
    is_in_finally: bool,
    jumps: Vec<String>,
}

struct Generator {
    dice: Dice,
    locals: Vec<Local>,
    /// Of the loops around the present place.
    counters: Vec<String>,
    loops: usize,
    labels: usize,
    statements_left: usize,
    /// A try with no call is where `lazy` stores in stubs only, and where what a filter writes stays in registers.
    is_call_free: bool,
    is_in_filter: bool,
}

pub fn body(seed: u64) -> Code {
    let mut dice = Dice::new(seed);
    let count = dice.pick(&[2, 3, 5, 8, 22]);
    let locals = (0..count).map(|number| Local { name: format!("v{number}"), ty: dice.word(TYPES) }).collect();
    let statements_left = dice.pick(&[6, 12, 20, 36]);
    let (counters, is_call_free) = (Vec::new(), dice.percent(12));
    let mut generator =
        Generator { dice, locals, counters, loops: 0, labels: 0, statements_left, is_call_free, is_in_filter: false };

    let exits = Exits::default();
    let mut body = code![generator.guarded(MOST_NESTING, &exits).optional(), generator.block(MOST_NESTING, &exits)];
    if generator.dice.percent(60) {
        body = code!["try {\n", body.rising(), "} catch (Exception e) { See(e); ", generator.look(), "}\n"];
    }
    let locals = generator.locals.iter().enumerate();
    let locals = locals.map(|(number, Local { name, ty })| format!("{ty} {name} = ({ty})(p + {number}); "));
    let counters = (0..generator.loops).map(|number| format!("int i{number} = 0; "));
    code![locals.chain(counters).collect::<String>(), "\n", OTHER_LOCALS, body, generator.look(), "\nreturn 1;\n"]
}

/// Each method has a salt, which varies its arguments, and its body.
pub fn program(methods: &[(u32, String)]) -> String {
    let mut text = "using System;\nusing static Support;\n\nstatic unsafe class Generated\n{\n".to_owned();
    let mut calls = String::new();
    for (number, (salt, body)) in methods.iter().enumerate() {
        text += &format!("static long M{number}(int[] a, int[] b, Node o, int p, int q)\n{{\n{body}}}\n\n");
        calls += &format!("Run({salt}, (nint)(delegate*<int[], int[], Node, int, int, long>)&M{number});\n");
    }
    text + &format!("static void Main(string[] arguments)\n{{\nStart(arguments);\n{calls}}}\n}}\n")
}

impl Generator {
    fn local(&mut self) -> Local {
        self.dice.pick(&self.locals)
    }

    /// Tries `make` until it gives what is allowed at this place.
    fn allowed(&mut self, make: impl Fn(&mut Self) -> Code) -> Code {
        loop {
            let code = make(self);
            if !self.is_call_free || !code.has_any(&CALLS) {
                return code;
            }
        }
    }

    fn without_calls(&mut self, make: impl FnOnce(&mut Self) -> Code) -> Code {
        let was_call_free = std::mem::replace(&mut self.is_call_free, true);
        let code = make(self);
        self.is_call_free = was_call_free;
        code
    }

    /// A statement that adds a variable to the checksum.
    fn see(&self, name: &str) -> String {
        match name {
            _ if !self.is_call_free => format!("See({name}); "),
            "o" | "large.Link" => format!("Cell = Cell * 31 + ({name}?.Value ?? -1); "),
            "small" => self.see("small.B"),
            _ => format!("Cell = Cell * 31 + (int){name}; "),
        }
    }

    /// The clause of a filter, which adds `seen` to the checksum.
    fn when(&self, seen: Code, other: Code) -> Code {
        match self.is_call_free {
            true => code![" when ((((Cell = Cell * 31 + ", seen, ") ^ ", other, ") & 1) == 0)"],
            false => code![" when (Ask(", seen, ", ", other, "))"],
        }
    }

    /// Adds some of the locals to the checksum.
    fn look(&mut self) -> Code {
        let chance = self.dice.pick(&[15, 40, 90]);
        let others = ["o", "r", "p", "q", "small.A", "small", "large.A", "large.Link", "floats.X", "floats.Y"]
            .map(str::to_owned);
        let names = self.locals.iter().map(|local| (local.name.clone(), chance));
        let names =
            names.chain((0..self.loops).map(|number| (format!("i{number}"), 50))).chain(others.map(|name| (name, 12)));
        let names: Vec<(String, usize)> = names.collect();
        let seen: Vec<(String, usize)> = names.into_iter().filter(|&(_, chance)| self.dice.percent(chance)).collect();
        Code::join(seen.iter().map(|(name, _)| code![self.see(name)].optional())).optional()
    }

    fn block(&mut self, depth: usize, exits: &Exits) -> Code {
        Code::join((0..self.dice.within(1..=3)).map(|_| self.statement(depth, exits).optional()))
    }

    fn statement(&mut self, depth: usize, exits: &Exits) -> Code {
        self.statements_left = self.statements_left.saturating_sub(1);
        if depth == 0 || self.statements_left == 0 {
            return self.simple();
        }
        let inner = depth - 1;
        match self.dice.below(100) {
            0..34 => self.simple(),
            34..42 => code![
                "if (",
                self.condition(1),
                ") {\n",
                self.block(inner, exits).rising(),
                "} else {\n",
                self.block(inner, exits).rising(),
                "}\n",
            ],
            42..52 => self.jump(exits),
            52..57 => self.labelled(inner, exits),
            57..59 => self.switch(inner, exits),
            59..61 => self.two_passes(inner, exits),
            61..63 => self.without_calls(|this| this.two_passes(inner, exits)),
            63..66 if !self.is_call_free => self.injected_handler(inner, exits),
            66..80 if self.counters.len() < MOST_LOOP_NESTING => self.counted_loop(inner, exits),
            80..83 => self.without_calls(|this| this.guarded(inner, exits)),
            _ => self.guarded(inner, exits),
        }
    }

    fn simple(&mut self) -> Code {
        self.allowed(Self::any_simple)
    }

    fn any_simple(&mut self) -> Code {
        let Local { name, ty } = self.local();
        let assign = |operator: &str| format!("{name} {operator} ({ty})");
        let statement = match self.dice.below(28) {
            0..=4 => code![assign("="), self.int(2)],
            5..=9 => code![assign(self.dice.word("+= | += | -= | *=")), self.int(2)],
            10 => code![assign(self.dice.word("= | +=")), self.long(2)],
            11 if matches!(ty, "float" | "double") => code![assign(self.dice.word("= | +=")), self.double(2)],
            11 | 12 => code![assign("="), self.dice.word("0 | 1 | 5")],
            13 => code![self.dice.word(
                "o = o.Next | small.Link = o | o = small.Link | large.Link = o | o.Next = large.Link | o = null"
            )],
            14 => code!["o = new Node(", self.int(1), self.dice.word(", o) | , new Node(4, null))")],
            15 => code![self.element(), " = ", self.int(1), " & 15"],
            16 | 17 => {
                code![self.dice.word("p | q | r | Cell | o.Value | small.A | large.A | large.B"), " = ", self.int(2)]
            }
            18 => code![self.dice.word("small = MakeSmall( | large = MakeLarge("), self.int(1), ", o)"],
            19 => code![
                self.dice.word("small = default | large = default | small.B += 9999 | large.C += 77 | See(large)")
            ],
            20 => code![self.dice.word("floats.Y =  | large.D +=  | floats.X = (float)"), self.double(2)],
            21 => code![
                self.dice.word("r = ref o.Value | r = ref a[p & 15] | r = ref b[1] | r = ref new Node(p, o).Value")
            ],
            22 => code!["if (", self.condition(1), self.dice.word(") throw new First() | ) throw new Second()")],
            23 => code!["Bump(ref ", self.dice.word("p | small.A | r"), ", ", self.int(1), ")"],
            24 => code![format!("{{ var old = {name}; "), assign("="), self.int(1), "; See(old); }"],
            25 | 26 => self.in_place_overflow(),
            _ => self.look(),
        };
        code![statement, ";\n"]
    }

    /// The machine's addition destroys the old value, which a handler must still see.
    fn in_place_overflow(&mut self) -> Code {
        let Local { name, ty } = self.local();
        let term = self.dice.word("(q << 2) | (q * 3) | int.MaxValue - p | b[7] * 3");
        let target = if ty == "int" { name } else { self.dice.word("p | q | small.A").to_owned() };
        code![format!("{target} = checked({target} {} unchecked({term}))", self.dice.word("+ | + | - | *"))]
    }

    /// A filter assigns a local that only an inner finally, or the code behind a callee that recovers, will read.
    fn two_passes(&mut self, depth: usize, exits: &Exits) -> Code {
        let Local { name, ty } = self.local();
        let start =
            if self.is_call_free { "Cell /= 1 & (" } else { self.dice.word("Recovering( | Called( | Unwinding(") };
        let risk = code![start, self.int(1), "); ", self.see(&name), "\n"];
        let body = code![risk.optional(), self.block(depth, exits)];
        let body = if self.dice.percent(60) {
            code!["try {\n", body.rising(), "} finally { ", self.see(&name), "}\n"]
        } else {
            body
        };
        let (assigned, other) = (code![format!("(int)({name} = ({ty})"), self.leaf(), ")"], self.leaf());
        let filter = self.when(assigned, other);
        code!["try {\n", body.rising(), "} catch (Exception)", filter, format!(" {{ {name} = ({ty})q; }}\n")]
    }

    fn jump(&mut self, exits: &Exits) -> Code {
        let allowed = [
            ("break", exits.is_in_loop),
            ("continue", exits.is_in_loop),
            ("throw", exits.is_in_catch),
            ("return (long)v0", !exits.is_in_finally),
        ];
        let mut jumps: Vec<String> =
            allowed.iter().filter(|(_, is_allowed)| *is_allowed).map(|(jump, _)| format!(") {jump};\n")).collect();
        jumps.extend(exits.jumps.iter().cloned());
        if jumps.is_empty() { self.simple() } else { code!["if (", self.condition(1), self.dice.pick(&jumps)] }
    }

    /// A jump to the middle label makes a loop with two entries.
    fn labelled(&mut self, depth: usize, exits: &Exits) -> Code {
        self.labels += 1;
        let [start, middle, end] = ["start", "middle", "end"].map(|name| format!("{name}{}", self.labels));
        let mut exits = exits.clone();
        exits.jumps.extend([&start, &middle].map(|label| format!(" && fuel-- > 0) goto {label};\n")));
        exits.jumps.push(format!(") goto {end};\n"));
        let entry = code!["if (", self.condition(0), ") goto ", &middle, ";\n"].optional();
        let (first, second, last) =
            (self.block(depth, &exits), self.block(depth, &exits), self.jump(&exits).optional());
        code!["{\n", entry, start, ": ;\n", first, middle, ": ;\n", second, last, end, ": ;\n}\n"]
    }

    fn switch(&mut self, depth: usize, exits: &Exits) -> Code {
        let head = code!["switch (", self.int(1), " & 7) {\n"];
        let case = |number: usize| {
            code![format!("case {number}: "), self.statement(depth.min(1), exits), "break;\n"].optional()
        };
        code![head, Code::join((0..6).map(case)), "}\n"]
    }

    fn injected_handler(&mut self, depth: usize, exits: &Exits) -> Code {
        let head =
            if self.dice.percent(50) { code!["using (new Counter(", self.int(1), "))"] } else { code!["lock (a)"] };
        code![head, " {\n", self.block(depth, exits).rising(), "}\n"]
    }

    fn counted_loop(&mut self, depth: usize, exits: &Exits) -> Code {
        let counter = format!("i{}", self.loops);
        self.loops += 1;
        let head = match self.dice.below(8) {
            0 => "# = a.Length - 1; # >= 0; #--".to_owned(),
            1 => "# = 0; # <= 16; # += 2".to_owned(),
            _ => format!(
                "# = {}; # < {}; #++",
                self.dice.word("0 | 0 | 1 | p & 3"),
                self.dice.word("a.Length | a.Length | b.Length | 9 | (q & 15) | 20")
            ),
        };
        self.counters.push(counter.clone());
        // A short body with no call is what gets unrolled, and what keeps its stores in stubs.
        let body = match self.dice.percent(45) {
            true => Code::join((0..self.dice.within(1..=3)).map(|_| self.accumulation().optional())),
            false => self.block(depth, &Exits { is_in_loop: true, ..exits.clone() }),
        };
        self.counters.pop();
        code!["for (", head.replace('#', &counter), ") {\n", body, "}\n"]
    }

    fn accumulation(&mut self) -> Code {
        if self.dice.percent(15) {
            return code![self.in_place_overflow(), ";\n"];
        }
        let Local { name, ty } = self.local();
        let term = match self.dice.below(6) {
            0 => code!["checked(", self.element(), " * q)"],
            1 => self.int(1),
            2 => code![self.dice.word("o.Next.Value | (100 / q) | (p * q + 3) | b[3]")],
            _ => self.element(),
        };
        code![name, self.dice.word(" += ( |  += ( |  = ("), ty, ")", term, ";\n"]
    }

    fn guarded(&mut self, depth: usize, exits: &Exits) -> Code {
        let body = self.block(depth, exits).rising();
        let shape = self.dice.below(10);
        let mut caught: Vec<usize> = (0..if shape < 8 { self.dice.within(1..=3) } else { 0 })
            .map(|_| self.dice.below(EXCEPTIONS.len()))
            .collect();
        caught.sort_unstable();
        caught.dedup();
        let mut handlers: Vec<Code> = Vec::new();
        for exception in caught {
            let filter = self.dice.percent(35).then(|| {
                self.is_in_filter = true;
                let (seen, other) = (self.int(2), self.int(1));
                self.is_in_filter = false;
                self.when(seen, other).optional()
            });
            let inside = self.handler_body(depth, &Exits { is_in_catch: true, ..exits.clone() });
            handlers.push(code!["catch (", EXCEPTIONS[exception], ")", filter.unwrap_or_default(), inside]);
        }
        if shape >= 6 {
            handlers
                .push(code!["finally", self.handler_body(depth, &Exits { is_in_finally: true, ..Exits::default() })]);
        }
        let last = handlers.pop().expect("a try has a catch or a finally");
        code!["try {\n", body, "}\n", Code::join(handlers.into_iter().map(Code::optional)), last]
    }

    fn handler_body(&mut self, depth: usize, exits: &Exits) -> Code {
        let look = self.look();
        let rest = if self.dice.percent(55) { self.block(depth, exits) } else { Code::default() };
        code![" { ", look, "\n", rest, "}\n"]
    }
}
