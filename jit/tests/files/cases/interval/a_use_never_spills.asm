; ==== interval
; Final local variable assignments
;  loc0       f64     [rbp-0x08]   write-through
G_M000_IG01:
       push     rbp
       sub      rsp, 0x10
       lea      rbp, [rsp+0x10]
       movsd    qword ptr [rbp-8], xmm0           ; write-through loc0
; ---- try #1
G_M000_IG02:
       call     Work
       movsd    xmm0, qword ptr [rbp-8]           ; home reload loc0
       addsd    xmm0, qword ptr [reloc @RWD00]
       movsd    qword ptr [rbp-8], xmm0           ; write-through loc0
       call     Work
       movsd    xmm0, qword ptr [rbp-8]           ; home reload loc0
       call     Work
       movsd    xmm0, qword ptr [rbp-8]           ; home reload loc0
       call     Work
       nop
; ---- end of try #1
G_M000_IG03:
       xorps    xmm0, xmm0
       add      rsp, 0x10
       pop      rbp
       ret
G_M000_IG04:
       movsd    xmm0, qword ptr [rbp-8]           ; home reload loc0
       add      rsp, 0x10
       pop      rbp
       ret
; ---- catch funclet of try #1
G_M000_IG05:
       push     rax
       lea      rax, [G_M000_IG04]
       add      rsp, 8
       ret
RWD00   dd 00000000h, 3FF80000h
