; ==== lazy+aarch64
; Final local variable assignments
;  arg0+0     f64                  enregistered
;  arg0+8     f64                  enregistered
;  arg0+16    f64                  enregistered
;  arg1+0     ref                  enregistered
;  arg2+0     i64                  enregistered
;  arg2+8     i64                  enregistered
;  arg2+16    ref                  enregistered
;  loc0       struct  [x29+0x10]   memory: address taken
;  tmp8       struct  [x29+0x28]   memory: address taken
G_M000_IG01:
       stp      x29, x30, [sp, #-0x40]!
       mov      x29, sp
       stp      xzr, xzr, [x29, #0x10]            ; loc0
       stp      xzr, xzr, [x29, #0x20]            ; loc0 tmp8
       stp      xzr, xzr, [x29, #0x30]            ; tmp8
       ldp      x3, x4, [x2]
       ldr      x2, [x2, #0x10]
       stp      x3, x4, [x29, #0x28]              ; tmp8
       str      x2, [x29, #0x38]                  ; tmp8
       mov      x2, x1
       mov      x1, x0
       add      x0, x29, #0x28
       add      x8, x29, #0x10
       bl       Next
       ldr      x0, [x29, #0x10]                  ; loc0
       ldp      x29, x30, [sp], #0x40
       ret
