; ==== interval
; Final local variable assignments
;  arg0       ref                  enregistered
;  arg1       i32                  enregistered
;  loc0       i32     [rbp-0x04]   write-through
G_M000_IG01:
       push     rbp
       sub      rsp, 0x10
       lea      rbp, [rsp+0x10]
       xor      eax, eax
       mov      dword ptr [rbp-4], eax            ; write-through loc0
       nop      word ptr [rax+rax]
       nop      dword ptr [rax+rax]
; ---- try #1
G_M000_IG02:  ;; loop depth 1
       mov      ecx, dword ptr [rdi+8]
       add      eax, ecx
       mov      dword ptr [rbp-4], eax            ; write-through loc0
       cmp      ecx, esi
       jae      SHORT G_M000_IG05
       cmp      eax, 0x3E8
       jl       SHORT G_M000_IG02
; ---- end of try #1
G_M000_IG03:
       add      rsp, 0x10
       pop      rbp
       ret
G_M000_IG04:
       imul     eax, dword ptr [rbp-4], 7         ; loc0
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
       lea      rax, [G_M000_IG04]
       add      rsp, 8
       ret
; ==== lazy
; Final local variable assignments
;  arg0       ref                  enregistered
;  arg1       i32                  enregistered
;  loc0       i32     [rbp-0x04]   lazy: stored in stubs only
G_M000_IG01:
       push     rbp
       sub      rsp, 0x10
       lea      rbp, [rsp+0x10]
       xor      eax, eax
; ---- try #1
G_M000_IG02:  ;; loop depth 1
       mov      ecx, dword ptr [rdi+8]
       add      eax, ecx
       cmp      ecx, esi
       jae      SHORT G_M000_IG05
       cmp      eax, 0x3E8
       jl       SHORT G_M000_IG02
; ---- end of try #1
G_M000_IG03:
       add      rsp, 0x10
       pop      rbp
       ret
G_M000_IG04:
       imul     eax, dword ptr [rbp-4], 7         ; loc0
       add      rsp, 0x10
       pop      rbp
       ret
; ---- try #2
G_M000_IG05:  ;; loop depth 1, cold stub
       mov      dword ptr [rbp-4], eax            ; write-through loc0
       call     ThrowRange
       int3
; ---- end of try #2
; ---- catch funclet of try #1, #2
G_M000_IG06:
       push     rax
       lea      rax, [G_M000_IG04]
       add      rsp, 8
       ret
