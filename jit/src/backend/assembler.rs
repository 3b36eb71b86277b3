//! Encoded bytes, with gaps for what can be sized only once all of them are known.

use crate::output::Relocation;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Label(u32);

/// A point in the code, whose offset is known only once the gaps before it are sized.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Mark {
    pub bytes: u32,
    pub gaps: u32,
}

impl Mark {
    /// Within the instruction that starts here.
    pub fn next_byte(self) -> Self {
        Self { bytes: self.bytes + 1, ..self }
    }
}

pub(crate) struct Gap<F> {
    /// Among the bytes that are already encoded.
    pub at: u32,
    pub size: u32,
    pub filling: F,
}

/// A target adds its instructions to this, with what fills its gaps `F` and its own state `S`.
pub(crate) struct Assembler<F, S> {
    pub bytes: Vec<u8>,
    pub gaps: Vec<Gap<F>>,
    pub state: S,
    labels: Vec<Mark>,
    last_bound: Mark,
}

pub(crate) struct Assembled {
    pub code: Vec<u8>,
    pub alignment: u32,
    pub relocations: Vec<Relocation>,
    /// The total size of the gaps before each gap, and of all.
    pub shifts: Vec<u32>,
    labels: Vec<Mark>,
}

impl Assembled {
    pub fn offset(&self, mark: Mark) -> u32 {
        mark.bytes + self.shifts[mark.gaps as usize]
    }

    pub fn label(&self, label: Label) -> u32 {
        self.offset(self.labels[label.0 as usize])
    }
}

impl<F, S> Assembler<F, S> {
    pub fn with_state(state: S) -> Self {
        Self {
            bytes: Vec::with_capacity(512),
            gaps: Vec::new(),
            state,
            labels: Vec::new(),
            last_bound: Mark::default(),
        }
    }

    pub fn mark(&self) -> Mark {
        Mark { bytes: self.bytes.len() as u32, gaps: self.gaps.len() as u32 }
    }

    /// Until it is bound, it stands for the start of the code.
    pub fn new_label(&mut self) -> Label {
        self.labels.push(Mark::default());
        Label(self.labels.len() as u32 - 1)
    }

    pub fn bind(&mut self, label: Label) {
        self.last_bound = self.mark();
        self.labels[label.0 as usize] = self.last_bound;
    }

    pub fn here(&mut self) -> Label {
        let label = self.new_label();
        self.bind(label);
        label
    }

    pub fn mark_of(&self, label: Label) -> Mark {
        self.labels[label.0 as usize]
    }

    pub fn is_at_label(&self) -> bool {
        self.last_bound == self.mark()
    }

    pub fn raw(&mut self, bytes: &[u8]) {
        self.bytes.extend_from_slice(bytes);
    }

    pub fn gap(&mut self, size: u32, filling: F) {
        self.gaps.push(Gap { at: self.bytes.len() as u32, size, filling });
    }

    /// With no code yet, and no shifts.
    pub fn start_sizing(&self, alignment: u32) -> Assembled {
        let (code, relocations, shifts) = Default::default();
        Assembled { code, alignment, relocations, shifts, labels: self.labels.clone() }
    }

    /// All the code, once the gaps are sized.
    pub fn join(&self, done: &Assembled, mut fill: impl FnMut(&mut Vec<u8>, &Gap<F>)) -> Vec<u8> {
        let mut code: Vec<u8> = Vec::with_capacity(done.offset(self.mark()) as usize);
        let mut copied = 0;
        for gap in &self.gaps {
            code.extend_from_slice(&self.bytes[std::mem::replace(&mut copied, gap.at as usize)..gap.at as usize]);
            fill(&mut code, gap);
        }
        code.extend_from_slice(&self.bytes[copied..]);
        code
    }
}
