//! The kernels, as the C# files register them.

use anyhow::{Context, Result};
use xtask::{Source, project_path};

/// Deleting the lines that end in this gives the handler-free twin.
const HANDLER_MARK: &str = "//eh";
/// Each is in a file of its name.
const CLASSES: [&str; 2] = ["Kernels", "Real"];

#[derive(Clone, Debug)]
pub struct Kernel {
    pub name: String,
    pub class: &'static str,
    /// The method that the harness calls.
    pub method: String,
    pub has_twin: bool,
}

impl Kernel {
    pub fn group(&self) -> &str {
        self.name.split('_').next().unwrap_or_default()
    }

    /// Whether a name in the log is the kernel's method or, for an async method, its state machine.
    pub fn is_own_method(&self, logged: &str) -> bool {
        logged.starts_with(&format!("{}:{}(", self.class, self.method))
            || logged.starts_with(&format!("{}+<{}>d__", self.class, self.method))
    }
}

fn read(class: &str) -> Result<Source> {
    Source::read(&project_path(&format!("benchmarks/kernels/{class}.cs")))
}

pub fn sources(twin: bool) -> Result<Vec<Source>> {
    let mut sources = CLASSES.into_iter().chain(["Harness"]).map(read).collect::<Result<Vec<_>>>()?;
    if twin {
        for source in &mut sources {
            source.text =
                source.text.lines().filter(|line| !line.ends_with(HANDLER_MARK)).collect::<Vec<_>>().join("\n");
        }
    }
    Ok(sources)
}

pub fn kernels() -> Result<Vec<Kernel>> {
    let mut kernels = Vec::new();
    for class in CLASSES {
        let text = read(class)?.text;
        for arguments in text.lines().filter_map(|line| line.trim().strip_prefix("Harness.Time(\"")) {
            kernels
                .push(parse(class, &text, arguments).with_context(|| format!("cannot read the kernel {arguments}"))?);
        }
    }
    Ok(kernels)
}

/// Reads the rest of `Harness.Time("name", items, () => Method(...));` or `Harness.Time("name", items, Method);`.
fn parse(class: &'static str, text: &str, arguments: &str) -> Option<Kernel> {
    let (name, rest) = arguments.split_once("\", ")?;
    let call = rest.split_once(", ")?.1.trim_start_matches("() => ");
    let method = call.split(['(', ')']).next()?.to_owned();
    let mut lines = text.lines();
    lines.find(|line| line.starts_with("    static ") && line.contains(&format!(" {method}(")))?;
    let has_twin = lines.take_while(|&line| line != "    }").any(|line| line.ends_with(HANDLER_MARK));
    Some(Kernel { name: name.to_owned(), class, method, has_twin })
}

#[cfg(test)]
mod tests {
    #[test]
    fn every_kernel_is_read_and_every_loop_has_a_twin() {
        let (kernels, sources) = (super::kernels().unwrap(), super::sources(false).unwrap());
        assert_eq!(
            kernels.len(),
            sources.iter().map(|source| source.text.matches("Harness.Time(").count()).sum::<usize>()
        );
        for kernel in kernels.iter().filter(|kernel| kernel.group() != "real") {
            assert_eq!(kernel.has_twin, kernel.group() == "loop", "{kernel:?}");
        }
    }
}
