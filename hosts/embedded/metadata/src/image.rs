//! The file and its PE container. The machine field is ignored, so ReadyToRun images of any platform are read.

use std::fs::File;
use std::ops::{Deref, Range};
use std::path::Path;

use object::LittleEndian as LE;
use object::pe::{self, ImageCor20Header, ImageDataDirectory, ImageDosHeader};
use object::read::pe::{ImageNtHeaders, optional_header_magic};

use crate::{Error, ErrorKind, Result};

pub(crate) enum Bytes {
    Mapped(memmap2::Mmap),
    Static(&'static [u8]),
    Owned(Vec<u8>),
}

impl Bytes {
    #[expect(unsafe_code)]
    pub fn map(path: &Path, name: &str) -> Result<Self> {
        let unreadable = |cause| Error::new(ErrorKind::Unreadable, name, cause);
        // Opening a pipe would wait for its writer.
        if !path.metadata().map_err(unreadable)?.is_file() {
            return Err(Error::new(ErrorKind::Unreadable, name, "not a regular file"));
        }
        let file = File::open(path).map_err(unreadable)?;
        // SAFETY: as with any loaded library, nobody may rewrite the file in place while it is in use.
        unsafe { memmap2::Mmap::map(&file) }.map(Self::Mapped).map_err(unreadable)
    }
}

impl Deref for Bytes {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        match self {
            Self::Mapped(map) => map,
            Self::Static(bytes) => bytes,
            Self::Owned(bytes) => bytes,
        }
    }
}

/// Ranges are of the file, and lie within it.
pub(crate) struct Image {
    sections: Sections,
    pub metadata: Range<usize>,
    pub entry_point_token: Option<u32>,
    pub debug_directory: Option<Range<usize>>,
}

/// The address and the bytes of each.
struct Sections(Vec<(u32, Range<usize>)>);

impl Sections {
    fn rest_from(&self, rva: u32) -> Option<Range<usize>> {
        self.0.iter().find_map(|(address, bytes)| {
            let offset = rva.checked_sub(*address)? as usize;
            (offset < bytes.len()).then(|| bytes.start + offset..bytes.end)
        })
    }

    fn directory(&self, directory: &ImageDataDirectory) -> Option<Range<usize>> {
        let (rva, size) = directory.address_range();
        self.rest_from(rva)
            .filter(|rest| size as usize <= rest.len())
            .map(|rest| rest.start..rest.start + size as usize)
    }
}

impl Image {
    pub fn parse(bytes: &[u8], file: &str) -> Result<Self> {
        if !bytes.starts_with(b"MZ") {
            return Err(Error::new(ErrorKind::NotManaged, file, "not a .NET assembly: it is no PE file"));
        }
        match optional_header_magic(bytes).map_err(|cause| Error::damaged(file, cause))? {
            pe::IMAGE_NT_OPTIONAL_HDR64_MAGIC => Self::parse_as::<pe::ImageNtHeaders64>(bytes, file),
            _ => Self::parse_as::<pe::ImageNtHeaders32>(bytes, file),
        }
    }

    fn parse_as<Headers: ImageNtHeaders>(bytes: &[u8], file: &str) -> Result<Self> {
        let damaged = |cause| Error::damaged(file, cause);
        let mut offset = ImageDosHeader::parse(bytes).map_err(damaged)?.nt_headers_offset().into();
        let (headers, directories) = Headers::parse(bytes, &mut offset).map_err(damaged)?;
        let Some(cli) = directories.get(pe::IMAGE_DIRECTORY_ENTRY_COM_DESCRIPTOR) else {
            return Err(Error::new(ErrorKind::NotManaged, file, "not a .NET assembly: it has only native code"));
        };

        let mut sections = Sections(Vec::new());
        for section in headers.sections(bytes, offset).map_err(damaged)?.iter() {
            let start = section.pointer_to_raw_data.get(LE) as usize;
            let end = start.saturating_add(section.size_of_raw_data.get(LE) as usize);
            if end > bytes.len() {
                return Err(Error::damaged(file, format_args!("it is cut off at {} of {end} bytes", bytes.len())));
            }
            sections.0.push((section.virtual_address.get(LE), start..end));
        }

        let outside = |subject| Error::damaged(file, format_args!("{subject} lies outside its sections"));
        let cli = sections.directory(cli).and_then(|range| object::from_bytes::<ImageCor20Header>(&bytes[range]).ok());
        let (cli, _) = cli.ok_or_else(|| outside("the CLI header"))?;
        let starts_in_il = cli.flags.get(LE) & pe::COMIMAGE_FLAGS_NATIVE_ENTRYPOINT == 0;
        Ok(Self {
            metadata: sections.directory(&cli.meta_data).ok_or_else(|| outside("the metadata"))?,
            entry_point_token: Some(cli.entry_point_token_or_rva.get(LE)).filter(|&token| token != 0 && starts_in_il),
            debug_directory: directories.get(pe::IMAGE_DIRECTORY_ENTRY_DEBUG).and_then(|at| sections.directory(at)),
            sections,
        })
    }

    /// From this address to the end of its section.
    pub fn rest_from(&self, rva: u32) -> Option<Range<usize>> {
        self.sections.rest_from(rva)
    }
}
