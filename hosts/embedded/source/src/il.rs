//! IL as text, with the mnemonics of ECMA-335 partition III.

use std::collections::BTreeMap;

use metadata::Module;

use crate::names::Names;

/// In the order of the opcodes, with `-` for a gap. A suffix after `:` gives the operand: a `b`yte, a signed byte `s`,
/// a `w`ord, an `i`nt, a `l`ong, a `f`loat, a `d`ouble, a `t`oken, a `n`ear or a far `j`ump, or a switch's table `x`.
const ONE_BYTE: &str = "nop break ldarg.0 ldarg.1 ldarg.2 ldarg.3 ldloc.0 ldloc.1 ldloc.2 ldloc.3 stloc.0 stloc.1 stloc.2 \
    stloc.3 ldarg.s:b ldarga.s:b starg.s:b ldloc.s:b ldloca.s:b stloc.s:b ldnull ldc.i4.m1 ldc.i4.0 ldc.i4.1 ldc.i4.2 \
    ldc.i4.3 ldc.i4.4 ldc.i4.5 ldc.i4.6 ldc.i4.7 ldc.i4.8 ldc.i4.s:s ldc.i4:i ldc.i8:l ldc.r4:f ldc.r8:d - dup pop jmp:t \
    call:t calli:t ret br.s:n brfalse.s:n brtrue.s:n beq.s:n bge.s:n bgt.s:n ble.s:n blt.s:n bne.un.s:n bge.un.s:n \
    bgt.un.s:n ble.un.s:n blt.un.s:n br:j brfalse:j brtrue:j beq:j bge:j bgt:j ble:j blt:j bne.un:j bge.un:j bgt.un:j \
    ble.un:j blt.un:j switch:x ldind.i1 ldind.u1 ldind.i2 ldind.u2 ldind.i4 ldind.u4 ldind.i8 ldind.i ldind.r4 ldind.r8 \
    ldind.ref stind.ref stind.i1 stind.i2 stind.i4 stind.i8 stind.r4 stind.r8 add sub mul div div.un rem rem.un and or xor \
    shl shr shr.un neg not conv.i1 conv.i2 conv.i4 conv.i8 conv.r4 conv.r8 conv.u4 conv.u8 callvirt:t cpobj:t ldobj:t \
    ldstr:t newobj:t castclass:t isinst:t conv.r.un - - unbox:t throw ldfld:t ldflda:t stfld:t ldsfld:t ldsflda:t stsfld:t \
    stobj:t conv.ovf.i1.un conv.ovf.i2.un conv.ovf.i4.un conv.ovf.i8.un conv.ovf.u1.un conv.ovf.u2.un conv.ovf.u4.un \
    conv.ovf.u8.un conv.ovf.i.un conv.ovf.u.un box:t newarr:t ldlen ldelema:t ldelem.i1 ldelem.u1 ldelem.i2 ldelem.u2 \
    ldelem.i4 ldelem.u4 ldelem.i8 ldelem.i ldelem.r4 ldelem.r8 ldelem.ref stelem.i stelem.i1 stelem.i2 stelem.i4 stelem.i8 \
    stelem.r4 stelem.r8 stelem.ref ldelem:t stelem:t unbox.any:t - - - - - - - - - - - - - conv.ovf.i1 conv.ovf.u1 \
    conv.ovf.i2 conv.ovf.u2 conv.ovf.i4 conv.ovf.u4 conv.ovf.i8 conv.ovf.u8 - - - - - - - refanyval:t ckfinite - - \
    mkrefany:t - - - - - - - - - ldtoken:t conv.u2 conv.u1 conv.i conv.ovf.i conv.ovf.u add.ovf add.ovf.un mul.ovf \
    mul.ovf.un sub.ovf sub.ovf.un endfinally leave:j leave.s:n stind.i conv.u";

const ESCAPE: u8 = 0xfe;
const AFTER_ESCAPE: &str = "arglist ceq cgt cgt.un clt clt.un ldftn:t ldvirtftn:t - ldarg:w ldarga:w starg:w ldloc:w \
    ldloca:w stloc:w localloc - endfilter unaligned.:b volatile. tail. initobj:t constrained.:t cpblk initblk no.:b rethrow \
    - sizeof:t refanytype readonly.";

