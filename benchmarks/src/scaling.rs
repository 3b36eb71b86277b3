//! How ThruJIT's time and memory grow with the size of a method.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use xtask::{Source, project_path, run_tool};

use crate::markdown::Table;
use crate::runtimes::{Compiler, Runtimes, decline};
use crate::samples::{Samples, interleaved};

const GROWTH: usize = 10;
/// The size of the method that warms the compiler up.
const TINY: usize = 4;

struct Shape {
    name: &'static str,
    /// Large enough that the memory is many pages.
    size: usize,
    /// Statements over `int[] a` and `int sum`.
    body: fn(usize) -> String,
}

const SHAPES: [Shape; 4] = [
    Shape {
        name: "clauses",
        size: 100,
        body: |size| repeat(size, "try { sum += a[sum + #]; } catch (System.IndexOutOfRangeException) { sum ^= #; }"),
    },
    Shape {
        name: "locals",
        size: 200,
        body: |size| {
            let work = guarded(&repeat(size, "v# += a[sum]; sum ^= v#;"), &repeat(size, "sum -= v#;"));
            repeat(size, "int v# = a[#];") + &work + &repeat(size, "sum += v#;")
        },
    },
    Shape { name: "statements", size: 500, body: |size| guarded(&repeat(size, "a[sum & #] = sum += a[#];"), "sum++;") },
    Shape {
        name: "loops",
        size: 100,
        body: |size| guarded(&repeat(size, "for (int i = #; i < a.Length; i++) sum += a[i] ^ #;"), "sum++;"),
    },
];

/// `#` stands for the number of the copy.
fn repeat(count: usize, text: &str) -> String {
    (1..=count).map(|number| text.replace('#', &number.to_string()) + "\n").collect()
}

fn guarded(body: &str, handler: &str) -> String {
    format!("try {{ {body} }} catch (System.IndexOutOfRangeException) {{ {handler} }}\n")
}

pub fn measure(runtimes: &Runtimes, runs: usize) -> Result<String> {
    let mut methods = String::new();
    for Shape { name, size, body } in SHAPES {
        for size in [TINY, size, size * GROWTH] {
            methods += &format!("public static int {name}{size}(int[] a, int sum) {{\n{}return sum; }}\n", body(size));
        }
    }
    let generated = Source { name: "Generated.cs".to_owned(), text: format!("static class Generated {{\n{methods}}}") };
    let driver = Source::read(&project_path("benchmarks/compilation/Scaling.cs"))?;
    let program = runtimes.sdk.compile("Scaling", &[driver, generated])?;

    let mut table = Table::new(["a method of", "ms", "ten times, ms", "ratio", "MiB", "ten times, MiB", "ratio"]);
    for Shape { name, size, .. } in SHAPES {
        let mut costs: [[Samples; 2]; 2] = Default::default();
        for index in interleaved(runs, 2) {
            let measured = compile(runtimes, &program, name, [size, size * GROWTH][index])?;
            costs.iter_mut().zip(measured).for_each(|(sizes, cost)| sizes[index].add(cost));
        }
        let figures = costs.iter().flat_map(|[small, large]| [small.best(), large.best(), large.best() / small.best()]);
        table.add([format!("{size} {name}")].into_iter().chain(figures.map(|figure| format!("{figure:.1}"))));
    }
    Ok(format!("ThruJIT's time, and the rise of the peak resident size. The best of {runs} processes.\n\n{table}"))
}

/// Milliseconds and MiB.
fn compile(runtimes: &Runtimes, program: &Path, shape: &str, size: usize) -> Result<[f64; 2]> {
    let (mut command, log) = runtimes.command(&Compiler::taking("Scaling!Generated:*"), program)?;
    let method = format!("{shape}{size}");
    let output = run_tool(command.env("DOTNET_TieredCompilation", "0").args([&format!("{shape}{TINY}"), &method]))?;

    let lines = log.lines()?;
    let line = lines.iter().find(|line| line.method.starts_with(&format!("Generated:{method}(")));
    let reason = line.map_or(Some("it was not asked"), decline);
    ensure!(reason.is_none(), "ThruJIT did not compile {size} {shape}: {}", reason.unwrap_or_default());
    let (nanoseconds, bytes) =
        output.trim().split_once(' ').with_context(|| format!("the program printed {output:?}"))?;
    Ok([nanoseconds.parse::<f64>()? / 1e6, bytes.parse::<f64>()? / f64::from(1 << 20)])
}
