use super::switches::SIZES;
use super::*;

fn parse(pairs: &[&str]) -> Config {
    Config::from_pairs(pairs).unwrap()
}

fn error(pair: &str) -> String {
    Config::from_pairs(&[pair]).unwrap_err().to_string()
}

#[test]
fn the_table_states_the_real_defaults() {
    for switch in SWITCHES {
        let config = parse(&[&format!("{}={}", switch.name, switch.default)]);
        assert_eq!(format!("{config:?}"), format!("{:?}", Config::default()), "{}", switch.name);
    }
    assert_eq!(Config::default().eh, Options::default().eh);
}

#[test]
fn case_and_spaces_do_not_matter() {
    let config = parse(&["THRU_EH= OFF ", "THRU_STRESS=Regs , verify,", "THRU_METHODS= ALL", "THRU_LOG= A b"]);
    assert_eq!(config.options().eh, EhMode::Off);
    assert_eq!(config.options().stress, Stress { regs: true, verify: true, ..Stress::default() });
    assert!(matches!(config.methods, MethodSelection::All));
    assert_eq!(config.log, Some(" A b".into()));
}

#[test]
fn the_embedded_runtime_has_its_own_switches() {
    let config = parse(&["THRU_TIER=Tiered", "THRU_STRESS=gc", "THRU_HEAP_LIMIT= 64m", "THRU_STATS=1"]);
    assert_eq!((config.tier, config.heap_limit), (Tier::Tiered, 64 << 20));
    assert!(config.stress_gc && config.stats);
    assert_eq!(config.options().stress, Stress::default());
    assert_eq!(parse(&["THRU_HEAP_LIMIT=2097152"]).heap_limit, parse(&["THRU_HEAP_LIMIT=2048K"]).heap_limit);
    for bad in ["0", "64", "M", "1.5G", "-1M", "16G", "99999999999999999G", "64Q"] {
        assert!(error(&format!("THRU_HEAP_LIMIT={bad}")).ends_with(SIZES.0), "{bad}");
    }
}

#[test]
fn thru_eh_wins_over_the_dotnet_switch() {
    assert_eq!(parse(&["DOTNET_EnableEHWriteThru=0"]).eh, EhMode::Off);
    assert_eq!(parse(&["THRU_EH=interval", "DOTNET_EnableEHWriteThru=0"]).eh, EhMode::Interval);
    assert_eq!(parse(&["THRU_EH=off", "DOTNET_EnableEHWriteThru=1"]).eh, EhMode::Off);
}

#[test]
fn cranelift_has_two_modes_and_one_host() {
    const CRANELIFT: &str = "THRU_BACKEND=cranelift";
    assert_eq!(parse(&[CRANELIFT]).eh, EhMode::Proxy);
    assert_eq!(parse(&[CRANELIFT, "DOTNET_EnableEHWriteThru=1"]).eh, EhMode::Proxy);
    assert_eq!(parse(&[CRANELIFT, "DOTNET_EnableEHWriteThru=0"]).eh, EhMode::Off);
    assert_eq!(parse(&["THRU_EH=off", CRANELIFT]).eh, EhMode::Off);
    for mode in ["THRU_EH=interval", "THRU_EH=lazy"] {
        let message = Config::from_pairs(&[mode, CRANELIFT]).unwrap_err().to_string();
        assert_eq!(message, "THRU_BACKEND=cranelift has only the modes off and proxy of THRU_EH");
    }
    assert!(parse(&[CRANELIFT]).native_only().unwrap_err().to_string().contains("--host embedded"));
}

#[test]
fn errors_list_what_is_valid() {
    assert!(error("THRU_EH=on").ends_with(&format!("its values are {}", Config::eh_modes().join(", "))));
    assert!(error("THRU_STRESS=regs,heat").contains("\"heat\"; its values are regs, spill, verify"));
    assert!(error("THRU_E=off").contains("THRU_EH"));
    assert!(error("off").contains("KEY=VALUE"));
}

#[test]
fn the_manual_lists_the_table() {
    let row = |switch: &Switch| {
        let default = if switch.default.is_empty() { "unset".to_owned() } else { format!("`{}`", switch.default) };
        format!("| `{}` | {} | {default} | {} |\n", switch.name, switch.describe_values(), switch.help)
    };
    let header = "| Variable | Values | Default | Meaning |\n| --- | --- | --- | --- |\n";
    let table = format!("{header}{}\n", SWITCHES.iter().map(row).collect::<String>());
    let manual = std::fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/../docs/switches.md")).unwrap();
    assert!(manual.contains(&table), "docs/switches.md should hold this table:\n{table}");
}
