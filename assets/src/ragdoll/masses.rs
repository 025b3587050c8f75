//! Gives each body a mass, by its volume.

use std::f64::consts::PI;

use posec_package::ragdoll::{Body, BodyEdit};

use super::layout::Layout;
use super::{RagdollError, rounded};
use crate::space::vector;

/// In kilograms for each cubic metre. It is less than flesh's, because neighbouring capsules overlap.
const DENSITY: f64 = 900.0;
/// The least and the most that a body weighs, as multiples of its parent. A solver parts joints between very unequal bodies.
const AGAINST_PARENT: [f64; 2] = [0.25, 1.5];
/// The least that one weighs as a multiple of a child, before that.
const AGAINST_CHILD: f64 = 0.4;
/// The most that a biped weighs for the square of its size. A stylised one is far stouter than a person, and no blow would move it.
const STOUTEST: f64 = 60.0;
/// As a share of the whole.
const LIGHTEST: f64 = 0.012;

/// `whole` is what the block says that they weigh together.
pub(super) fn weigh(
    layout: &Layout,
    bodies: &mut [Body],
    edits: &[BodyEdit],
    whole: Option<f32>,
) -> Result<(), RagdollError> {
    let by_volume = |body: &Body| {
        let ([from, to], radius) = (body.capsule.ends.map(vector), f64::from(body.capsule.radius));
        DENSITY * PI * radius * radius * (from.distance(to) + radius * 4.0 / 3.0)
    };
    let mut masses: Vec<f64> = bodies.iter().map(by_volume).collect();
    let total: f64 = masses.iter().sum();
    // A thin neck would otherwise make a large head light.
    for (index, body) in bodies.iter().enumerate().rev() {
        if let Some(parent) = body.parent.map(|parent| parent as usize) {
            masses[parent] = masses[parent].max(AGAINST_CHILD * masses[index]);
        }
    }
    for (index, body) in bodies.iter().enumerate() {
        if let Some(parent) = body.parent {
            let [least, most] = AGAINST_PARENT.map(|ratio| ratio * masses[parent as usize]);
            masses[index] = masses[index].clamp(least, most).max(LIGHTEST * total);
        }
    }

    let given = edits.iter().filter_map(|edit| edit.mass).fold(0.0, |sum, mass| sum + mass);
    let free: f64 = masses.iter().zip(edits).filter(|it| it.1.mass.is_none()).map(|it| it.0).sum();
    if let Some(whole) = whole.filter(|whole| free == 0.0 && whole.is_normal() && *whole > 0.0) {
        // Every body has a mass of its own, so those only say how the whole is shared.
        let given = bodies
            .iter_mut()
            .zip(edits)
            .map(|(body, edit)| (body, edit.mass.unwrap_or(0.0) / given));
        given.for_each(|(body, share)| body.mass = (whole * share).max(f32::MIN_POSITIVE));
        return Ok(());
    }
    let share = match whole {
        Some(whole) if !(whole.is_finite() && whole > given) => {
            return Err(RagdollError::TooLight(given));
        }
        Some(whole) => f64::from(whole - given) / free,
        None if layout.is_biped => {
            total.min(STOUTEST * layout.size * layout.size) / masses.iter().sum::<f64>()
        }
        None => total / masses.iter().sum::<f64>(),
    };
    for ((body, edit), mass) in bodies.iter_mut().zip(edits).zip(masses) {
        let mass = if whole.is_some() { mass * share } else { rounded(mass * share, 3) };
        body.mass = edit.mass.unwrap_or((mass as f32).clamp(f32::MIN_POSITIVE, f32::MAX));
    }
    Ok(())
}