const LONGEST_STRING: usize = 60;

/// Each instruction by its offset, up to the first that is malformed.
pub fn instructions(module: &Module, names: &Names, il: &[u8]) -> BTreeMap<u32, String> {
    let tables = [ONE_BYTE, AFTER_ESCAPE].map(|table| table.split(' ').collect::<Vec<_>>());
    let mut reader = Reader { il, at: 0 };
    let next = || {
        let (offset, [first]) = (reader.at as u32, reader.take()?);
        let [opcode] = if first == ESCAPE { reader.take()? } else { [first] };
        let entry = tables[usize::from(first == ESCAPE)].get(usize::from(opcode)).filter(|&&entry| entry != "-")?;
        let Some((mnemonic, kind)) = entry.split_once(':') else { return Some((offset, (*entry).to_owned())) };
        Some((offset, format!("{mnemonic} {}", reader.operand(kind, |token| describe(module, names, token))?)))
    };
    std::iter::from_fn(next).collect()
}

fn describe(module: &Module, names: &Names, token: u32) -> String {
    let text = module
        .user_string(token)
        .map(|units| String::from_utf16_lossy(&units.take(LONGEST_STRING).collect::<Vec<_>>()));
    let name = text.map(|text| format!("{text:?}")).ok().or_else(|| names.token(token).ok()?);
    name.unwrap_or_else(|| format!("{token:#010x}"))
}

struct Reader<'a> {
    il: &'a [u8],
    at: usize,
}

impl Reader<'_> {
    fn take<const N: usize>(&mut self) -> Option<[u8; N]> {
        let bytes = *self.il[self.at..].first_chunk()?;
        self.at += N;
        Some(bytes)
    }

    fn label(&self, distance: i32) -> String {
        format!("IL_{:04x}", (self.at as u32).wrapping_add_signed(distance))
    }

    fn operand(&mut self, kind: &str, describe: impl Fn(u32) -> String) -> Option<String> {
        Some(match kind {
            "b" => u8::from_le_bytes(self.take()?).to_string(),
            "s" => i8::from_le_bytes(self.take()?).to_string(),
            "w" => u16::from_le_bytes(self.take()?).to_string(),
            "i" => i32::from_le_bytes(self.take()?).to_string(),
            "l" => i64::from_le_bytes(self.take()?).to_string(),
            "f" => format!("{:?}", f32::from_le_bytes(self.take()?)),
            "d" => format!("{:?}", f64::from_le_bytes(self.take()?)),
            "t" => describe(u32::from_le_bytes(self.take()?)),
            "n" => self.take().map(|bytes| self.label(i8::from_le_bytes(bytes).into()))?,
            "j" => self.take().map(|bytes| self.label(i32::from_le_bytes(bytes)))?,
            _ => {
                let distances: Vec<[u8; 4]> =
                    (0..u32::from_le_bytes(self.take()?)).map(|_| self.take()).collect::<Option<_>>()?;
                distances.into_iter().map(|bytes| self.label(i32::from_le_bytes(bytes))).collect::<Vec<_>>().join(", ")
            }
        })
    }
}

#[cfg(test)]
mod tests {
    use super::{AFTER_ESCAPE, ONE_BYTE};

    #[test]
    fn the_entries_behind_each_gap_have_their_opcodes() {
        let opcode = |table: &str, entry: &str| table.split(' ').position(|it| it == entry);
        let one_byte = [
            ("dup", 0x25),
            ("unbox:t", 0x79),
            ("conv.ovf.i1", 0xb3),
            ("ckfinite", 0xc3),
            ("mkrefany:t", 0xc6),
            ("conv.u", 0xe0),
        ];
        for (entry, expected) in one_byte {
            assert_eq!(opcode(ONE_BYTE, entry), Some(expected), "{entry}");
        }
        for (entry, expected) in [("ldarg:w", 0x09), ("endfilter", 0x11), ("readonly.", 0x1e)] {
            assert_eq!(opcode(AFTER_ESCAPE, entry), Some(expected), "{entry}");
        }
    }
}
