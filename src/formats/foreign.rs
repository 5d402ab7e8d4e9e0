//! The signatures of files that Slicelight does not open, so that it can say what they are.

pub const GIF: &str = "a GIF image";
pub const MP4: &str = "an MP4 or QuickTime video";
pub const WEBM: &str = "a WebM or Matroska video";
pub const SPIRV: &str = "a SPIR-V module";
pub const LFS_POINTER: &str = "a Git LFS pointer to a file that was not fetched";

/// Bytes, each at its offset.
type Signature = &'static [(usize, &'static [u8])];

/// The first that matches counts. None may be the likely start of a shader, or of an ENVIRO.DAT that has no tag.
#[rustfmt::skip]
const SIGNATURES: &[(Signature, &str)] = &[
    // Images
    (&[(0, b"8BPS")], "a Photoshop document (PSD)"),
    (&[(0, b"gimp xcf")], "a GIMP image (XCF)"),
    (&[(0, b"GIF87a")], GIF),
    (&[(0, b"GIF89a")], GIF),
    (&[(0, b"\xABKTX 11")], "a KTX 1 texture"),
    (&[(0, b"PVR\x03")], "a PowerVR texture (PVR)"),
    (&[(0, b"PKM ")], "an ETC texture (PKM)"),
    (&[(0, b"\x13\xAB\xA1\x5C")], "an ASTC texture"),
    (&[(0, b"VTF\0")], "a Valve texture (VTF)"),
    (&[(0, b"TIM2")], "a PlayStation 2 texture (TIM2)"),
    (&[(0, b"qoif")], "a QOI image"),
    (&[(4, b"JXL \r\n")], "a JPEG XL image"),
    (&[(4, b"jP  \r\n")], "a JPEG 2000 image"),
    (&[(4, b"ftypavi")], "an AVIF image"),
    (&[(4, b"ftyphei")], "a HEIF image"),
    (&[(4, b"ftypmif1")], "a HEIF image"),
    // Video and sound
    (&[(4, b"ftyp")], MP4),
    (&[(0, b"\x1A\x45\xDF\xA3")], WEBM),
    (&[(0, b"RIFF"), (8, b"AVI ")], "an AVI video"),
    (&[(0, b"RIFF"), (8, b"WAVE")], "a WAV sound"),
    (&[(0, b"OggS")], "an Ogg sound or video"),
    (&[(0, b"fLaC")], "a FLAC sound"),
    (&[(0, b"ID3\x03")], "an MP3 sound"),
    (&[(0, b"ID3\x04")], "an MP3 sound"),
    // Models
    (&[(0, b"BLENDER-")], "a Blender file"),
    (&[(0, b"BLENDER_v")], "a Blender file"),
    (&[(0, b"BLENDER17")], "a Blender file"),
    (&[(0, b"PXR-USDC")], "a USD scene"),
    (&[(0, b"#usda ")], "a USD scene"),
    (&[(0, b"ply\n")], "a PLY model"),
    (&[(0, b"ply\r")], "a PLY model"),
    (&[(0, b"solid ")], "an STL model"),
    (&[(0, b"//Maya ASCII")], "a Maya scene"),
    (&[(0, b"Ogawa")], "an Alembic archive"),
    (&[(0, b"xof 03")], "a DirectX model (.x)"),
    (&[(0, b"DRACO")], "a Draco mesh"),
    // World of Warcraft and Warcraft III
    (&[(0, b"REVM"), (12, b"RDHM")], "a World of Warcraft terrain tile (ADT)"),
    (&[(0, b"REVM"), (12, b"PMAM")], "a World of Warcraft terrain tile (ADT)"),
    (&[(0, b"REVM"), (12, b"XETM")], "a World of Warcraft terrain tile (ADT)"),
    (&[(0, b"REVM"), (12, b"XDMM")], "a World of Warcraft terrain tile (ADT)"),
    (&[(0, b"REVM"), (12, b"DHPM")], "a World of Warcraft map (WDT)"),
    (&[(0, b"REVM"), (12, b"OMWM")], "a World of Warcraft height map (WDL)"),
    (&[(0, b"REVM"), (12, b"FOAM")], "a World of Warcraft height map (WDL)"),
    (&[(0, b"BLTE")], "a block of a CASC archive (BLTE)"),
    (&[(0, b"WDB")], "a World of Warcraft table (DB2)"),
    (&[(0, b"WDC")], "a World of Warcraft table (DB2)"),
    (&[(0, b"MDLX")], "a Warcraft III model (MDX)"),
    // Other engines' shaders and assets
    (&[(0, b"DXBC")], "a shader compiled for Direct3D 10 or later (DXBC)"),
    (&[(0, b"\x03\x02\x23\x07")], SPIRV),
    (&[(0, b"MTLB")], "a Metal library"),
    (&[(0, b"MGFX")], "a MonoGame effect (MGFX)"),
    (&[(0, b"XNB"), (4, b"\x05")], "an XNA asset (XNB)"),
    (&[(0, b"XNB"), (4, b"\x04")], "an XNA asset (XNB)"),
    (&[(0, b"UnityFS")], "a Unity asset bundle"),
    (&[(0, b"\xC1\x83\x2A\x9E")], "an Unreal package"),
    // Archives
    (&[(0, b"PK\x03\x04")], "a ZIP archive"),
    (&[(0, b"PK\x05\x06")], "a ZIP archive"),
    (&[(0, b"7z\xBC\xAF")], "a 7-Zip archive"),
    (&[(0, b"Rar!\x1A")], "a RAR archive"),
    (&[(0, b"\x1F\x8B\x08")], "a gzip archive, or a compressed Blender file"),
    (&[(0, b"\x28\xB5\x2F\xFD")], "a Zstandard archive, or a compressed Blender file"),
    (&[(0, b"\xFD7zXZ")], "an xz archive"),
    (&[(0, b"BZh"), (4, b"1AY&SY")], "a bzip2 archive"),
    (&[(257, b"ustar\0")], "a tar archive"),
    (&[(257, b"ustar  \0")], "a tar archive"),
    // Programs
    (&[(0, b"\x7FELF")], "an executable (ELF)"),
    (&[(0, b"MZ"), (3, b"\0")], "a Windows executable"),
    (&[(0, b"\xCF\xFA\xED\xFE")], "a macOS executable"),
    (&[(0, b"\xCA\xFE\xBA\xBE")], "a macOS executable, or a Java class"),
    (&[(0, b"XBEH")], "an Xbox executable (XBE)"),
    (&[(0, b"XEX2")], "an Xbox 360 executable (XEX)"),
    (&[(0, b"\0PBP")], "a PSP executable (PBP)"),
    (&[(0, b"\0asm")], "a WebAssembly module"),
    // Documents
    (&[(0, b"%PDF-")], "a PDF document"),
    (&[(0, b"{\\rtf")], "an RTF document"),
    (&[(0, b"\xD0\xCF\x11\xE0")], "a 3ds Max scene or an Office document"),
    (&[(0, b"SQLite format 3")], "an SQLite database"),
    (&[(0, b"version https://git-lfs")], LFS_POINTER),
];

