//! The tables of a portable PDB. The last, of custom information, is never read and so needs no layout.
#![expect(dead_code, reason = "a column that nobody reads still takes up room in its row")]

use super::rows::MethodDefId;
use super::{Ids, tables};

pub(super) const LAST_TABLE: usize = 0x36;

tables! {
    0x30 DocumentId => Document<'a> { name: &'a [u8], hash_algorithm: [u8; 16], hash: &'a [u8], language: [u8; 16] }
    /// It has the row number of its method.
    0x31 MethodDebugId => MethodDebug<'a> { document: Option<DocumentId>, sequence_points: &'a [u8] }
    0x32 LocalScopeId => LocalScope {
        method: MethodDefId,
        imports: Option<ImportScopeId>,
        variables: Ids<LocalVariableId>,
        constants: Ids<LocalConstantId>,
        start: u32,
        length: u32,
    }
    0x33 LocalVariableId => LocalVariable<'a> { attributes: u16, slot: u16, name: &'a str }
    0x34 LocalConstantId => LocalConstant<'a> { name: &'a str, signature: &'a [u8] }
    0x35 ImportScopeId => ImportScope<'a> { parent: Option<ImportScopeId>, imports: &'a [u8] }
    0x36 StateMachineId => StateMachine { move_next: MethodDefId, kickoff: MethodDefId }
}
