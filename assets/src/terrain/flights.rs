//! The slope and the stairs. Both are level along X, and level at zero until `START` along Z. From there each
//! climbs, levels off, comes down and levels off, again and again.

/// All in metres.
const START: f32 = 1.0;
const TREAD: f32 = 0.35;
const RISER: f32 = 0.15;
const FLIGHT: f32 = TREAD * STEPS as f32;
const LANDING: f32 = 1.5;
const PERIOD: f32 = 2.0 * (FLIGHT + LANDING);

/// In one flight of stairs.
pub const STEPS: u8 = 10;

/// The tangent of 25°.
const GRADE: f32 = 0.466_307_66;

/// How far along a flight some Z is, counting from its foot; and which way that rises, if it is on one.
fn along(z: f32) -> (f32, f32) {
    let at = (z - START).max(0.0) % PERIOD;
    match at - FLIGHT - LANDING {
        _ if at == 0.0 => (0.0, 0.0),
        _ if at < FLIGHT => (at, 1.0),
        ..=0.0 => (FLIGHT, 0.0),
        down @ ..FLIGHT => (FLIGHT - down, -1.0),
        _ => (0.0, 0.0),
    }
}

pub fn slope_height(z: f32) -> f32 {
    along(z).0 * GRADE
}

/// The slope's rise for each metre along Z.
pub fn slope_grade(z: f32) -> f32 {
    along(z).1 * GRADE
}

pub fn stairs_height(z: f32) -> f32 {
    (along(z).0 / TREAD).ceil().min(STEPS.into()) * RISER
}

/// The height of a ramp through the middles of the stairs.
pub fn stairs_ramp(z: f32) -> f32 {
    // The mean over one tread, cut where it meets an edge so that it is exact.
    let (from, to) = (z - TREAD / 2.0, z + TREAD / 2.0);
    let edge = corners(STEPS, from, to).find(|&edge| edge > from && edge < to).unwrap_or(z);
    let part = |from: f32, to: f32| stairs_height(from.midpoint(to)) * (to - from) / TREAD;
    part(from, edge) + part(edge, to)
}

/// Each Z between two others, in order, that cuts a flight into so many equal parts.
pub fn corners(parts: u8, from: f32, to: f32) -> impl Iterator<Item = f32> {
    let flight = |z: f32| ((z - START).max(0.0) / (FLIGHT + LANDING)) as u32;
    let corners = (flight(from)..=flight(to)).flat_map(move |flight| {
        let foot = START + flight as f32 * (FLIGHT + LANDING);
        (0..=parts).map(move |part| foot + FLIGHT * f32::from(part) / f32::from(parts))
    });
    corners.filter(move |corner| (from..=to).contains(corner))
}
