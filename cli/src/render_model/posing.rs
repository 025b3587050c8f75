//! Evaluates characters into frames that a model can draw.

use glam::{Mat4, Vec3};
use posec::{Instance, Matrix, ModelPose};

use super::{Figure, RenderModel, Section};
use crate::driver::Driver;
use crate::error::Error;
use crate::ground::matrix;
use crate::look::Look;
use crate::pieces;
use crate::render::{PosedCapsule, posed_capsules};

/// How many of a crowd stand in a row.
const ROW: usize = 4;

/// The pieces that were there at one moment. Any model of the same pieces can draw it.
#[derive(Clone, Default)]
pub struct ModelFrame {
    pieces: Vec<PieceFrame>,
    /// The bodies of its characters' ragdolls, if the model shows those.
    pub capsules: Vec<PosedCapsule>,
}

#[derive(Clone)]
struct PieceFrame {
    key: String,
    /// With its origin first, if it has one.
    joints: Vec<Matrix>,
    look: Look,
}

impl ModelFrame {
    pub fn memory_bytes(&self) -> usize {
        self.pieces.iter().map(|it| size_of_val(&*it.joints) + size_of_val(&*it.look.morphs)).sum()
    }
}

impl RenderModel {
    /// The hero's base's, at the last evaluate.
    pub fn curves(&self) -> &[f32] {
        self.pose.curves()
    }

    /// Evaluates a driver's characters in the world, with the rest of the hero's crowd in rows beside it.
    pub fn evaluate<T>(&mut self, driver: &mut Driver<T>) -> Result<ModelFrame, Error> {
        let (root, mut frame) = (matrix(driver.character.root()), ModelFrame::default());
        for (member, character) in driver.cast().enumerate() {
            let place = Vec3::new((member % ROW) as f32, 0.0, (member / ROW) as f32 * -1.5);
            let place = root * Mat4::from_translation(place * self.spacing);
            self.evaluate_into(&mut frame, character, Figure::Member(member), place)?;
        }
        for (index, (name, other)) in (1..).zip(driver.others()) {
            let figure = Figure::Other(index, &name);
            other.with(|it| self.evaluate_into(&mut frame, it, figure, matrix(it.root())))?;
        }
        Ok(frame)
    }

    /// Where a bone of the hero, as it was last evaluated, is in the world, or NaN if it has no such bone now.
    pub fn place(&self, character: &Instance, bone: &str) -> Vec3 {
        let Ok((piece, joint)) = pieces::bone(character, bone) else { return Vec3::NAN };
        let in_model = pieces::pose(character, piece, &self.pose).matrices()[joint][3];
        matrix(character.root()).transform_point3(Vec3::from_slice(&in_model))
    }

    /// Evaluates one character, in its model space.
    pub fn evaluate_alone(&mut self, character: &mut Instance) -> Result<ModelFrame, Error> {
        let mut frame = ModelFrame::default();
        self.evaluate_into(&mut frame, character, Figure::Member(0), Mat4::IDENTITY).map(|()| frame)
    }

    fn evaluate_into(
        &mut self,
        frame: &mut ModelFrame,
        character: &mut Instance,
        figure: Figure,
        place: Mat4,
    ) -> Result<(), Error> {
        let sections = self.sections_of(character, figure)?;
        let mut own = matches!(figure, Figure::Other(..)).then(|| character.graph().model_pose());
        let base: &mut ModelPose = own.as_mut().unwrap_or(&mut self.pose);
        character.evaluate(base);
        if let Some(ragdoll) = character.ragdoll().filter(|_| self.shows_ragdolls) {
            frame.capsules.extend(posed_capsules(ragdoll, base.matrices(), place));
        }
        for (piece, section) in sections {
            let Section { key, origin, joints, wiring, .. } = &self.sections[section];
            let pose = pieces::pose(character, piece, base);
            let origin = origin.map(|_| pieces::origin(character, piece, base));
            let joints = origin.iter().chain(&pose.matrices()[..joints.len()]);
            let joints = joints.map(|it| (place * Mat4::from_cols_array_2d(it)).to_cols_array_2d());
            let (key, look) = (key.clone(), wiring.look(pose.curves()));
            frame.pieces.push(PieceFrame { key, joints: joints.collect(), look });
        }
        Ok(())
    }

    /// A matrix for each of its asset's joints. A piece that a frame lacks is shrunk to a point within the base.
    pub fn joints(&self, frame: &ModelFrame) -> (Vec<Matrix>, Look) {
        let mut point = Matrix::default();
        point[3] =
            frame.pieces.first().and_then(|it| it.joints.first()).map_or(point[3], |it| it[3]);
        let (mut joints, mut look) = (Vec::new(), Look::default());
        for section in &self.sections {
            let count = section.joints.end - joints.len();
            let fits = |it: &&PieceFrame| it.key == section.key && it.joints.len() == count;
            if let Some(own) = frame.pieces.iter().find(fits) {
                look.cell = if joints.is_empty() { own.look.cell } else { look.cell };
                joints.extend(&own.joints);
                look.morphs.extend(&own.look.morphs);
            }
            joints.resize(section.joints.end, point);
            look.morphs.resize(section.morphs.end, 0.0);
        }
        (joints, look)
    }
}
