; ==== lazy
; Final local variable assignments
;  tmp0       ref     [rbp-0x08]   spilled: pressure
;  tmp1       i32     [rbp-0x0C]   spilled: pressure
G_M000_IG01:
       push     rbp
       sub      rsp, 0x10
       lea      rbp, [rsp+0x10]
G_M000_IG02:  ;; loop depth 1
       lea      rax, [Node]
       xor      ecx, ecx
       mov      rdx, qword ptr fs:[0xFFFFFFFFFFFFFFC0]
       add      rdx, 0x18
       cmp      rdx, qword ptr fs:[0xFFFFFFFFFFFFFFC8]
       ja       SHORT G_M000_IG03
       mov      qword ptr fs:[0xFFFFFFFFFFFFFFC0], rdx
       lea      rcx, [rdx-0x10]
       mov      qword ptr [rcx], rax
G_M000_IG03:  ;; loop depth 1
       test     rcx, rcx
       je       SHORT G_M000_IG08
G_M000_IG04:  ;; loop depth 1
       lea      rax, [Node]
       xor      edx, edx
       mov      rsi, qword ptr fs:[0xFFFFFFFFFFFFFFC0]
       add      rsi, 0x18
       cmp      rsi, qword ptr fs:[0xFFFFFFFFFFFFFFC8]
       ja       SHORT G_M000_IG05
       mov      qword ptr fs:[0xFFFFFFFFFFFFFFC0], rsi
       lea      rdx, [rsi-0x10]
       mov      qword ptr [rdx], rax
G_M000_IG05:  ;; loop depth 1
       test     rdx, rdx
       je       SHORT G_M000_IG09
G_M000_IG06:  ;; loop depth 1
       mov      dword ptr [rcx+8], edi
       add      edi, -1
       test     edi, edi
       jg       SHORT G_M000_IG02
G_M000_IG07:
       mov      rax, rdx
       add      rsp, 0x10
       pop      rbp
       ret
G_M000_IG08:  ;; loop depth 1
       mov      dword ptr [rbp-0xC], edi          ; spill tmp1
       lea      rdi, [Node]
       call     NewObject
       mov      rcx, rax
       mov      edi, dword ptr [rbp-0xC]          ; reload tmp1
       jmp      SHORT G_M000_IG04
G_M000_IG09:  ;; loop depth 1
       mov      qword ptr [rbp-8], rcx            ; spill tmp0
       mov      dword ptr [rbp-0xC], edi          ; spill tmp1
       lea      rdi, [Node]
       call     NewObject
       mov      edi, dword ptr [rbp-0xC]          ; reload tmp1
       mov      rcx, qword ptr [rbp-8]            ; reload tmp0
       mov      dword ptr [rcx+8], edi
       add      edi, -1
       test     edi, edi
       jg       G_M000_IG02
G_M000_IG10:
       mov      rdx, rax
       jmp      SHORT G_M000_IG07
