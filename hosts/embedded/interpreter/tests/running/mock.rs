//! A runtime with two-pass dispatch and a collector that moves every object at every safepoint. A panic stands in for
//! the long jump. Code addresses are small numbers: function N is at N + 1, and the natives follow.

use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::atomic::AtomicBool;

use ir::Fault;
use thrujit_interpreter::{Activation, Arguments, ClauseKind, Exit, Label, Method, Outcome, Results, Runtime, Thread};

/// `(i32)`: adds it to the trace.
const NOTE: usize = 100;
/// `(i64) -> ref`: an object of `OBJECT_WORDS` whose first is the argument.
const NEW: usize = 101;
/// `(i64)`: a catch takes it if that is its token.
const THROW: usize = 102;
/// Keeps its arguments in `received`, and gives the results 1 to 6.
const RECEIVE: usize = 103;
const FIRST_THROWER: usize = 110;

const OBJECT_WORDS: usize = 4;
const SIDE_STACK_WORDS: usize = 1 << 10;

/// What a failed check throws.
pub fn token(fault: Fault) -> i64 {
    (FIRST_THROWER + fault as usize) as i64
}

enum Jump {
    Resume { depth: usize, label: Label },
    OutOfFilter,
    Unhandled(i64),
    StackOverflow,
}

#[derive(Debug, PartialEq)]
pub enum Failure {
    Unhandled(i64),
    StackOverflow,
}

#[derive(Clone, Copy)]
struct Link {
    activation: *const Activation,
    /// For a funclet: the depth of the activation whose clause it is, and the clause that comes after its try.
    parent: Option<(usize, usize)>,
    is_filter: bool,
}

pub struct Mock {
    pub methods: Vec<Method>,
    pub stop: &'static AtomicBool,
    pub trace: RefCell<Vec<i64>>,
    /// The IL offsets of the activations at the last throw, from the outside in.
    pub thrown_at: RefCell<Vec<u32>>,
    pub received: RefCell<Vec<(Arguments, Vec<u8>)>>,
    /// The first word of each object that the last collection found, sorted.
    pub survivors: RefCell<Vec<i64>>,
    pub safepoints: Cell<u32>,
    pub barriers: Cell<u32>,
    thread: Thread,
    chain: RefCell<Vec<Link>>,
    next_link: Cell<(Option<(usize, usize)>, bool)>,
    objects: RefCell<Vec<usize>>,
}

impl Mock {
    pub fn new(functions: &[&str]) -> Self {
        let translate = |(number, text): (usize, &&str)| {
            let mut text = text.to_string();
            for (name, code) in [("NOTE", NOTE), ("NEW", NEW), ("THROW", THROW), ("RECEIVE", RECEIVE)] {
                text = text.replace(name, &format!("{code}i64"));
            }
            let function = ir::parse(&text).unwrap_or_else(|error| panic!("{error}\n{text}"));
            ir::verify(&function).unwrap_or_else(|error| panic!("{error}\n{text}"));
            Method::new(&function, number).unwrap()
        };
        // Garbage shows up a word that is read before it is written.
        let stack = vec![u128::MAX / 3; SIDE_STACK_WORDS].leak().as_mut_ptr_range();
        let stop = Box::leak(Box::new(AtomicBool::new(true)));
        Self {
            methods: functions.iter().enumerate().map(translate).collect(),
            // SAFETY: the memory is aligned, and leaked.
            thread: unsafe { Thread::new(stack.start.cast()..stack.end.cast(), stop) },
            stop,
            trace: RefCell::default(),
            thrown_at: RefCell::default(),
            received: RefCell::default(),
            survivors: RefCell::default(),
            safepoints: Cell::new(0),
            barriers: Cell::new(0),
            chain: RefCell::default(),
            next_link: Cell::default(),
            objects: RefCell::default(),
        }
    }

    /// Runs the first function, and gives its first integer result.
    pub fn run(&self, integers: &[i64]) -> Result<i64, Failure> {
        let mut arguments = Arguments::EMPTY;
        arguments.integers.iter_mut().zip(integers).for_each(|(register, &value)| *register = value as u64);
        self.run_with(arguments).map(|results| results.integers[0] as i64)
    }

