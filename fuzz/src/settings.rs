//! The ways in which a program is run.

/// What starts the program.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Host {
    /// Stock .NET without optimisation, which is taken to be right.
    Reference,
    Plugin,
    Embedded,
    /// The embedded runtime for AArch64, under qemu.
    Emulated,
}

#[derive(Clone, Debug)]
pub struct Setting {
    pub name: String,
    pub host: Host,
    /// `KEY=VALUE`, separated by spaces.
    pub switches: String,
}

const MODES: [&str; 4] = ["off", "proxy", "interval", "lazy"];

/// A name, a host, switches, and the modes in which it runs.
const TABLE: &[(&str, Host, &str, &[&str])] = &[
    ("dotnet", Host::Plugin, "DOTNET_TieredCompilation=0", &MODES),
    ("dotnet_regs", Host::Plugin, "THRU_STRESS=regs DOTNET_GCgen0size=4000", &MODES),
    ("dotnet_spill", Host::Plugin, "THRU_STRESS=spill DOTNET_GCgen0size=4000", &["lazy"]),
    ("dotnet_funclets", Host::Plugin, "THRU_STRESS=funclets DOTNET_GCgen0size=4000", &["lazy"]),
    ("embedded_gc", Host::Embedded, "THRU_STRESS=gc", &MODES),
    ("embedded_regs_gc", Host::Embedded, "THRU_STRESS=regs,gc", &["interval", "lazy"]),
    ("embedded_spill_gc", Host::Embedded, "THRU_STRESS=spill,gc", &["proxy", "lazy"]),
    ("embedded_funclets_gc", Host::Embedded, "THRU_STRESS=funclets,gc", &["proxy", "lazy"]),
    ("embedded_verify", Host::Embedded, "THRU_STRESS=verify", &["lazy"]),
    ("interp_gc", Host::Embedded, "THRU_STRESS=gc THRU_TIER=interp", &["lazy"]),
    ("tiered", Host::Embedded, "THRU_TIER=tiered", &["lazy"]),
    ("mixed_gc", Host::Embedded, "THRU_STRESS=gc THRU_TIER=tiered THRU_METHODS=Fuzz!*", &["lazy"]),
    ("cranelift_gc", Host::Embedded, "THRU_STRESS=gc THRU_BACKEND=cranelift", &["off", "proxy"]),
    ("cranelift_funclets_gc", Host::Embedded, "THRU_STRESS=funclets,gc THRU_BACKEND=cranelift", &["proxy"]),
    ("aarch64_funclets_gc", Host::Emulated, "THRU_STRESS=funclets,gc", &["lazy"]),
    ("aarch64_regs_gc", Host::Emulated, "THRU_STRESS=regs,gc", &MODES),
    ("aarch64", Host::Emulated, "", &["lazy"]),
];

impl Setting {
    /// Each is named `SETTING:MODE`.
    pub fn all() -> Vec<Self> {
        let in_modes = |&(name, host, switches, modes): &'static (&str, Host, &str, &[&str])| {
            modes.iter().map(move |mode| Self {
                name: format!("{name}:{mode}"),
                host,
                switches: format!("THRU_EH={mode} {switches}"),
            })
        };
        TABLE.iter().flat_map(in_modes).collect()
    }

    pub(crate) fn reference() -> Self {
        let switches = "DOTNET_JITMinOpts=1 DOTNET_TieredCompilation=0".to_owned();
        Self { name: "the reference".to_owned(), host: Host::Reference, switches }
    }
}
