//! Source text as a tree, in which each piece says what simpler text could stand in its place.

use std::fmt::{self, Display, Formatter};

#[derive(Clone, Debug, Default)]
pub struct Code {
    text: String,
    parts: Vec<Code>,
    stand_in: Option<&'static str>,
    /// It may take the place of the code that it is a part of.
    can_rise: bool,
}

/// Joins texts and other code, which are evaluated from left to right.
macro_rules! code {
    ($($part:expr),* $(,)?) => { $crate::code::Code::join([$($crate::code::Code::from($part)),*]) };
}
pub(crate) use code;

impl Code {
    pub fn join(parts: impl IntoIterator<Item = Self>) -> Self {
        Self { parts: parts.into_iter().collect(), ..Self::default() }
    }

    pub fn or(self, stand_in: &'static str) -> Self {
        Self { stand_in: Some(stand_in), ..self }
    }

    pub fn optional(self) -> Self {
        self.or("")
    }

    pub fn rising(self) -> Self {
        Self { can_rise: true, ..self }
    }

    pub fn has_any(&self, words: &[&str]) -> bool {
        words.iter().any(|word| self.text.contains(word)) || self.parts.iter().any(|part| part.has_any(words))
    }

    /// Each text that one step makes of it. All are valid where this is.
    pub fn simplifications(&self) -> Vec<Self> {
        let mut simpler: Vec<Self> = self.stand_in.map(Self::from).into_iter().collect();
        let risen = self.parts.iter().filter(|part| part.can_rise);
        simpler.extend(risen.map(|part| Self { stand_in: self.stand_in, ..part.clone() }));
        simpler.iter_mut().for_each(|code| code.can_rise = self.can_rise);
        for (index, part) in self.parts.iter().enumerate() {
            simpler.extend(part.simplifications().into_iter().map(|part| {
                let mut whole = self.clone();
                whole.parts[index] = part;
                whole
            }));
        }
        simpler
    }
}

impl<Text: Into<String>> From<Text> for Code {
    fn from(text: Text) -> Self {
        Self { text: text.into(), ..Self::default() }
    }
}

impl Display for Code {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        out.write_str(&self.text)?;
        self.parts.iter().try_for_each(|part| part.fmt(out))
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn each_simplification_takes_one_step() {
        let sum = code!["(", code!["a"].or("0").rising(), " + b)"].or("1");
        let statement = code!["x = ", sum, ";"].optional();
        let texts: Vec<String> = statement.simplifications().iter().map(ToString::to_string).collect();
        assert_eq!(texts, ["", "x = 1;", "x = a;", "x = (0 + b);"]);
    }
}
