; ==== interval
; Final local variable assignments
;  loc0       i32     [rbp-0x14]   write-through
G_M000_IG01:
       push     rbp
       push     rbx
       push     r14
       sub      rsp, 0x10
       lea      rbp, [rsp+0x20]
       xor      edi, edi
       mov      ebx, edi
       nop      word ptr [rax+rax]
       nop      word ptr [rax+rax]
; ---- try #1
G_M000_IG02:  ;; loop depth 1
       lea      r14d, [rbx+1]
       mov      dword ptr [rbp-0x14], r14d        ; write-through loc0
       mov      edi, ebx
       call     Work
       mov      ebx, r14d
       cmp      r14d, 0x3E8
       jl       SHORT G_M000_IG02
; ---- end of try #1
G_M000_IG03:
       xor      eax, eax
       add      rsp, 0x10
       pop      r14
       pop      rbx
       pop      rbp
       ret
G_M000_IG04:
       mov      eax, dword ptr [rbp-0x14]         ; home reload loc0
       add      rsp, 0x10
       pop      r14
       pop      rbx
       pop      rbp
       ret
; ---- catch funclet of try #1
G_M000_IG05:
       push     rax
       lea      rax, [G_M000_IG04]
       add      rsp, 8
       ret
