// x9, x10, x16 and x17 carry neither arguments nor results, so the stubs work in them.

.section .tbss, "awT", %nobits
.balign 16
.globl thru_local
.hidden thru_local
thru_local:
    .zero {local_bytes}
.text

.macro FUNCTION name
    .balign 16
    .globl \name
    .hidden \name
    .type \name, %function
\name:
.endm

// These two take `stp` or `ldp`.
.set SAVED_BYTES, 160
.macro SAVED move, base, at=0
    \move x29, x30, [\base, \at]
    \move x19, x20, [\base, \at + 16]
    \move x21, x22, [\base, \at + 32]
    \move x23, x24, [\base, \at + 48]
    \move x25, x26, [\base, \at + 64]
    \move x27, x28, [\base, \at + 80]
    \move d8, d9, [\base, \at + 96]
    \move d10, d11, [\base, \at + 112]
    \move d12, d13, [\base, \at + 128]
    \move d14, d15, [\base, \at + 144]
.endm

.macro RESULTS move, base
    \move x0, x1, [\base]
    \move d0, d1, [\base, 64]
    \move d2, d3, [\base, 80]
.endm

.macro ARGUMENTS move, move_one, base
    RESULTS \move, \base
    \move x2, x3, [\base, 16]
    \move x4, x5, [\base, 32]
    \move x6, x7, [\base, 48]
    \move d4, d5, [\base, 96]
    \move d6, d7, [\base, 112]
    \move x12, x11, [\base, 128]
    \move_one x8, [\base, 144]
.endm

.macro LOCAL to
    mrs \to, tpidr_el0
    add \to, \to, :tprel_hi12:thru_local
    add \to, \to, :tprel_lo12_nc:thru_local
.endm

// The collector may change the saved registers, so they are reloaded although the callee keeps them.
.macro OPEN_EXIT return_address
    sub sp, sp, {exit_bytes}
    SAVED stp, sp, {exit_saved}
    str \return_address, [sp, {exit_return_address}]
    LOCAL x9
    ldr x10, [x9, {chain}]
    mov x16, {exit_kind}
    stp x10, x16, [sp]
    mov x10, sp
    str x10, [x9, {chain}]
.endm

.macro CLOSE_EXIT
    LOCAL x9
    ldr x10, [sp]
    str x10, [x9, {chain}]
    SAVED ldp, sp, {exit_saved}
    add sp, sp, {exit_bytes}
.endm

// Keeps the caller's registers, and tells `thru_land` where they are.
.macro OPEN_CALL landing
    sub sp, sp, SAVED_BYTES
    SAVED stp, sp
    mov x9, sp
    str x9, [\landing]
.endm

.macro CLOSE_CALL
    SAVED ldp, sp
    add sp, sp, SAVED_BYTES
    ret
.endm

FUNCTION thru_exit
    mov x16, x30
.globl thru_exit_from
.hidden thru_exit_from
thru_exit_from:
    OPEN_EXIT x16
    blr x17
    CLOSE_EXIT
    ret

// Each load's address comes from the one before, which orders them after the stores that published the list.
FUNCTION thru_dispatch_interface
    ldr x9, [x0]
    ldr x16, [x11, 8]
2:  cbz x16, 4f
    ldr x10, [x16, {cached_class}]
    cmp x9, x10
    b.ne 3f
    ldr x16, [x16, {cached_code}]
    br x16
3:  ldr x16, [x16, {cached_next}]
    b 2b
4:  adrp x17, {resolve_interface}
    add x17, x17, :lo12:{resolve_interface}
    b thru_enter

FUNCTION thru_enter
    OPEN_EXIT x30
    sub sp, sp, {argument_bytes}
    ARGUMENTS stp, str, sp
    mov x0, sp
    blr x17
    mov x16, x0
    ARGUMENTS ldp, ldr, sp
    add sp, sp, {argument_bytes}
    CLOSE_EXIT
    cbz x16, 2f
    br x16
2:  ret

// The stack arguments are copied from the top down, so that many of them cannot skip the stack's guard.
FUNCTION thru_call
    OPEN_CALL x2
    mov x29, sp
    mov x19, x0
    mov x16, x1
    ldr x9, [x19, {stack_bytes}]
    ldr x10, [x19, {stack}]
    sub x17, x29, x9
    and sp, x17, -16
    b 3f
2:  ldr x17, [x10, x9]
    str x17, [sp, x9]
3:  subs x9, x9, 8
    b.hs 2b
    ARGUMENTS ldp, ldr, x19
    blr x16
    RESULTS stp, x19
    mov x0, 0
    mov sp, x29
    CLOSE_CALL

// A funclet keeps no register.
FUNCTION thru_call_funclet
    OPEN_CALL x3
    mov x29, x2
    blr x1
    CLOSE_CALL

FUNCTION thru_land
    mov sp, x0
    mov x0, x1
    CLOSE_CALL

FUNCTION thru_resume
    SAVED ldp, x0
    mov sp, x1
    br x2

// A release, so that another thread that finds the object also finds its type handle and its fields.
FUNCTION thru_store_reference
    stlr x1, [x0]
    b {remember}
