//! The figures as three bar charts side by side, in SVG.

use std::fmt::{Error, Write};

use crate::Row;

const TITLES: [&str; 3] =
    ["Speed (higher is better)", "Instructions (lower is better)", "Bytes (lower is better)"];
const NAMES_WIDTH: usize = 120;
const PANEL_WIDTH: usize = 240;
const LONGEST_BAR: f64 = 180.0;
const LINE: usize = 22;

pub fn draw(rows: &[Row]) -> Result<String, Error> {
    let (width, height) = (NAMES_WIDTH + TITLES.len() * PANEL_WIDTH, (rows.len() + 3) * LINE);
    let mut svg = String::new();
    writeln!(
        svg,
        r#"<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" font-family="sans-serif" font-size="13">"#
    )?;
    writeln!(svg, r#"<rect width="{width}" height="{height}" fill="white"/>"#)?;
    for (line, row) in (2..).zip(rows) {
        text(&mut svg, 8.0, line, &row.name.replace('&', "&amp;").replace('<', "&lt;"))?;
    }
    for (figure, title) in TITLES.into_iter().enumerate() {
        let left = (NAMES_WIDTH + figure * PANEL_WIDTH) as f64;
        let scale = LONGEST_BAR / rows.iter().map(|row| row.ratios()[figure]).fold(1.0, f64::max);
        text(&mut svg, left, 1, title)?;
        for (line, ratio) in (2..).zip(rows.iter().map(|row| row.ratios()[figure])) {
            writeln!(
                svg,
                r#"<rect x="{left}" y="{}" width="{:.0}" height="16" fill="steelblue"/>"#,
                line * LINE - 13,
                ratio * scale
            )?;
            text(
                &mut svg,
                left + LONGEST_BAR + 6.0,
                line,
                &if figure == 0 { format!("{ratio:.0}x") } else { format!("{ratio:.2}") },
            )?;
        }
        writeln!(
            svg,
            r#"<path d="M{:.0} {} v{}" stroke="firebrick" stroke-width="2"/>"#,
            left + scale,
            LINE + 6,
            rows.len() * LINE
        )?;
    }
    text(&mut svg, NAMES_WIDTH as f64, rows.len() + 2, "The bars are wavewise. The red line is spirv-opt.")?;
    Ok(svg + "</svg>\n")
}

fn text(svg: &mut String, left: f64, line: usize, text: &str) -> Result<(), Error> {
    writeln!(svg, r#"<text x="{left:.0}" y="{}">{text}</text>"#, line * LINE)
}
