; ==== interval
; Final local variable assignments
;  arg0       i32     [rbp-0x0C]   write-through
;  arg1       i64                  enregistered
;  arg2       f64     [rbp-0x08]   write-through
G_M000_IG01:
       push     rbp
       sub      rsp, 0x10
       lea      rbp, [rsp+0x10]
       mov      dword ptr [rbp-0xC], edi          ; write-through arg0
       movsd    qword ptr [rbp-8], xmm0           ; write-through arg2
; ---- try #1
G_M000_IG02:
       call     Work
       nop
; ---- end of try #1
G_M000_IG03:
       add      rsp, 0x10
       pop      rbp
       ret
G_M000_IG04:
       jmp      SHORT G_M000_IG03
; ---- catch funclet of try #1
G_M000_IG05:
       push     rax
       mov      edi, dword ptr [rbp-0xC]          ; home reload arg0
       movsd    xmm0, qword ptr [rbp-8]           ; home reload arg2
       call     Work
       lea      rax, [G_M000_IG04]
       add      rsp, 8
       ret
; ==== off
; Final local variable assignments
;  arg0       i32     [rbp-0x0C]   memory: handler-live
;  arg1       i64                  enregistered
;  arg2       f64     [rbp-0x08]   memory: handler-live
G_M000_IG01:
       push     rbp
       sub      rsp, 0x10
       lea      rbp, [rsp+0x10]
       mov      dword ptr [rbp-0xC], edi          ; write-through arg0
       movsd    qword ptr [rbp-8], xmm0           ; write-through arg2
; ---- try #1
G_M000_IG02:
       mov      edi, dword ptr [rbp-0xC]          ; home reload arg0
       movsd    xmm0, qword ptr [rbp-8]           ; home reload arg2
       call     Work
       nop
; ---- end of try #1
G_M000_IG03:
       add      rsp, 0x10
       pop      rbp
       ret
G_M000_IG04:
       jmp      SHORT G_M000_IG03
; ---- catch funclet of try #1
G_M000_IG05:
       push     rax
       mov      edi, dword ptr [rbp-0xC]          ; home reload arg0
       movsd    xmm0, qword ptr [rbp-8]           ; home reload arg2
       call     Work
       lea      rax, [G_M000_IG04]
       add      rsp, 8
       ret
