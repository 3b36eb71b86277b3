; ==== lazy
; Final local variable assignments
;  arg0       ref                  enregistered
;  arg1       i32                  enregistered
;  loc0       i32                  enregistered
;  loc1       i32                  enregistered
G_M000_IG01:
       push     rbp
       lea      rbp, [rsp]
       mov      esi, esi
       mov      eax, dword ptr [rdi+8]
       cmp      esi, eax
       jge      SHORT G_M000_IG05
G_M000_IG02:
       xor      ecx, ecx
G_M000_IG03:  ;; loop depth 1
       cmp      esi, eax
       jae      SHORT G_M000_IG06
       add      ecx, dword ptr [rdi+rsi*4+0x10]
       add      esi, 1
       cmp      esi, eax
       jl       SHORT G_M000_IG03
G_M000_IG04:
       mov      eax, ecx
       pop      rbp
       ret
G_M000_IG05:
       xor      ecx, ecx
       jmp      SHORT G_M000_IG04
G_M000_IG06:  ;; loop depth 1, cold stub
       call     ThrowRange
       int3