const CONVERT: &str = "convert it to a plain ISO, or extract its files into a folder";

/// Disc images, each with the way to one that opens.
#[rustfmt::skip]
const DISC_IMAGES: &[(Signature, &str, &str)] = &[
    (&[(0, b"MComprHD")], "a CHD disc image", "unpack it with `chdman extractdvd -i GAME.chd -o GAME.iso`"),
    (&[(0, b"ZISO")], "a ZSO disc image", "unpack it with `maxcso --decompress`"),
    (&[(0, b"DAX\0")], "a DAX disc image", "unpack it with `maxcso --decompress`"),
    (&[(0, b"JISO")], "a JSO disc image", CONVERT),
    (&[(0, b"CCIM")], "a CCI disc image", CONVERT),
    (&[(0, b"IsZ!")], "an ISZ disc image", CONVERT),
    (&[(0, b"ECM\0")], "an ECM disc image", CONVERT),
    (&[(0, b"MEDIA DESCRIPTOR")], "the index of an MDF disc image (MDS)", CONVERT),
    (&[(0, b"\0\xFF\xFF\xFF\xFF\xFF\xFF\xFF\xFF\xFF\xFF\0")], "a CD image with raw sectors (BIN)", CONVERT),
    (&[(0, b"RVZ\x01")], "a GameCube or Wii disc image (RVZ)", CONVERT),
    (&[(0x8000, b"\0BEA01")], "a disc image that has only UDF", "extract its files into a folder"),
];

/// How much of a file [`disc_image`] looks at.
pub const DISC_SIGNATURE_BYTES: u64 = 0x8006;
pub const DISC_EXTENSIONS: [&str; 6] = ["chd", "zso", "dax", "jso", "cci", "isz"];

fn matches(signature: Signature, bytes: &[u8]) -> bool {
    signature.iter().all(|&(offset, part)| bytes.get(offset..).is_some_and(|rest| rest.starts_with(part)))
}

/// The kind of disc image, and the remedy.
pub fn disc_image(bytes: &[u8]) -> Option<(&'static str, &'static str)> {
    DISC_IMAGES.iter().find(|(signature, ..)| matches(signature, bytes)).map(|&(_, name, help)| (name, help))
}

/// What the file is, if its first bytes say so.
pub fn name(bytes: &[u8]) -> Option<&'static str> {
    let known = SIGNATURES.iter().find(|(signature, _)| matches(signature, bytes));
    known.map(|(_, name)| *name).or_else(|| Some(disc_image(bytes)?.0))
}

/// What to do about such a file, where that says more than a list of what opens.
pub fn remedy(bytes: &[u8]) -> Option<&'static str> {
    bytes
        .starts_with(b"REVM")
        .then_some("terrain is not supported; open the buildings (.wmo) and models (.m2) that stand on it")
}

/// What the file is by its extension, for the kinds that need not have a signature.
pub fn by_extension(extension: &str) -> Option<&'static str> {
    match extension {
        "xnb" => Some("an XNA asset (XNB)"),
        "mgfxo" => Some("a MonoGame effect (MGFX)"),
        _ => None,
    }
}
