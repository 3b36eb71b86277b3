; ==== lazy
; Final local variable assignments
;  arg0       ref                  enregistered
;  loc0       i32                  enregistered
;  loc1       i32                  enregistered
G_M000_IG01:
       mov      eax, dword ptr [rdi+8]
       test     eax, eax
       jle      SHORT G_M000_IG05
G_M000_IG02:
       xor      ecx, ecx
       xor      edx, edx
G_M000_IG03:  ;; loop depth 1
       add      edx, dword ptr [rdi+rcx*4+0x10]
       add      ecx, 1
       cmp      ecx, eax
       jl       SHORT G_M000_IG03
G_M000_IG04:
       mov      eax, edx
       ret
G_M000_IG05:
       xor      edx, edx
       jmp      SHORT G_M000_IG04
