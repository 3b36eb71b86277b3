//! Damaged files give errors that name them, and no panic.

use std::fs;

use thrujit_metadata::{ErrorKind, MAX_SIGNATURE_DEPTH, Module};

use crate::fixture;
use crate::walk::Walk;

const MUTANTS: u64 = 3000;

fn mutate(original: &[u8], seed: u64) -> Vec<u8> {
    let mut random = fastrand::Rng::with_seed(seed);
    let mut bytes = original.to_vec();
    for _ in 0..random.usize(1..12) {
        let at = random.usize(..bytes.len());
        bytes[at] = [0, 0xff, 0x80, bytes[at].wrapping_add(1), random.u8(..)][random.usize(..5)];
    }
    bytes
}

#[test]
fn every_truncation_is_refused() {
    let bytes = fs::read(fixture("-debug:embedded")).unwrap();
    for length in 0..bytes.len() {
        let error = Module::from_vec("cut.dll", bytes[..length].to_vec()).unwrap_err();
        assert!(error.to_string().starts_with("cut.dll: "), "{error}");
    }
}

#[test]
fn mutated_assemblies_give_errors() {
    let bytes = fs::read(fixture("-debug:embedded")).unwrap();
    let (mut refused, mut faulty) = (0, 0);
    for seed in 0..MUTANTS {
        let Ok(module) = Module::from_vec("mutant.dll", mutate(&bytes, seed)) else {
            refused += 1;
            continue;
        };
        let errors = Walk::of(&module).errors;
        assert!(errors.iter().all(|error| error.to_string().starts_with("mutant.dll: ")), "{errors:?}");
        faulty += u64::from(!errors.is_empty());
    }
    assert!(refused > MUTANTS / 50 && faulty > MUTANTS / 5, "{refused} refused, {faulty} faulty");
}

#[test]
fn mutated_pdbs_give_errors() {
    let assembly = fixture("-debug:portable");
    let bytes = fs::read(assembly.with_extension("pdb")).unwrap();
    let folder = tempfile::tempdir().unwrap();
    let copy = folder.path().join("Mutant.dll");
    fs::copy(assembly, &copy).unwrap();
    let module = Module::open(&copy).unwrap();
    let mut faulty = 0;
    for seed in 0..MUTANTS {
        // Most of the file is a list of the compiler's references, which nothing reads.
        let (head, tail) = bytes.split_at(1024);
        fs::write(copy.with_extension("pdb"), [&mutate(head, seed), tail].concat()).unwrap();
        let errors = Walk::of(&module).errors;
        assert!(errors.iter().all(|error| error.to_string().contains("Mutant.pdb: ")), "{errors:?}");
        faulty += u64::from(!errors.is_empty());
    }
    assert!(faulty > MUTANTS / 5, "{faulty}");
}

#[test]
fn signatures_are_bounded() {
    let module = Module::open(&fixture("-debug:embedded")).unwrap();
    let vector_field = |depth| module.field_signature(&[vec![0x06], vec![0x1d; depth - 1], vec![0x08]].concat());
    assert!(vector_field(MAX_SIGNATURE_DEPTH).is_ok());
    assert_eq!(vector_field(1_000_000).unwrap_err().kind(), ErrorKind::Unsupported);
    let countless = module.method_signature(&[0, 0xdf, 0xff, 0xff, 0xff, 0x01]).unwrap_err();
    assert!(countless.to_string().ends_with("a signature ends too soon"), "{countless}");
}
