//! What a script or a command line can say about an asset that its files do not.

use std::str::FromStr;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Settings {
    /// The metres in one unit of the file's numbers, in place of what the file says. Finite, and above zero.
    pub unit: Option<f32>,
    /// The file's axis that points up, in place of what the file says.
    pub up: Option<Axis>,
    /// The file's axis that the character faces along at rest.
    pub facing: Option<Axis>,
    /// The columns and rows of a picture's frames. Neither is zero.
    pub grid: Option<[u32; 2]>,
    /// The frames a second of such a grid. Finite, and above zero.
    pub fps: Option<f32>,
}

/// One of the six directions along X, Y and Z.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Axis {
    /// From 0 for X to 2 for Z.
    pub index: u8,
    pub negative: bool,
}

impl FromStr for Axis {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let letter = text.strip_prefix(['-', '+']).unwrap_or(text);
        let index = (0..).zip(["x", "y", "z"]).find(|known| known.1.eq_ignore_ascii_case(letter));
        let (index, _) = index.ok_or("an axis is x, y or z, perhaps with a minus sign")?;
        Ok(Self { index, negative: text.starts_with('-') })
    }
}
