; ==== interval
; Final local variable assignments
;  loc0       i32     [rbp-0x04]   write-through
G_M000_IG01:
       push     rbp
       sub      rsp, 0x10
       lea      rbp, [rsp+0x10]
       mov      dword ptr [rbp-4], edi            ; write-through loc0
; ---- try #2
; ---- try #1
G_M000_IG02:
       call     Work
       nop
; ---- end of try #1
; ---- end of try #2
G_M000_IG03:
       add      rsp, 0x10
       pop      rbp
       ret
G_M000_IG04:
       jmp      SHORT G_M000_IG03
; ---- filter funclet of try #2
G_M000_IG05:
       push     rax
       mov      edi, dword ptr [rbp-4]            ; home reload loc0
       xor      edi, 5
       mov      dword ptr [rbp-4], edi            ; write-through loc0
       mov      eax, edi
       add      rsp, 8
       ret
; ---- catch funclet of try #2
G_M000_IG06:
       push     rax
       mov      edi, dword ptr [rbp-4]            ; home reload loc0
       call     Work
       lea      rax, [G_M000_IG04]
       add      rsp, 8
       ret
; ---- fault funclet of try #1
G_M000_IG07:
       push     rax
       mov      edi, dword ptr [rbp-4]            ; home reload loc0
       or       edi, 0x40
       mov      dword ptr [rbp-4], edi            ; write-through loc0
       call     Work
       nop
       add      rsp, 8
       ret
