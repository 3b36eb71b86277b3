; ==== lazy
G_M000_IG01:
       mov      eax, edi
       imul     eax, esi
       mov      ecx, edi
       nop      word ptr [rax+rax]
       nop      word ptr [rax+rax]
       nop      dword ptr [rax]
G_M000_IG02:  ;; loop depth 1
       xor      ecx, eax
       movsxd   rdx, ecx
       imul     rdx, 0x66666667
       sar      rdx, 0x22
       shr      ecx, 0x1F
       add      edx, ecx
       mov      ecx, edx
       cmp      ecx, 0x64
       jg       SHORT G_M000_IG02
G_M000_IG03:
       cmp      ecx, esi
       cmovl    ecx, edi
G_M000_IG04:
       mov      eax, ecx
       ret
