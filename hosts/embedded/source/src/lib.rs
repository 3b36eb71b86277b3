//! Describes an assembly's methods for listings: their names, IL, locals and source lines. It loads no type.
#![forbid(unsafe_code)]

mod il;
mod names;

use std::fs;
use std::path::Path;

use disasm::{Body, Line, Source};
use jit::Extras;
use metadata::{ClauseKind, Document, MethodDefId, Module, Pdb, Result};
use rustc_hash::FxHashMap;
use sha2::{Digest, Sha256};

use crate::names::Names;

const LARGEST_SOURCE_FILE: u64 = 64 << 20;

/// Each method that has IL, with no [`Source`] yet.
pub fn bodies(module: &Module) -> Result<Vec<Body>> {
    let mut bodies = Vec::new();
    for method in module.rows::<MethodDefId>() {
        let method = method?;
        if method.rva == 0 || !method.impl_flags.is_il() {
            continue;
        }
        // A damaged body is still listed. Compiling it gives an account of the damage.
        let token = method.id.token();
        let name = names::of_method(module, &method).unwrap_or_else(|_| format!("<method 0x{token:08X}>"));
        let clauses = module.body(method.id).ok().flatten().map_or(0, |body| body.clauses.len());
        bodies.push(Body { token, method: name, eh_clauses: clauses as u32, source: Source::default() });
    }
    Ok(bodies)
}

pub struct Describer<'a> {
    module: &'a Module,
    pdb: Option<Pdb>,
    extras: Extras,
    /// The name and the lines of each.
    files: FxHashMap<Document, (String, Vec<String>)>,
}

impl<'a> Describer<'a> {
    /// `extras` say whether to give the IL and the text of the lines.
    pub fn new(module: &'a Module, pdb: Option<Pdb>, extras: Extras) -> Self {
        Self { module, pdb, extras, files: FxHashMap::default() }
    }

    /// Damage only costs what it hides.
    pub fn describe(&mut self, token: u32) -> Source {
        let mut source = Source::default();
        if let Some(method) = MethodDefId::from_token(token) {
            _ = self.add_metadata(method, &mut source);
            _ = self.add_symbols(method, &mut source);
        }
        source
    }

    fn add_metadata(&self, id: MethodDefId, source: &mut Source) -> Result<()> {
        let (module, method) = (self.module, self.module.get(id)?);
        let first = u16::from(!module.method_signature(method.signature)?.has_this);
        for param in method.params {
            let param = module.get(param)?;
            if param.sequence > 0 && !param.name.is_empty() {
                source.names.insert(format!("arg{}", param.sequence - first), param.name.to_owned());
            }
        }
        let Some(body) = module.body(id)? else { return Ok(()) };
        let names = Names::within(module, id)?;
        if self.extras.il {
            source.il = il::instructions(module, &names, body.il);
        }
        for clause in body.clauses {
            let description = match clause.kind {
                ClauseKind::Catch(class) => format!("catch ({})", names.class(class)?),
                ClauseKind::Filter { .. } => "catch when".to_owned(),
                ClauseKind::Finally => "finally".to_owned(),
                ClauseKind::Fault => "fault".to_owned(),
            };
            source.handlers.insert(clause.handler.start, description);
        }
        Ok(())
    }

    fn add_symbols(&mut self, method: MethodDefId, source: &mut Source) -> Result<()> {
        let Some(pdb) = &self.pdb else { return Ok(()) };
        for local in pdb.local_names(method)? {
            let names = source.names.entry(format!("loc{}", local.slot)).or_default();
            if !names.split('/').any(|name| name == local.name) {
                names.extend([if names.is_empty() { "" } else { "/" }, local.name]);
            }
        }
        for point in pdb.sequence_points(method)? {
            if !self.files.contains_key(&point.document) {
                let path = pdb.document_name(point.document)?;
                let lines =
                    self.extras.source.then(|| read_lines(Path::new(&path), pdb.document_hash(point.document).ok()?));
                let name = path.rsplit(['/', '\\']).next().unwrap_or_default().to_owned();
                self.files.insert(point.document, (name, lines.flatten().unwrap_or_default()));
            }
            let (file, lines) = &self.files[&point.document];
            let text = lines.get((point.line as usize).wrapping_sub(1)).cloned().unwrap_or_default();
            source.lines.insert(point.il_offset, Line { file: file.clone(), number: point.line, text });
        }
        Ok(())
    }
}

/// The digest keeps out a file that has changed, and any other that a PDB might name.
fn read_lines(path: &Path, digest: &[u8]) -> Option<Vec<String>> {
    let size = fs::metadata(path).ok().filter(fs::Metadata::is_file)?.len();
    let bytes = (1..=LARGEST_SOURCE_FILE).contains(&size).then(|| fs::read(path).ok())??;
    let trimmed = |line: &str| line.trim_start_matches('\u{feff}').trim().to_owned();
    (Sha256::digest(&bytes)[..] == *digest).then(|| String::from_utf8_lossy(&bytes).lines().map(trimmed).collect())
}
