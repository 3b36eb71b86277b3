; ==== interval
; Final local variable assignments
;  loc0       i32     [rbp-0x0C]   write-through
G_M000_IG01:
       push     rbp
       push     rbx
       push     rax
       lea      rbp, [rsp+0x10]
       xor      ebx, ebx
       mov      dword ptr [rbp-0xC], ebx          ; write-through loc0
; ---- try #1
G_M000_IG02:  ;; loop depth 1
       mov      edi, ebx
       lea      ebx, [rdi+1]
       mov      dword ptr [rbp-0xC], ebx          ; write-through loc0
       call     Work
       cmp      ebx, 0x3E8
       jl       SHORT G_M000_IG02
; ---- end of try #1
G_M000_IG03:
       xor      eax, eax
       add      rsp, 8
       pop      rbx
       pop      rbp
       ret
G_M000_IG04:
       mov      eax, dword ptr [rbp-0xC]          ; home reload loc0
       add      rsp, 8
       pop      rbx
       pop      rbp
       ret
; ---- catch funclet of try #1
G_M000_IG05:
       push     rax
       lea      rax, [G_M000_IG04]
       add      rsp, 8
       ret
