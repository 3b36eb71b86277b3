; ==== lazy
; Final local variable assignments
;  arg0       i32                  enregistered
;  arg1       i32                  enregistered
;  loc0       i32     [rbp-0x04]   lazy: stored in stubs only
G_M000_IG01:
       push     rbp
       sub      rsp, 0x10
       lea      rbp, [rsp+0x10]
; ---- try #1
G_M000_IG02:
       cmp      edi, 0x64
       jae      SHORT G_M000_IG05
       cmp      esi, 0x64
       jae      SHORT G_M000_IG06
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
G_M000_IG05:  ;; cold stub
       mov      dword ptr [rbp-4], 0xB            ; write-through loc0
       call     ThrowRange
       int3
G_M000_IG06:  ;; cold stub
       mov      dword ptr [rbp-4], 0x16           ; write-through loc0
       call     ThrowRange
       int3
; ---- end of try #2
; ---- catch funclet of try #1, #2
G_M000_IG07:
       push     rax
       lea      rax, [G_M000_IG04]
       add      rsp, 8
       ret