    pub fn run_with(&self, arguments: Arguments) -> Result<Results, Failure> {
        let mut results = Results::default();
        match self.catch_jump(|| self.invoke(1, &arguments, &mut results)) {
            Ok(()) => Ok(results),
            Err(Jump::Unhandled(exception)) => Err(Failure::Unhandled(exception)),
            Err(Jump::StackOverflow) => Err(Failure::StackOverflow),
            Err(_) => panic!("a jump missed its target"),
        }
    }

    fn catch_jump<T>(&self, run: impl FnOnce() -> T) -> Result<T, Jump> {
        let depth = self.chain.borrow().len();
        let outcome = catch_unwind(AssertUnwindSafe(run));
        assert!(outcome.is_err() || self.chain.borrow().len() == depth, "an activation was not left");
        outcome.map_err(|payload| {
            self.chain.borrow_mut().truncate(depth);
            if depth == 0 {
                // SAFETY: no activation is left.
                unsafe { self.thread.unwind_to(None) };
            }
            *payload.downcast().unwrap_or_else(|other| resume_unwind(other))
        })
    }

    fn invoke(&self, mut code: usize, arguments: &Arguments, results: &mut Results) {
        // SAFETY: the caller says how many bytes there are.
        let mut stack: Vec<u8> =
            (0..arguments.stack_bytes).map(|index| unsafe { *arguments.stack.add(index) }).collect();
        let mut arguments = Arguments { stack: stack.as_mut_ptr(), ..*arguments };
        while let Some(method) = self.methods.get(code - 1) {
            // SAFETY: the tests pass what their functions take.
            match unsafe { self.thread.run(self, method, &mut arguments, results) } {
                Exit::Returned => return,
                Exit::TailCall(next) => code = next,
            }
        }
        self.collect();
        let first = arguments.integers[0] as i64;
        match code {
            NOTE => self.trace.borrow_mut().push((first as i32).into()),
            NEW => results.integers[0] = self.allocate([first, 0, 0, 0]) as u64,
            THROW => self.throw(first),
            RECEIVE => {
                self.received.borrow_mut().push((arguments, stack));
                *results = Results { integers: [1, 2], floats: [3, 4, 5, 6] };
            }
            thrower => self.throw(thrower as i64),
        }
    }

    fn allocate(&self, words: [i64; OBJECT_WORDS]) -> usize {
        let address = Box::into_raw(Box::new(words)).expose_provenance();
        self.objects.borrow_mut().push(address);
        address
    }

    fn collect(&self) {
        let mut roots = Vec::new();
        for depth in 0..self.chain.borrow().len() {
            self.activation(depth).roots(|root| roots.push(root));
        }
        roots.sort_by_key(|root| !root.pinned);
        let (old, mut moved) = (self.objects.take(), HashMap::new());
        let words = |object: usize| std::ptr::with_exposed_provenance_mut::<[i64; OBJECT_WORDS]>(object);
        // SAFETY: objects are never freed, and roots lie in live frames.
        unsafe {
            for root in roots {
                let pointer = *root.location;
                let Some(&object) = old.iter().find(|&&object| (object..object + 8 * OBJECT_WORDS).contains(&pointer))
                else {
                    let is_known = pointer == 0 || moved.values().any(|&new| new == pointer);
                    assert!(is_known || root.interior, "{pointer:#x} is reported, and is no reference");
                    continue;
                };
                assert!(root.interior || pointer == object, "an interior pointer is reported as a reference");
                let new = *moved.entry(object).or_insert_with(|| match root.pinned {
                    true => *self.objects.borrow_mut().push_mut(object),
                    false => self.allocate(*words(object)),
                });
                *root.location = new + (pointer - object);
            }
            old.iter().filter(|&object| moved.get(object) != Some(object)).for_each(|&dead| *words(dead) = [-1; 4]);
            *self.survivors.borrow_mut() = moved.values().map(|&object| (*words(object))[0]).collect();
        }
        self.survivors.borrow_mut().sort_unstable();
    }

