; ==== lazy
; Final local variable assignments
;  tmp0       ref     [rbp-0x08]   write-through: a reference
;  tmp1       i32     [rbp-0x0C]   write-through: needed more often than it changes
G_M000_IG01:
       push     rbp
       sub      rsp, 0x10
       lea      rbp, [rsp+0x10]
       mov      qword ptr [rbp-8], rdi            ; write-through tmp0
       mov      dword ptr [rbp-0xC], esi          ; write-through tmp1
       mov      eax, dword ptr [rdi+8]
; ---- try #1
G_M000_IG02:
       cmp      esi, 0xA
       jae      SHORT G_M000_IG05
       mov      edi, eax
       call     Work
       nop
; ---- end of try #1
G_M000_IG03:
       xor      eax, eax
       add      rsp, 0x10
       pop      rbp
       ret
G_M000_IG04:
       mov      eax, 1
       add      rsp, 0x10
       pop      rbp
       ret
; ---- try #2
G_M000_IG05:  ;; cold stub
       call     ThrowRange
       int3
; ---- end of try #2
; ---- catch funclet of try #1, #2
G_M000_IG06:
       push     rax
       cmp      dword ptr [rbp-0xC], 0xA          ; tmp1
       jae      SHORT G_M000_IG07
       mov      rdi, qword ptr [rbp-8]            ; home reload tmp0
       mov      edi, dword ptr [rdi+8]
       call     Work
       lea      rax, [G_M000_IG04]
       add      rsp, 8
       ret
G_M000_IG07:  ;; cold stub
       call     ThrowRange
       int3
