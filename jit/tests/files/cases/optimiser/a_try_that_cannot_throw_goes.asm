; ==== interval
; Final local variable assignments
;  loc0       i32                  enregistered
G_M000_IG01:
       and      edi, 0xF
       mov      eax, edi
       ret
; ==== lazy
; Final local variable assignments
;  loc0       i32                  enregistered
G_M000_IG01:
       and      edi, 0xF
       mov      eax, edi
       ret
