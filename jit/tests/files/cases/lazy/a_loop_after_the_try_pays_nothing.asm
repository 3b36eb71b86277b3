; ==== lazy
; Final local variable assignments
;  loc0       i32     [rbp-0x04]   write-through: needed more often than it changes
G_M000_IG01:
       push     rbp
       sub      rsp, 0x10
       lea      rbp, [rsp+0x10]
       mov      dword ptr [rbp-4], edi            ; write-through loc0
; ---- try #1
G_M000_IG02:
       call     Work
       nop
; ---- end of try #1
G_M000_IG03:  ;; loop depth 1
       imul     eax, 7
       cmp      eax, 0x3E8
       jl       SHORT G_M000_IG03
G_M000_IG04:
       add      rsp, 0x10
       pop      rbp
       ret
G_M000_IG05:
       mov      eax, dword ptr [rbp-4]            ; home reload loc0
       add      rsp, 0x10
       pop      rbp
       ret
; ---- catch funclet of try #1
G_M000_IG06:
       push     rax
       lea      rax, [G_M000_IG05]
       add      rsp, 8
       ret
; ==== off
; Final local variable assignments
;  loc0       i32     [rbp-0x04]   memory: handler-live
G_M000_IG01:
       push     rbp
       sub      rsp, 0x10
       lea      rbp, [rsp+0x10]
       mov      dword ptr [rbp-4], edi            ; write-through loc0
; ---- try #1
G_M000_IG02:
       call     Work
       mov      dword ptr [rbp-4], eax            ; write-through loc0
       nop      word ptr [rax+rax]
       xchg     ax, ax
; ---- end of try #1
G_M000_IG03:  ;; loop depth 1
       imul     eax, dword ptr [rbp-4], 7         ; loc0
       mov      dword ptr [rbp-4], eax            ; write-through loc0
       cmp      dword ptr [rbp-4], 0x3E8          ; loc0
       jl       SHORT G_M000_IG03
G_M000_IG04:
       mov      eax, dword ptr [rbp-4]            ; home reload loc0
       add      rsp, 0x10
       pop      rbp
       ret
G_M000_IG05:
       mov      eax, dword ptr [rbp-4]            ; home reload loc0
       add      rsp, 0x10
       pop      rbp
       ret
; ---- catch funclet of try #1
G_M000_IG06:
       push     rax
       lea      rax, [G_M000_IG05]
       add      rsp, 8
       ret
