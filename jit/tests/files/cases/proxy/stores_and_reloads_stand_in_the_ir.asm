; ==== proxy
; Final local variable assignments
;  arg0       ref                  enregistered
;  loc0       i32     [rbp-0x04]   memory: handler-live
G_M000_IG01:
       push     rbp
       sub      rsp, 0x10
       lea      rbp, [rsp+0x10]
; ---- try #1
G_M000_IG02:  ;; loop depth 1
       mov      eax, dword ptr [rdi+8]
       add      esi, eax
       mov      dword ptr [rbp-4], esi            ; loc0
       cmp      eax, 0x64
       jae      SHORT G_M000_IG05
       cmp      esi, 0x3E8
       jl       SHORT G_M000_IG02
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
; ---- try #2
G_M000_IG05:  ;; loop depth 1, cold stub
       call     ThrowRange
       int3
; ---- end of try #2
; ---- catch funclet of try #1, #2
G_M000_IG06:
       push     rax
       mov      edi, dword ptr [rbp-4]            ; home reload loc0
       call     Work
       lea      rax, [G_M000_IG04]
       add      rsp, 8
       ret
