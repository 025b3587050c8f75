//! Opens the character of a new project, and works out what its script must say of it.

use std::path::Path;

use posec_assets::{Asset, Kind, RestSource, Settings, has_extension, written_length};
use posec_kernels::JointId;
use posec_lang::check::quoted;

use crate::asset;
use crate::error::Error;

pub struct Character {
    /// In metres, upright and facing +Z.
    pub asset: Asset,
    settings: Settings,
}

impl Character {
    pub fn open(source: &Path, unit: Option<f32>) -> Result<Self, Error> {
        let given = Settings { unit, ..Settings::default() };
        let mut asset = asset::open_with(source, &given)?;
        if !matches!(asset.kind, Kind::Body) {
            return Err(Error::Files(format!("{} has no skeleton to animate", source.display())));
        }
        let mut settings = given;
        if unit.is_none() {
            let scale = asset.scale_to_metres().map_err(|leg| {
                let path = source.display();
                Error::Usage(format!(
                    "the legs of {path} are {leg:.0} m long; give its unit, as in `--unit 1mm`"
                ))
            })?;
            // A BVH file states no unit, so the script does even if that is a metre.
            let is_unstated = asset::files(source).iter().any(|file| has_extension(file, &["bvh"]));
            settings.unit =
                (scale != 1.0 || is_unstated).then_some((scale * asset.file_space.unit) as f32);
        }
        settings.up = asset.up().filter(|&up| up != asset.file_space.up);
        if settings.up.is_some() {
            asset = asset::reopen(source, &settings)?;
        }
        // A VRM 0 is turned without being told.
        let is_turned = asset.file_heading != 0.0;
        settings.facing = asset.facing().filter(|&it| it != asset.file_space.facing && !is_turned);
        if settings != given {
            asset = asset::reopen(source, &settings)?;
        }
        Ok(Self { asset, settings })
    }

    /// Its `asset` line, below a comment on what was found.
    pub fn declaration(&self, path: &str) -> String {
        let Settings { unit, up, facing, .. } = self.settings;
        let options = [
            unit.map(|unit| format!("unit {}", written_length(unit.into()))),
            up.map(|up| format!("up {up}")),
            facing.map(|facing| format!("facing {facing}")),
        ];
        let options = options.into_iter().flatten().collect::<Vec<_>>().join(", ");
        let options = if options.is_empty() { options } else { format!(" {{ {options} }}") };
        let (space, skeleton) = (self.asset.file_space, &self.asset.skeleton);
        let hips = skeleton.model_matrices(&skeleton.rest_pose())[self.asset.hips().index()][3][1]
            - self.asset.file_floor;
        let rest = match self.asset.rest_source {
            RestSource::Saved => "",
            RestSource::Bind => {
                "// It was saved in mid-pose, so its rest pose is the one that its skin was bound in.\n"
            }
            RestSource::Clips | RestSource::Capture => {
                "// It has no neutral pose of its own, so a T-pose is estimated from its clips.\n"
            }
        };
        format!(
            "// Its unit is {}, it faces {} in its file, and its hips rest {hips:.2} m high.\n{rest}asset character = {}{options}\n",
            written_length(space.unit),
            self.asset.facing().unwrap_or(space.facing),
            quoted(path)
        )
    }

    /// Its `skeleton` declaration, if it has the chains of a biped and a script can declare them.
    pub fn biped(&self) -> Option<String> {
        let (anatomy, skeleton) = (self.asset.anatomy(), &self.asset.skeleton);
        let chain = |name: &str| {
            let joints = &anatomy.chain(name)?.joints[..];
            let bones: Vec<_> =
                joints.iter().map(|joint| quoted(&skeleton.joints[joint.index()].name)).collect();
            let mut links = joints.windows(2);
            let hangs = |link: &[JointId]| skeleton.lineage(link[1]).any(|it| it == link[0]);
            let is_child =
                |link: &[JointId]| skeleton.joints[link[1].index()].parent == Some(link[0]);
            let written = match &bones[..] {
                _ if !links.clone().all(hangs) => return None,
                [only] => only.clone(),
                [first, .., last] if links.all(is_child) => format!("{first}..{last}"),
                _ => format!("[{}]", bones.join(", ")),
            };
            Some(format!("chain {name} = {written}"))
        };
        let mut text = String::from("skeleton body: Biped from character {\n");
        for [first, second] in [["Root", "Spine"], ["LeftArm", "RightArm"], ["LeftLeg", "RightLeg"]]
        {
            text += &format!("    {}, {}\n", chain(first)?, chain(second)?);
        }
        Some(text + "}\n")
    }

    /// The calls that run a VRM's own eyes, helper bones and hair.
    pub fn last_rigs(&self) -> String {
        let rig = &self.asset.avatar.rig;
        let rigs = [
            (rig.gaze.is_some(), "gaze"),
            (!rig.constraints.is_empty(), "node_constraints"),
            (!rig.springs.is_empty(), "spring_bones"),
        ];
        rigs.iter().filter(|rig| rig.0).map(|(_, name)| format!(" |> {name}()")).collect()
    }
}
