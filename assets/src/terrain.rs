//! Test ground, to place feet on without a game. It is level along X, and level at zero until
//! `START` along Z. From there it climbs, levels off, comes down and levels off, again and again.

/// All in metres.
const START: f32 = 1.0;
const TREAD: f32 = 0.35;
const RISER: f32 = 0.15;
const STEPS: f32 = 10.0;
const FLIGHT: f32 = TREAD * STEPS;
const LANDING: f32 = 1.5;
const PERIOD: f32 = 2.0 * (FLIGHT + LANDING);

/// The tangent of 25°.
const GRADE: f32 = 0.466_307_66;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Terrain {
    #[default]
    Flat,
    Slope,
    Stairs,
}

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

impl Terrain {
    pub fn height(self, z: f32) -> f32 {
        match self {
            Self::Flat => 0.0,
            Self::Slope => along(z).0 * GRADE,
            Self::Stairs => (along(z).0 / TREAD).ceil().min(STEPS) * RISER,
        }
    }

    pub fn normal(self, z: f32) -> [f32; 3] {
        let grade = if self == Self::Slope { along(z).1 * GRADE } else { 0.0 };
        let length = (1.0 + grade * grade).sqrt();
        [0.0, 1.0 / length, -grade / length]
    }

    /// The height that a game would carry a character at: on stairs, a ramp through their middles.
    pub fn floor(self, z: f32) -> f32 {
        if self != Self::Stairs {
            return self.height(z);
        }
        // The mean over one tread, cut where it meets an edge so that it is exact.
        let (from, to) = (z - TREAD / 2.0, z + TREAD / 2.0);
        let edge = self.corners(from, to).find(|&edge| edge > from && edge < to);
        let edge = edge.unwrap_or(z);
        let part = |from: f32, to: f32| self.height(from.midpoint(to)) * (to - from) / TREAD;
        part(from, edge) + part(edge, to)
    }

    /// Each Z, in order, at which its profile bends or steps, between two others.
    pub fn corners(self, from: f32, to: f32) -> impl Iterator<Item = f32> {
        let parts: u8 = match self {
            Self::Flat => 0,
            Self::Slope => 1,
            Self::Stairs => STEPS as u8,
        };
        let flight = |z: f32| ((z - START).max(0.0) / (FLIGHT + LANDING)) as u32;
        let flights = (flight(from)..=flight(to)).filter(move |_| parts > 0);
        let corners = flights.flat_map(move |flight| {
            let foot = START + flight as f32 * (FLIGHT + LANDING);
            (0..=parts).map(move |part| foot + FLIGHT * f32::from(part) / f32::from(parts))
        });
        corners.filter(move |corner| (from..=to).contains(corner))
    }

    /// What the library's `trace_ground` gives: whether there is ground within `depth` below a point,
    /// and its position, its normal and its velocity.
    pub fn trace(self, [x, y, z]: [f32; 3], depth: f32) -> (bool, [f32; 3], [f32; 3], [f32; 3]) {
        let height = self.height(z);
        ((0.0..=depth).contains(&(y - height)), [x, height, z], self.normal(z), [0.0; 3])
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_slope_is_25_degrees_and_the_stairs_have_a_ramp_over_them() {
        let rise = Terrain::Slope.height(3.0) - Terrain::Slope.height(2.0);
        assert!((rise.atan().to_degrees() - 25.0).abs() < 1e-3);
        assert!((Terrain::Slope.normal(7.0)[2].asin().to_degrees() - 25.0).abs() < 1e-3);
        for z in (0..2500).map(|centimetres| centimetres as f32 / 100.0) {
            let stairs = Terrain::Stairs;
            assert!((stairs.floor(z) - stairs.height(z)).abs() <= RISER / 2.0 + 1e-4, "{z}");
            assert!((stairs.floor(z + 0.01) - stairs.floor(z)).abs() < 0.005, "{z}");
        }
        assert_eq!([0.9, 1.1, 5.0, 10.0].map(|z| Terrain::Stairs.height(z)), [0.0, 0.15, 1.5, 0.0]);
    }
}
