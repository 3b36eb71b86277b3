; ==== lazy
; Final local variable assignments
;  loc0       i32     [rbp-0x04]   lazy: stored where needed, as it changes more often
G_M000_IG01:
       push     rbp
       sub      rsp, 0x10
       lea      rbp, [rsp+0x10]
; ---- try #1
G_M000_IG02:  ;; loop depth 1
       imul     edi, 7
       cmp      edi, 0x31
       je       SHORT G_M000_IG06
       cmp      edi, 0x3E8
       jl       SHORT G_M000_IG02
G_M000_IG03:
       mov      dword ptr [rbp-4], edi            ; write-through loc0
       call     Work
       call     Work
       nop
; ---- end of try #1
G_M000_IG04:
       xor      eax, eax
       add      rsp, 0x10
       pop      rbp
       ret
G_M000_IG05:
       mov      eax, dword ptr [rbp-4]            ; home reload loc0
       add      rsp, 0x10
       pop      rbp
       ret
; ---- try #2
G_M000_IG06:  ;; loop depth 1, cold stub
       mov      dword ptr [rbp-4], edi            ; write-through loc0
       call     ThrowRange
       int3
; ---- end of try #2
; ---- catch funclet of try #1, #2
G_M000_IG07:
       push     rax
       lea      rax, [G_M000_IG05]
       add      rsp, 8
       ret
