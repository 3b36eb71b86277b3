.section .tbss, "awT", @nobits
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
    .type \name, @function
\name:
.endm

.macro SAVE
    push rbp
    push r15
    push r14
    push r13
    push r12
    push rbx
.endm

.macro RESTORE
    pop rbx
    pop r12
    pop r13
    pop r14
    pop r15
    pop rbp
.endm

// The collector may change the saved registers, so they are reloaded although the callee keeps them.
.macro OPEN_EXIT
    SAVE
    push {exit_kind}
    push qword ptr fs:[thru_local@tpoff + {chain}]
    mov qword ptr fs:[thru_local@tpoff + {chain}], rsp
.endm

.macro CLOSE_EXIT
    pop qword ptr fs:[thru_local@tpoff + {chain}]
    pop rbx
    RESTORE
.endm

.macro LOAD_ARGUMENTS from
    mov rdi, [\from]
    mov rsi, [\from + 8]
    mov rdx, [\from + 16]
    mov rcx, [\from + 24]
    mov r8, [\from + 32]
    mov r9, [\from + 40]
    mov r10, [\from + 48]
    mov r11, [\from + 56]
    .irp n, 0, 1, 2, 3, 4, 5, 6, 7
    movq xmm\n, qword ptr [\from + 64 + 8 * \n]
    .endr
.endm

// A fault in a method with no frame arrives with the stack out of alignment.
FUNCTION thru_exit
    OPEN_EXIT
    mov rbx, rsp
    and rsp, -16
    call rax
    mov rsp, rbx
    CLOSE_EXIT
    ret

FUNCTION thru_dispatch_interface
    mov r10, [rdi]
    mov rax, [r11 + 8]
2:  test rax, rax
    jz 4f
    cmp r10, [rax + {cached_class}]
    jne 3f
    jmp [rax + {cached_code}]
3:  mov rax, [rax + {cached_next}]
    jmp 2b
4:  lea rax, [rip + {resolve_interface}]
    jmp thru_enter

FUNCTION thru_enter
    OPEN_EXIT
    sub rsp, 136
    mov [rsp], rdi
    mov [rsp + 8], rsi
    mov [rsp + 16], rdx
    mov [rsp + 24], rcx
    mov [rsp + 32], r8
    mov [rsp + 40], r9
    mov [rsp + 48], r10
    mov [rsp + 56], r11
    .irp n, 0, 1, 2, 3, 4, 5, 6, 7
    movq qword ptr [rsp + 64 + 8 * \n], xmm\n
    .endr
    mov rdi, rsp
    call rax
    LOAD_ARGUMENTS rsp
    add rsp, 136
    CLOSE_EXIT
    test rax, rax
    jz 2f
    jmp rax
2:  mov rax, rdi
    ret

FUNCTION thru_call
    SAVE
    push rax
    mov [rdx], rsp
    mov rbp, rsp
    mov rbx, rdi
    mov rax, rsi
    mov rcx, [rbx + {stack_bytes}]
    mov rsi, [rbx + {stack}]
    test cl, 8
    jz 3f
    push rax
    jmp 3f
2:  push qword ptr [rsi + rcx]
3:  sub rcx, 8
    jae 2b
    LOAD_ARGUMENTS rbx
    call rax
    mov [rbx], rax
    mov [rbx + 16], rdx
    movq qword ptr [rbx + 64], xmm0
    movq qword ptr [rbx + 72], xmm1
    xor eax, eax
    lea rsp, [rbp + 8]
    RESTORE
    ret

// A funclet keeps no register.
FUNCTION thru_call_funclet
    SAVE
    push rax
    mov [rcx], rsp
    mov rbp, rdx
    call rsi
    pop rcx
    RESTORE
    ret

FUNCTION thru_land
    lea rsp, [rdi + 8]
    mov rax, rsi
    RESTORE
    ret

FUNCTION thru_store_reference
    mov [rdi], rsi
    jmp {remember}
