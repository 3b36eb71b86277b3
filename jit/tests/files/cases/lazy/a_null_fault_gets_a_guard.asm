; ==== lazy
; Final local variable assignments
;  arg0       ref                  enregistered
;  loc0       i32     [rbp-0x04]   lazy: stored in stubs only
G_M000_IG01:
       push     rbp
       sub      rsp, 0x10
       lea      rbp, [rsp+0x10]
       xor      eax, eax
; ---- try #1
G_M000_IG02:  ;; loop depth 1
       add      eax, 3
       test     rdi, rdi
       je       SHORT G_M000_IG06
G_M000_IG03:  ;; loop depth 1
       mov      rdi, qword ptr [rdi+8]
       cmp      eax, 0x3E7
       jne      SHORT G_M000_IG02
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
       mov      dword ptr [rbp-4], eax            ; write-through loc0
       jmp      SHORT G_M000_IG03
; ---- end of try #2
; ---- catch funclet of try #1, #2
G_M000_IG07:
       push     rax
       lea      rax, [G_M000_IG05]
       add      rsp, 8
       ret