    fn activation(&self, depth: usize) -> &Activation {
        // SAFETY: it has been entered, and neither left nor jumped over.
        unsafe { &*self.chain.borrow()[depth].activation }
    }

    fn throw(&self, exception: i64) -> ! {
        let depths = 0..self.chain.borrow().len();
        *self.thrown_at.borrow_mut() = depths.clone().map(|depth| self.activation(depth).il_offset()).collect();
        let (mut position, mut cleanups) = (depths.last().map(|depth| (depth, 0)), Vec::new());
        let handler = 'search: loop {
            let Some((depth, first)) = position else { resume_unwind(Box::new(Jump::Unhandled(exception))) };
            let clauses: Vec<_> = self.activation(depth).clauses().collect();
            for (number, clause) in clauses.iter().enumerate().skip(first) {
                let siblings = clauses[number + 1..].iter().take_while(|clause| clause.same_try).count();
                let funclet = (depth, number + 1 + siblings, clause.handler);
                match clause.kind {
                    ClauseKind::Finally | ClauseKind::Fault => cleanups.push(funclet),
                    ClauseKind::Catch { class_token } if i64::from(class_token) != exception => {}
                    ClauseKind::Filter { start } if !self.accepts(depth, start, exception) => {}
                    _ => break 'search Some(funclet),
                }
            }
            let link = self.chain.borrow()[depth];
            if link.is_filter {
                break None;
            }
            position = link.parent.or(depth.checked_sub(1).map(|outer| (outer, 0)));
        };
        // SAFETY: each label is from a clause of that activation.
        unsafe {
            for (depth, rest, label) in cleanups {
                self.next_link.set((Some((depth, rest)), false));
                self.thread.run_cleanup(self, self.activation(depth), label);
            }
            let Some((depth, rest, label)) = handler else { resume_unwind(Box::new(Jump::OutOfFilter)) };
            let object = self.allocate([exception, 0, 0, 0]);
            self.next_link.set((Some((depth, rest)), false));
            let label = self.thread.run_catch(self, self.activation(depth), label, object);
            resume_unwind(Box::new(Jump::Resume { depth, label }))
        }
    }

    fn accepts(&self, depth: usize, filter: Label, exception: i64) -> bool {
        let object = self.allocate([exception, 0, 0, 0]);
        self.next_link.set((None, true));
        // SAFETY: the label is from a clause of that activation.
        self.catch_jump(|| unsafe { self.thread.run_filter(self, self.activation(depth), filter, object) })
            .unwrap_or(false)
    }
}

impl Runtime for Mock {
    fn enter(&self, activation: &Activation) {
        let (parent, is_filter) = self.next_link.take();
        assert_eq!(activation.is_funclet(), parent.is_some() || is_filter);
        self.chain.borrow_mut().push(Link { activation, parent, is_filter });
    }

    fn leave(&self, activation: &Activation) {
        assert!(self.chain.borrow_mut().pop().is_some_and(|link| std::ptr::eq(link.activation, activation)));
    }

    unsafe fn call(&self, _: &Activation, code: usize, arguments: &Arguments, results: &mut Results) -> Outcome {
        match self.catch_jump(|| self.invoke(code, arguments, results)) {
            Ok(()) => Outcome::Returned,
            Err(Jump::Resume { depth, label }) if depth + 1 == self.chain.borrow().len() => Outcome::Resume(label),
            Err(jump) => resume_unwind(Box::new(jump)),
        }
    }

    fn thrower(&self, fault: Fault) -> usize {
        token(fault) as usize
    }

    fn safepoint(&self, _: &Activation) {
        self.safepoints.update(|count| count + 1);
        self.collect();
    }

    fn stack_overflow(&self) -> ! {
        resume_unwind(Box::new(Jump::StackOverflow))
    }

    unsafe fn store_reference(&self, location: *mut usize, reference: usize) {
        self.barriers.update(|count| count + 1);
        // SAFETY: the caller's promise.
        unsafe { *location = reference };
    }

    unsafe fn copy_references(&self, to: *mut u8, from: *const u8, bytes: usize) {
        self.barriers.update(|count| count + 1);
        // SAFETY: the caller's promise.
        unsafe { to.copy_from(from, bytes) };
    }
}
