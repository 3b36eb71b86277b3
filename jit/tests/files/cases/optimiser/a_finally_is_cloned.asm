; ==== lazy
G_M000_IG01:
       push     rbp
       lea      rbp, [rsp]
; ---- try #1
G_M000_IG02:
       call     Work
       nop
; ---- end of try #1
G_M000_IG03:
       call     Cleanup
       nop
       pop      rbp
       ret
; ---- fault funclet of try #1
G_M000_IG04:
       push     rax
       call     Cleanup
       nop
       add      rsp, 8
       ret
