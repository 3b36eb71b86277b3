//! Listings and metrics of hand-assembled code.

use jit::output::{BlockNote, Clause, ClauseKind, CompiledMethod, Relocation, RelocationTarget, Transfer};
use thrujit_disasm::{Listing, Metrics};

fn method(instructions: &[&[u8]]) -> CompiledMethod {
    let mut method = CompiledMethod::default();
    method.code = instructions.concat();
    method.frame.register = Some(5);
    method
}

fn lines(method: &CompiledMethod, diffable: bool) -> Vec<String> {
    let text = Listing::new("C:M()", method, diffable).to_string();
    let body = text.lines().skip(2).take_while(|line| !line.starts_with("; Total")).filter(|line| !line.is_empty());
    body.map(|line| line.split_whitespace().collect::<Vec<_>>().join(" ")).collect()
}

#[test]
fn only_accesses_to_the_frame_count() {
    let mut method = method(&[
        &[0x55],                   // push rbp
        &[0x8b, 0x45, 0xf8],       // mov eax, [rbp-8]
        &[0x89, 0x04, 0x24],       // mov [rsp], eax
        &[0xff, 0x45, 0xf8],       // inc dword [rbp-8]
        &[0x48, 0x8d, 0x7d, 0xf8], // lea rdi, [rbp-8]
        &[0x0f, 0x1f, 0x45, 0x00], // nop [rbp]
        &[0x41, 0x8b, 0x45, 0x08], // mov eax, [r13+8]
        &[0xff, 0xd0],             // call rax
        &[0x5d],                   // pop rbp
        &[0xc3],                   // ret
    ]);
    let metrics = Metrics::of(&method);
    assert_eq!((metrics.code_bytes, metrics.instructions, metrics.push_pops), (26, 10, 2));
    assert_eq!((metrics.stack_loads, metrics.stack_stores, metrics.weighted_stack_ops), (2, 2, 4.0));

    // With no frame, `rbp` is a register like any other.
    method.frame.register = None;
    assert_eq!((Metrics::of(&method).stack_loads, Metrics::of(&method).stack_stores), (0, 1));
}

#[test]
fn addresses_become_names() {
    let mut method = method(&[
        &[0x48, 0xbf, 1, 2, 3, 4, 5, 6, 0, 0], // mov rdi, imm64
        &[0xff, 0x15, 0, 0, 0, 0],             // call [rip]
        &[0x89, 0x45, 0xf0],                   // mov [rbp-16], eax
        &[0x75, 0xf5],                         // jne to the call
        &[0xc3],
    ]);
    method.relocations = vec![Relocation::Relative32 { at: 12, trailing: 0, target: RelocationTarget::Near(0x7000) }];
    method.annotations.symbols = vec![(0, "Odd\nClass".to_owned()), (10, "C:Callee()".to_owned())];
    method.annotations.transfers = vec![(16, Transfer::WriteThrough)];
    method.clauses = vec![Clause { kind: ClauseKind::Fault, protected: 10..21, handler: 21..22, same_try: false }];
    let expected = [
        "G_M000_IG01:",
        r"mov rdi, 0xD1FFAB1E ; Odd\nClass",
        "; ---- try #1",
        "G_M000_IG02:",
        "call qword ptr [C:Callee()]",
        "mov dword ptr [rbp-0x10], eax ; write-through",
        "jne SHORT G_M000_IG02",
        "; ---- end of try #1",
        "G_M000_IG03:",
        "ret",
    ];
    assert_eq!(lines(&method, true), expected);
    assert_eq!(lines(&method, false)[..2], ["G_M000_IG01: ;; offset=0x0000", r"mov rdi, 0x60504030201 ; Odd\nClass"]);
}

#[test]
fn a_load_stalls_only_if_its_own_loop_stores_the_slot() {
    let mut method = method(&[
        &[0x89, 0x45, 0xf0], // mov [rbp-16], eax
        &[0x8b, 0x45, 0xf0], // mov eax, [rbp-16]    in the outer loop, which never stores it
        &[0x89, 0x45, 0xf4], // mov [rbp-12], eax
        &[0x8b, 0x45, 0xf4], // mov eax, [rbp-12]    in the inner loop, which never stores it
        &[0xff, 0x45, 0xf8], // inc dword [rbp-8]
        &[0x8b, 0x45, 0xf8], // mov eax, [rbp-8]     in the outer loop, behind the inner one's store
        &[0xff, 0x45, 0xf8], // inc dword [rbp-8]    in a stub
    ]);
    let block = |code, loop_depth, is_stub| BlockNote { code, loop_depth, is_stub };
    method.annotations.blocks = vec![
        block(0..3, 0, false),
        block(3..9, 1, false),
        block(9..15, 2, false),
        block(15..18, 1, false),
        block(18..21, 1, true),
    ];
    let metrics = Metrics::of(&method);
    assert_eq!(metrics.weighted_stalls, 64.0 + 8.0);
    assert_eq!((metrics.weighted_instructions, metrics.perf_score), (153.08, 441.08));
    assert_eq!((metrics.hot_bytes, metrics.stub_bytes, metrics.hot_stack_ops, metrics.stub_stack_ops), (18, 3, 7, 2));
}
