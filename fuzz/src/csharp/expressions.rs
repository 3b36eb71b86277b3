//! Expressions. None is a constant, which Roslyn would fold or refuse.

use super::Generator;
use crate::code::{Code, code};

const CONSTANTS: &str = "0 | 1 | 2 | 3 | 7 | 8 | 31 | 255 | 1000 | 65535 | -1 | -128 | int.MaxValue | int.MinValue";

impl Generator {
    pub fn int(&mut self, depth: usize) -> Code {
        self.allowed(|this| this.any_int(depth))
    }

    fn any_int(&mut self, depth: usize) -> Code {
        if depth == 0 || self.dice.percent(22) {
            return self.leaf();
        }
        let inner = depth - 1;
        let expression = match self.dice.below(27) {
            0..=4 => code![
                "(",
                self.int(inner).rising(),
                self.dice.word(" +  |  -  |  *  |  ^  |  & "),
                self.operand(inner),
                ")"
            ],
            5..=7 => self.element(),
            8 => code!["a[", self.int(inner).rising(), self.dice.word(" & 7] |  & 15] |  & 31]")],
            9 => code!["b[", self.int(inner).rising(), " & 7]"],
            10 | 11 => {
                code!["checked(", self.int(inner).rising(), self.dice.word(" +  |  -  |  * "), self.operand(inner), ")"]
            }
            12 => code![
                "(",
                self.int(inner).rising(),
                self.dice.word(" / ( |  % ("),
                self.int(inner),
                self.dice.word(" & 15)) |  >> 28))")
            ],
            13 => code![
                "(",
                self.int(inner).rising(),
                self.dice.word(" /  |  %  |  >>  |  <<  |  >>> "),
                self.dice.word("2 | 3 | 7 | 10 | 16"),
                ")"
            ],
            14 | 15 => code![
                self.dice.word("o.Value | o.Next.Value | small.Link.Value | large.Link.Value | r | Cell | b.Length")
            ],
            // RyuJIT lets a filter change a local that is already on the stack, unless a block ends in between.
            16 => code![
                self.dice.word("Called( | Called( | Unwinding( | Recovering(fuel > 99 ? 0 : "),
                self.int(inner).rising(),
                ")"
            ],
            17 | 18 => code![self.dice.word("Inlined( | Same("), self.int(inner).rising(), ")"],
            19 => code!["(", self.condition(inner), " ? ", self.int(inner).rising(), " : ", self.operand(inner), ")"],
            20 => code![self.open_store(), "(int)", self.local().name, self.dice.word("++ | --"), ")"],
            21 => code![
                "(int)checked((",
                self.dice.word("byte | sbyte | short | ushort | uint"),
                ")",
                self.int(inner).rising(),
                ")"
            ],
            22 => code!["Guarded(", self.int(inner).rising(), ", ref ", self.dice.word("small.A | q | Cell"), ")"],
            23 => code![self.dice.word("(int)( | checked((int)"), self.long(inner), ")"],
            24 => code![self.dice.word("(int)( | checked((int)"), self.double(inner), ")"],
            25 => code![self.open_store(), self.dice.word("p | q | small.A"), " = ", self.int(inner).rising(), ")"],
            _ => code![
                "Many(",
                self.int(inner).rising(),
                ", floats.Y, o, p, large.B, q, ",
                self.leaf(),
                ", small, ",
                self.leaf(),
                ")"
            ],
        };
        expression.or("p")
    }

    /// In a filter, RyuJIT makes a store before what is on the stack has thrown, unless a block ends in between.
    fn open_store(&self) -> &'static str {
        if self.is_in_filter { "(fuel > 99 ? 0 : " } else { "(" }
    }

    pub fn leaf(&mut self) -> Code {
        match self.dice.below(10) {
            0..=2 if !self.counters.is_empty() => code![self.dice.pick(&self.counters)],
            3 | 4 => code![self.dice.word("p | q | small.A | (int)small.B | (int)large.C")],
            _ => code!["(int)", self.local().name].or("p"),
        }
    }

    fn operand(&mut self, depth: usize) -> Code {
        if self.dice.percent(35) { code![self.dice.word(CONSTANTS)] } else { self.int(depth).rising() }
    }

    /// By a loop's counter if there is one, which is what the optimiser looks for.
    pub fn element(&mut self) -> Code {
        let index = if self.counters.is_empty() { "q & 15".to_owned() } else { self.dice.pick(&self.counters) };
        code![self.dice.word("a[#] | a[#] | a[#] | b[#] | a[(#) + 1] | a[(#) - 1] | b[a[#]]").replace('#', &index)]
    }

    pub fn long(&mut self, depth: usize) -> Code {
        let expression = match self.dice.below(if depth == 0 { 2 } else { 6 }) {
            0 => code!["(long)", self.local().name],
            1 => code![self.dice.word("large.A | large.B | (long)(uint)q")],
            2 => code![
                "(",
                self.long(depth - 1).rising(),
                self.dice.word(" +  |  *  |  ^  |  >>  |  << "),
                self.int(depth - 1),
                ")"
            ],
            3 => code![
                "checked(",
                self.long(depth - 1).rising(),
                self.dice.word(" +  |  -  |  * "),
                self.long(depth - 1),
                ")"
            ],
            4 => code![
                "(",
                self.long(depth - 1).rising(),
                self.dice.word(" / 10 |  % 1000003 |  / q |  * 0x123456789"),
                ")"
            ],
            _ => code!["(long)", self.int(depth - 1)],
        };
        expression.or("(long)p")
    }

    pub fn double(&mut self, depth: usize) -> Code {
        let expression = match self.dice.below(if depth == 0 { 2 } else { 4 }) {
            0 => code!["(double)", self.local().name],
            1 => code![self.dice.word("floats.Y | (double)floats.X | large.D")],
            2 => code![
                "(",
                self.double(depth - 1).rising(),
                self.dice.word(" +  |  -  |  *  |  / "),
                self.double(depth - 1),
                ")"
            ],
            _ => code!["(", self.int(depth - 1), " * 0.375)"],
        };
        expression.or("(double)p")
    }

    pub fn condition(&mut self, depth: usize) -> Code {
        let relation = self.dice.word(" ==  |  !=  |  <  |  > ");
        let condition = match self.dice.below(10) {
            0 => code![self.dice.word("o == null | small.Link != o | b != null")],
            1 => code![self.double(depth), relation, self.double(0)],
            2 => code![self.int(depth), relation, self.leaf()],
            _ => code![
                "(",
                self.int(depth),
                self.dice.word(" & 1) |  & 3) |  & 7) |  & 255)"),
                relation,
                self.dice.word("0 | 1 | 2")
            ],
        };
        condition.or("p > 0")
    }
}
