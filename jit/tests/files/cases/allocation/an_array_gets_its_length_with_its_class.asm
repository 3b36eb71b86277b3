; ==== lazy
G_M000_IG01:
       xor      eax, eax
       mov      rcx, qword ptr fs:[0xFFFFFFFFFFFFFFC0]
       add      rcx, rsi
       cmp      rcx, qword ptr fs:[0xFFFFFFFFFFFFFFC8]
       ja       SHORT G_M000_IG02
       mov      qword ptr fs:[0xFFFFFFFFFFFFFFC0], rcx
       lea      rax, [rcx+8]
       sub      rax, rsi
       mov      qword ptr [rax], rdi
       mov      dword ptr [rax+8], edx
G_M000_IG02:
       ret
; ==== lazy+regs+spill
; Final local variable assignments
;  tmp0       i64     [rbp-0x10]   spilled: pressure
;  tmp1       i64     [rbp-0x18]   spilled: pressure
;  tmp2       i32     [rbp-0x24]   spilled: pressure
;  tmp3       ref     [rbp-0x20]   spilled: pressure
G_M000_IG01:
       push     rbp
       push     rbx
       sub      rsp, 0x28
       lea      rbp, [rsp+0x30]
       mov      qword ptr [rbp-0x10], rdi         ; spill tmp0
       mov      qword ptr [rbp-0x18], rsi         ; spill tmp1
       mov      dword ptr [rbp-0x24], edx         ; spill tmp2
       mov      rax, qword ptr [rbp-0x10]         ; reload tmp0
       mov      rsi, qword ptr [rbp-0x18]         ; reload tmp1
       mov      edx, dword ptr [rbp-0x24]         ; reload tmp2
       xor      ecx, ecx
       mov      rbx, qword ptr fs:[0xFFFFFFFFFFFFFFC0]
       add      rbx, rsi
       cmp      rbx, qword ptr fs:[0xFFFFFFFFFFFFFFC8]
       ja       SHORT G_M000_IG02
       mov      qword ptr fs:[0xFFFFFFFFFFFFFFC0], rbx
       lea      rcx, [rbx+8]
       sub      rcx, rsi
       mov      qword ptr [rcx], rax
       mov      dword ptr [rcx+8], edx
G_M000_IG02:
       mov      qword ptr [rbp-0x20], rcx         ; spill tmp3
       mov      rax, qword ptr [rbp-0x20]         ; reload tmp3
       add      rsp, 0x28
       pop      rbx
       pop      rbp
       ret
