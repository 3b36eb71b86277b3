; ==== interval
; Final local variable assignments
;  loc0       i32     [rbp-0x04]   write-through
G_M000_IG01:
       push     rbp
       sub      rsp, 0x10
       lea      rbp, [rsp+0x10]
       mov      dword ptr [rbp-4], 0              ; loc0
; ---- try #1
G_M000_IG02:
       call     Work
       mov      dword ptr [rbp-4], 0xB            ; loc0
       call     Work
       mov      dword ptr [rbp-4], 0x16           ; loc0
       call     Work
       nop
; ---- end of try #1
G_M000_IG03:
       xor      eax, eax
       add      rsp, 0x10
       pop      rbp
       ret
G_M000_IG04:
       mov      eax, dword ptr [rbp-4]            ; home reload loc0
       add      rsp, 0x10
       pop      rbp
       ret
; ---- catch funclet of try #1
G_M000_IG05:
       push     rax
       lea      rax, [G_M000_IG04]
       add      rsp, 8
       ret
