; ==== lazy+aarch64
; Final local variable assignments
;  arg0+0     i64                  enregistered
;  arg0+16    i64                  enregistered
G_M000_IG01:
       ldr      x1, [x0]
       ldr      x2, [x0, #0x10]
       str      x1, [x0]
       mov      w17, #7
       stp      x17, x2, [x0, #8]
       b        Next
