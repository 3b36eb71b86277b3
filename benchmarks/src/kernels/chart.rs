//! The speed-ups as an SVG bar chart.

use super::source::Kernel;

const WIDTH: f64 = 720.0;
const LEFT: f64 = 150.0;
const LONGEST_BAR: f64 = 510.0;
const TOP: f64 = 72.0;
const ROW: f64 = 19.0;
/// An image cannot know its page's colours, so it brings its own background.
const STYLE: &str = "rect.page{fill:#fff}text{fill:#1f2328}line{stroke:#1f2328}\
    @media(prefers-color-scheme:dark){rect.page{fill:#0d1117}text{fill:#e6edf3}line{stroke:#e6edf3}}";

pub struct Bar<'a> {
    pub kernel: &'a Kernel,
    pub speed_up: f64,
    pub is_left_to_ryujit: bool,
}

pub fn draw(bars: &[Bar], machine: &str) -> String {
    let scale = LONGEST_BAR / bars.iter().map(|bar| bar.speed_up).fold(1.0, f64::max);
    let text = |x: f64, y: f64, attributes: &str, text: &str| {
        format!(
            r#"<text x="{x:.1}" y="{y:.1}" {attributes}>{}</text>"#,
            text.replace('&', "&amp;").replace('<', "&lt;")
        )
    };
    let par = LEFT + scale;
    let mut parts = vec![
        text(
            12.0,
            24.0,
            r#"font-size="15" font-weight="bold""#,
            "ThruJIT's speed against RyuJIT, with default switches",
        ),
        text(12.0, 43.0, "", &format!("Longer is faster. Grey is left to RyuJIT. {machine}")),
        text(par, TOP - 8.0, r#"text-anchor="middle""#, "RyuJIT"),
    ];
    let mut y = TOP;
    for group in bars.chunk_by(|one, next| one.kernel.group() == next.kernel.group()) {
        for bar in group {
            let length = bar.speed_up * scale;
            let colour = if bar.is_left_to_ryujit { "#8c959f" } else { "#2f81f7" };
            parts.extend([
                text(LEFT - 8.0, y + 11.0, r#"text-anchor="end""#, &bar.kernel.name),
                format!(r#"<rect x="{LEFT}" y="{y:.1}" width="{length:.1}" height="14" fill="{colour}"/>"#),
                text(par.max(LEFT + length) + 6.0, y + 11.0, "", &format!("{:.2}×", bar.speed_up)),
            ]);
            y += ROW;
        }
        y += ROW / 2.0;
    }
    format!(
        r#"<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{y}" viewBox="0 0 {WIDTH} {y}" font-family="sans-serif" font-size="12">
<style>{STYLE}</style>
<rect class="page" width="{WIDTH}" height="{y}" rx="6"/>
{}
<line x1="{par:.1}" y1="{}" x2="{par:.1}" y2="{}" stroke-dasharray="3 3"/>
</svg>
"#,
        parts.join("\n"),
        TOP - 4.0,
        y - ROW / 2.0
    )
}
