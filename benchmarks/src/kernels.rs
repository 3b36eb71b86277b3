//! The kernels, as `kernels/Kernels.cs` registers them.

use anyhow::{Context, Result};
use xtask::{Source, project_path};

/// Deleting the lines that end in this gives the handler-free twin.
const HANDLER_MARK: &str = "//eh";

#[derive(Clone, Debug)]
pub struct Kernel {
    pub name: String,
    /// The method of the class `Kernels` that the harness calls.
    pub method: String,
    pub has_twin: bool,
}

impl Kernel {
    pub fn group(&self) -> &str {
        self.name.split('_').next().unwrap_or_default()
    }

    /// Whether a name in the log is the kernel's method or, for an async method, its state machine.
    pub fn is_own_method(&self, logged: &str) -> bool {
        logged.starts_with(&format!("Kernels:{}(", self.method))
            || logged.starts_with(&format!("Kernels+<{}>d__", self.method))
    }
}

pub fn sources(twin: bool) -> Result<Vec<Source>> {
    let mut sources = Vec::new();
    for name in ["Kernels.cs", "Harness.cs"] {
        let mut source = Source::read(&project_path("benchmarks/kernels").join(name))?;
        if twin {
            source.text =
                source.text.lines().filter(|line| !line.ends_with(HANDLER_MARK)).collect::<Vec<_>>().join("\n");
        }
        sources.push(source);
    }
    Ok(sources)
}

/// Reads the lines of the form `Harness.Time("name", items, () => Method(...));` or `Harness.Time("name", items, Method);`.
pub fn all() -> Result<Vec<Kernel>> {
    let parse = |arguments: &str| {
        let (name, rest) = arguments.split_once("\", ")?;
        let call = rest.split_once(", ")?.1.trim_start_matches("() => ");
        let method = call.split(['(', ')']).next()?.to_owned();
        Some(Kernel { name: name.to_owned(), method, has_twin: name.starts_with("loop_") })
    };
    let sources = sources(false)?;
    let calls = sources[0].text.lines().filter_map(|line| line.trim().strip_prefix("Harness.Time(\""));
    calls.map(|arguments| parse(arguments).with_context(|| format!("cannot read the kernel {arguments}"))).collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn each_kernel_names_a_method_of_the_source() {
        let (kernels, sources) = (super::all().unwrap(), super::sources(false).unwrap());
        assert_eq!(kernels.len(), sources[0].text.matches("Harness.Time(").count());
        for kernel in kernels {
            let declaration = format!(" {}(", kernel.method);
            let is_declared = |line: &str| line.trim().starts_with("static ") && line.contains(&declaration);
            assert!(sources[0].text.lines().any(is_declared), "{kernel:?}");
        }
    }
}
