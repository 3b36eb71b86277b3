; ==== lazy
; Final local variable assignments
;  arg0       i32                  enregistered
;  loc0       i32     [rbp-0x04]   lazy: stored in stubs only
G_M000_IG01:
       push     rbp
       sub      rsp, 0x10
       lea      rbp, [rsp+0x10]
       xor      eax, eax
; ---- try #1
G_M000_IG02:  ;; loop depth 1
       add      eax, edi
       jo       SHORT G_M000_IG05
       cmp      eax, 0x3E8
       jne      SHORT G_M000_IG02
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
       sub      eax, edi
       mov      dword ptr [rbp-4], eax            ; write-through loc0
       call     ThrowOverflow
       int3
; ---- end of try #2
; ---- catch funclet of try #1, #2
G_M000_IG06:
       push     rax
       lea      rax, [G_M000_IG04]
       add      rsp, 8
       ret
