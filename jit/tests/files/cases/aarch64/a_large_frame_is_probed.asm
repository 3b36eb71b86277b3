; ==== lazy+aarch64
; Final local variable assignments
;  loc0       struct  [x29+0x28]   memory: address taken
G_M000_IG01:
       mov      x17, sp
       mov      w16, #0x12
G_M000_IG02:
       sub      x17, x17, #1, lsl #12
       ldrb     wzr, [x17]
       sub      x16, x16, #1
       cbnz     x16, G_M000_IG02
       mov      x16, #-0x11a0
       movk     x16, #0xfffe, lsl #16
       add      sp, sp, x16
       stp      x29, x30, [sp]
       str      x19, [sp, #0x10]
       stp      d8, d9, [sp, #0x18]
       mov      x29, sp
       cbz      x0, G_M000_IG04
       sub      x0, x0, #1
       lsr      x0, x0, #4
       add      x0, x0, #1
       mov      w17, #0x80
G_M000_IG03:
       cmp      x0, x17
       csel     x16, x0, x17, lo
       sub      sp, sp, x16, lsl #4
       ldrb     wzr, [sp]
       sub      x0, x0, x16
       cbnz     x0, G_M000_IG03
       mov      x0, sp
G_M000_IG04:
       mov      x19, x0
       fmov     d8, d0
       fmov     d9, d1
G_M000_IG05:  ;; loop depth 1
       fadd     d8, d8, d9
       mov      x1, x19
       add      x0, x29, #0x28
       bl       Next
       cbnz     w0, G_M000_IG05
G_M000_IG06:
       fmov     d0, d8
       mov      sp, x29
       ldr      x19, [sp, #0x10]
       ldp      d8, d9, [sp, #0x18]
       ldp      x29, x30, [sp]
       mov      w16, #0x11a0
       movk     w16, #1, lsl #16
       add      sp, sp, x16
       ret
