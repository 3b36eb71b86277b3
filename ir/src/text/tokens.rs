//! The tokens of one line of the text form.

use cranelift_entity::EntityRef;

/// The highest number that an entity may have in text, so that a short file cannot ask for a huge arena.
const MAX_ENTITY: usize = 1 << 20;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("line {line}: {message}")]
pub struct ParseError {
    pub line: usize,
    pub message: String,
}

pub(super) type Parsed<T> = Result<T, ParseError>;

pub(super) struct Tokens<'a> {
    line: usize,
    rest: &'a str,
}

impl<'a> Tokens<'a> {
    /// The lines of a text that hold a token.
    pub fn lines(text: &'a str) -> impl Iterator<Item = Self> {
        let lines = text.lines().enumerate().map(|(index, rest)| Self { line: index + 1, rest: rest.trim_start() });
        lines.filter(|tokens| !tokens.peek().is_empty())
    }

    /// The next token, or nothing at the end of the line.
    pub fn peek(&self) -> &'a str {
        let is_word = |c: char| c.is_ascii_alphanumeric() || matches!(c, '.' | '-' | '>' | '_');
        let length = match self.rest.chars().next() {
            None | Some(';') => 0,
            Some('"') => self.rest[1..].find('"').map_or(self.rest.len(), |close| close + 2),
            Some(c) if is_word(c) => self.rest.find(|c| !is_word(c)).unwrap_or(self.rest.len()),
            Some(c) => c.len_utf8(),
        };
        &self.rest[..length]
    }

    pub fn take(&mut self) -> &'a str {
        let token = self.peek();
        self.rest = self.rest[token.len()..].trim_start();
        token
    }

    pub fn error<T>(&self, message: String) -> Parsed<T> {
        Err(ParseError { line: self.line, message })
    }

    pub fn eat(&mut self, word: &str) -> bool {
        self.accept(|token| (token == word).then_some(())).is_some()
    }

    /// Takes the next token if `read` makes sense of it.
    pub fn accept<T>(&mut self, read: impl FnOnce(&'a str) -> Option<T>) -> Option<T> {
        let result = read(self.peek())?;
        self.take();
        Some(result)
    }

    pub fn require<T>(&mut self, what: &str, read: impl FnOnce(&'a str) -> Option<T>) -> Parsed<T> {
        match (self.accept(read), self.peek()) {
            (Some(result), _) => Ok(result),
            (None, "") => self.error(format!("expected {what} before the end of the line")),
            (None, found) => self.error(format!("expected {what}, found `{found}`")),
        }
    }

    pub fn expect(&mut self, word: &str) -> Parsed<()> {
        self.require(&format!("`{word}`"), |token| (token == word).then_some(()))
    }

    pub fn finish(&mut self) -> Parsed<()> {
        self.require("the end of the line", |token| token.is_empty().then_some(()))
    }

    pub fn number<T: TryFrom<i64>>(&mut self) -> Parsed<T> {
        self.require("a number in range", |token| integer(token)?.try_into().ok())
    }

    pub fn entity<T: EntityRef>(&mut self, prefix: &str) -> Parsed<T> {
        self.require(&format!("`{prefix}N`"), |token| entity(token, prefix))
    }

    /// A list in parentheses.
    pub fn list<T>(&mut self, mut item: impl FnMut(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        self.expect("(")?;
        let mut items = Vec::new();
        while !self.eat(")") {
            if !items.is_empty() {
                self.expect(",")?;
            }
            items.push(item(self)?);
        }
        Ok(items)
    }
}

pub(super) fn integer(token: &str) -> Option<i64> {
    match token.strip_prefix("0x") {
        Some(digits) => u64::from_str_radix(digits, 16).ok().map(|bits| bits as i64),
        None => token.parse().ok(),
    }
}

pub(super) fn numbered<T: std::str::FromStr>(token: &str, prefix: &str) -> Option<T> {
    token.strip_prefix(prefix)?.parse().ok()
}

pub(super) fn entity<T: EntityRef>(token: &str, prefix: &str) -> Option<T> {
    numbered(token, prefix).filter(|&number| number <= MAX_ENTITY).map(T::new)
}

pub(super) fn quoted(token: &str) -> Option<&str> {
    token.strip_prefix('"')?.strip_suffix('"')
}
