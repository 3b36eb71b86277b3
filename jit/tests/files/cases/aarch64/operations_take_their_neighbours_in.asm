; ==== lazy+aarch64
G_M000_IG01:
       ldp      w2, w3, [x0, #8]
       madd     w2, w2, w3, w1
       eor      w2, w2, w2, lsr #7
       tbnz     w2, #4, G_M000_IG03
G_M000_IG02:
       add      x16, x2, #4
       ldr      w0, [x0, x16, lsl #2]
       and      w0, w0, #0xff00ff
       ret
G_M000_IG03:
       mov      w0, w2
       ret
