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
       jge      SHORT G_M000_IG06
G_M000_IG02:
       mov      ecx, 4
       cmp      eax, 4
       cmovg    ecx, eax
       sub      ecx, 4
       cmp      esi, ecx
       jae      SHORT G_M000_IG08
G_M000_IG03:
       xor      edx, edx
G_M000_IG04:  ;; loop depth 1
       mov      r8d, dword ptr [rdi+rsi*4+0x10]
       mov      r9d, dword ptr [rdi+rsi*4+0x14]
       mov      r10d, dword ptr [rdi+rsi*4+0x18]
       mov      r11d, dword ptr [rdi+rsi*4+0x1C]
       add      esi, 4
       add      r8d, r9d
       add      r8d, r10d
       add      r8d, r11d
       add      edx, r8d
       cmp      esi, ecx
       jb       SHORT G_M000_IG04
G_M000_IG05:  ;; loop depth 1
       cmp      esi, eax
       jae      SHORT G_M000_IG09
       add      edx, dword ptr [rdi+rsi*4+0x10]
       add      esi, 1
       cmp      esi, eax
       jl       SHORT G_M000_IG05
       jmp      SHORT G_M000_IG07
G_M000_IG06:
       xor      edx, edx
G_M000_IG07:
       mov      eax, edx
       pop      rbp
       ret
G_M000_IG08:
       xor      edx, edx
       jmp      SHORT G_M000_IG05
G_M000_IG09:  ;; loop depth 1, cold stub
       call     ThrowRange
       int3
