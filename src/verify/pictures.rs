//! Writes before, after and difference pictures. A buffer is shown in rows of 64 numbers.

use std::fs::{self, File};
use std::path::Path;

use anyhow::{Context, Result};

use super::compare::{Layout, Observation};

const ROW: usize = 64;

/// `differing` lists cells. Each file's name starts with `stem`.
pub fn save(stem: &Path, before: &Observation, after: &Observation, differing: &[usize]) -> Result<()> {
    let cells = before.cells();
    let (width, channels) = match &before.layout {
        Layout::Image { size, channels, .. } => (size[0], channels.len()),
        _ => (ROW, 1),
    };
    let picture = |observation: &Observation| -> Vec<[u8; 3]> {
        let level = |cell: &super::cells::Cell| {
            let value = cell.scalar.decode(cell.read(&observation.bytes)).as_float();
            if cell.scalar.is_integer() { (value * 8.0 % 256.0) as u8 } else { (value * 255.0).round() as u8 }
        };
        cells
            .chunks(channels)
            .map(|texel| [0, 1, 2].map(|it| texel.get(if channels == 1 { 0 } else { it }).map_or(0, level)))
            .collect()
    };
    let mut difference: Vec<[u8; 3]> =
        picture(before).into_iter().map(|pixel| pixel.map(|level| level / 5)).collect();
    differing.iter().for_each(|cell| difference[cell / channels] = [255, 0, 0]);
    let resource: String = before
        .name
        .split(|it: char| !it.is_alphanumeric())
        .filter(|it| !it.is_empty())
        .collect::<Vec<_>>()
        .join("-");
    for (side, pixels) in [("before", picture(before)), ("after", picture(after)), ("difference", difference)]
    {
        let mut path = stem.as_os_str().to_owned();
        path.push(format!(".{resource}.{side}.png"));
        write(Path::new(&path), width, pixels).with_context(|| format!("cannot write {}", path.display()))?;
    }
    Ok(())
}

fn write(path: &Path, width: usize, mut pixels: Vec<[u8; 3]>) -> Result<()> {
    let height = pixels.len().div_ceil(width).max(1);
    pixels.resize(width * height, [0; 3]);
    path.parent().map(fs::create_dir_all).transpose()?;
    let mut encoder = png::Encoder::new(File::create(path)?, width as u32, height as u32);
    encoder.set_color(png::ColorType::Rgb);
    Ok(encoder.write_header()?.write_image_data(pixels.as_flattened())?)
}
