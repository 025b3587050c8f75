//! Joints that lie in no chain, and limbs that do not hang from the body.

use super::*;

fn script(clip: &str, options: &str) -> String {
    format!(
        r#"asset clips = "clips.gltf"
        asset hero = "hero.gltf"
        retarget clips -> hero {{ {options} }}
        graph found on hero {{ clips."{clip}" }}
        graph wanted on clips {{ clips."{clip}" }}"#
    )
}

/// The same body, but with other axes, and half as large again.
fn giant(export: Export) -> Export {
    let shrink = |index| rolls(index) * Mat4::from_scale(Vec3::splat(1.0 / 1.5));
    Export {
        world: |_| Mat4::from_scale(Vec3::splat(1.5)),
        clips: Vec::new(),
        ..export.with_axes(shrink)
    }
}

#[test]
fn a_weapon_and_an_ik_marker_keep_their_motion() {
    // The weapon hangs from the right hand, and is keyed to stay with the left.
    let clips = Export::of(&["Walk"])
        .with("weapon", Some("hand_r"), Some("hand_l"), Mat4::IDENTITY)
        .with("ik_foot_l", Some("root"), Some("foot_l"), Mat4::IDENTITY);
    for options in ["at load", "at run_time"] {
        let hero = giant(clips.clone());
        let program =
            project(&script("Walk", options), &[("clips.gltf", &clips), ("hero.gltf", &hero)]);
        for (joint, place) in [("weapon", "hand_l"), ("ik_foot_l", "foot_l")] {
            let gap = worst(&program, |found, _| found.at(joint).distance(found.at(place)));
            assert!(gap < 5e-3, "{joint} {options}: {gap}");
        }
    }
}

#[test]
fn twist_joints_that_only_the_target_has_take_their_share_of_the_roll() {
    let rest = Export::of(&[]).models(None);
    let at = |name| rest[MANNEQUIN.skeleton.find(name).unwrap().index()];
    let forearm = (at("lowerarm_l").inverse() * at("hand_l")).w_axis.truncate();
    let hero = Export::of(&[]).with(
        "lowerarm_twist_l",
        Some("lowerarm_l"),
        Some("lowerarm_l"),
        Mat4::from_translation(0.25 * forearm),
    );

    let hand = MANNEQUIN.skeleton.find("hand_l").unwrap();
    let turned = Quat::from_axis_angle(forearm.normalize(), 80_f32.to_radians())
        * Quat::from_array(MANNEQUIN.skeleton.joints[hand.index()].rest.rotation);
    let track = Track { rotation: Some(Keys::constant(turned.into())), ..Track::new(hand) };
    let roll = Clip { name: "Roll".into(), duration: 0.0, tracks: vec![track], curves: Vec::new() };
    let files =
        [("clips.gltf", &*gltf_of(&MANNEQUIN.skeleton, &[roll])), ("hero.gltf", &hero.text())];
    let mut found =
        Actor::new(&load_with(Engine::new(), &script("Roll", ""), &files).unwrap(), "found");
    found.step(0.1);
    let wanted = found.rotation("lowerarm_l")
        * Quat::from_axis_angle(forearm.normalize(), 20_f32.to_radians());
    assert!(degrees(found.rotation("lowerarm_twist_l"), wanted) < 0.5);
}

#[test]
fn loose_limbs_follow_the_body() {
    let whole = Export::of(&[]).with_axes(rolls);
    let hang_all = |export: Export, parent, joints: &[&str]| {
        let sided = joints.iter().flat_map(|joint| [format!("{joint}_l"), format!("{joint}_r")]);
        sided.fold(export, |export, joint| export.hang(&joint, parent))
    };
    let from_the_armature = hang_all(whole.clone(), "root", &["clavicle", "upperarm", "thigh"]);
    let controlled = whole.clone().with("hand_ik_target", Some("root"), None, Mat4::IDENTITY);
    let from_controls = hang_all(controlled, "hand_ik_target", &["foot", "hand"]);
    let script = r#"
        asset loose = "loose.gltf"
        asset whole = "whole.gltf"
        retarget dummy -> loose
        retarget dummy -> whole
        graph found on loose { "LandHard" }
        graph wanted on whole { "LandHard" }
    "#;
    for loose in [from_the_armature, from_controls] {
        let program = project(script, &[("loose.gltf", &loose), ("whole.gltf", &whole)]);
        assert!(worst_gap(&program) < 3e-3 && worst_turn(&program, &LIMBS) < 1.0);
    }
}

#[test]
fn rigify_s_deform_bones_are_told_from_its_controls() {
    let deform = |name: &str| if name == "root" { name.into() } else { format!("DEF-{name}") };
    let mut hero = Export::of(&[]).with_axes(rolls).renamed(deform);
    for (name, parent) in
        [("pelvis", "root"), ("spine_03", "root"), ("foot_l", "root"), ("hand_r", "root")]
    {
        hero = hero.with(&format!("ORG-{name}"), Some(parent), Some(name), Mat4::IDENTITY);
    }
    let hero = hero.with("hips", Some("root"), Some("pelvis"), Mat4::IDENTITY);
    let hero = hero.with("Bone", Some("ORG-hand_r"), Some("hand_r"), Mat4::IDENTITY);
    let hero = ["l", "r"].iter().fold(hero, |hero, side| {
        hero.hang(&format!("DEF-thigh_{side}"), "ORG-pelvis")
            .hang(&format!("DEF-clavicle_{side}"), "ORG-spine_03")
    });
    let script = r#"
        asset hero = "hero.gltf"
        retarget dummy -> hero
        graph found on hero { "Run" }
        graph wanted on dummy { "Run" }
    "#;
    let gap = worst(&project(script, &[("hero.gltf", &hero)]), |found, wanted| {
        LIMBS
            .iter()
            .map(|name| found.at(&deform(name)).distance(wanted.at(name)))
            .fold(found.at("Bone").distance(wanted.at("hand_r")), f32::max)
    });
    assert!(gap < 0.01, "{gap}");
}

#[test]
fn a_control_rig_beside_the_body_is_not_taken_for_it() {
    let beside = |top: &str| {
        let mut hero = Export::of(&[]).with_axes(rolls);
        let rig = Export { rows: Vec::new(), ..hero.clone() }
            .with(top, None, None, Mat4::IDENTITY)
            .with("Hips_Free_Helper", Some(top), Some("pelvis"), Mat4::IDENTITY)
            .with("Foot_FK_Left", Some(top), Some("foot_l"), Mat4::IDENTITY)
            .with("Foot_FK_Right", Some(top), Some("foot_r"), Mat4::IDENTITY);
        hero.rows.splice(..0, rig.rows);
        hero
    };
    for (top, chains) in [("Ctrl_Master", "{}"), ("Master", posec_tests::CHAINS)] {
        let script = format!(
            r#"asset hero = "hero.gltf"
            skeleton body from hero {chains}
            retarget dummy -> body
            graph found on body {{ "Run" }}
            graph wanted on dummy {{ "Run" }}"#
        );
        let gap = worst_gap(&project(&script, &[("hero.gltf", &beside(top))]));
        assert!(gap < 0.01, "{top}: {gap}");
    }
}

#[test]
fn limbs_of_one_or_two_joints_turn_as_the_source_s_do() {
    let skeleton = &MANNEQUIN.skeleton;
    for (arm, leg) in [("upperarm", "thigh"), ("upperarm", "calf"), ("lowerarm", "thigh")] {
        let tips = [arm, leg].map(|it| ["l", "r"].map(|side| format!("{it}_{side}"))).concat();
        let tips: Vec<_> = tips.iter().map(|name| skeleton.find(name).unwrap()).collect();
        let below = skeleton.below(&tips);
        let gone = skeleton.ids().filter(|it| below[it.index()] && !tips.contains(it));
        let hero =
            gone.fold(Export::of(&[]), |hero, it| hero.without(&skeleton.joints[it.index()].name));
        let script = format!(
            r#"asset hero = "hero.gltf"
            skeleton body from hero {{
                chain Root = "pelvis"
                chain LeftArm = "upperarm_l".."{arm}_l"
                chain RightArm = "upperarm_r".."{arm}_r"
                chain LeftLeg = "thigh_l".."{leg}_l"
                chain RightLeg = "thigh_r".."{leg}_r"
            }}
            retarget dummy -> body
            graph found on body {{ "Run" }}
            graph wanted on dummy {{ "Run" }}"#
        );
        let program = project(&script, &[("hero.gltf", &hero)]);
        let turn = worst_turn(&program, &["upperarm_l", "thigh_r"]);
        assert!(turn < 1.0, "to {arm} and {leg}: {turn}°");
    }
}

#[test]
fn a_control_that_the_skin_follows_stays_on_a_body_saved_far_off_in_a_scene() {
    let hero = Export { has_bind_matrices: true, ..Export::of(&[]) }
        .with("ctrl_head", Some("root"), Some("head"), Mat4::IDENTITY)
        .with("ctrl_spare", Some("root"), Some("hand_l"), Mat4::IDENTITY)
        .with("Scene", None, None, Mat4::IDENTITY)
        .hang("root", "Scene")
        .saved_at("Run", 0.2);
    let mut file: Value = serde_json::from_str(&hero.text()).unwrap();
    let nodes = file["nodes"].as_array_mut().unwrap();
    let index = |name: &str| nodes.iter().position(|node| node["name"] == name).unwrap();
    let (scene, control) = (index("Scene"), index("ctrl_head"));
    nodes[scene]["translation"] = json!([8, 0, 0]);
    nodes.push(json!({ "mesh": 0, "skin": 0 }));
    // Three vertices that follow only the control. Their positions are the first numbers of the bind matrices.
    let bytes = [[control as u8, 0, 0, 0].repeat(3), [255, 0, 0, 0].repeat(3)].concat();
    let uri = format!("data:application/octet-stream;base64,{}", BASE64_STANDARD.encode(bytes));
    push(&mut file, "buffers", json!({ "byteLength": 24, "uri": uri }));
    let view = push(&mut file, "bufferViews", json!({ "buffer": 2, "byteLength": 24 }));
    let [position, joints, weights] = [
        json!({ "bufferView": 1, "componentType": 5126, "count": 3, "type": "VEC3" }),
        json!({ "bufferView": view, "componentType": 5121, "count": 3, "type": "VEC4" }),
        json!({ "bufferView": view, "byteOffset": 12, "componentType": 5121, "normalized": true, "count": 3, "type": "VEC4" }),
    ]
    .map(|accessor| push(&mut file, "accessors", accessor));
    let attributes = json!({ "POSITION": position, "JOINTS_0": joints, "WEIGHTS_0": weights });
    file["meshes"] = json!([{ "primitives": [{ "attributes": attributes }] }]);

    let script = r#"
        asset dummy = "std:mannequin"
        asset hero = "hero.gltf"
        retarget dummy -> hero { at load }
        graph running on hero { "Run" }
        graph resting on hero { rest_pose() }
    "#;
    let program = load_with(Engine::new(), script, &[("hero.gltf", &file.to_string())]).unwrap();
    let [mut running, mut resting] = ["running", "resting"].map(|it| Actor::new(&program, it));
    let (running, resting) = (running.step(0.3), resting.step(0.3));
    assert!(running.at("ctrl_head").distance(running.at("head")) < 2e-3);
    assert!(resting.at("ctrl_spare").distance(resting.at("hand_l")) < 1e-3);
    let [root, hips] = ["root", "pelvis"].map(|joint| resting.at(joint));
    assert!(root.length() < 0.1 && hips.x.abs() < 0.01, "{root}, {hips}");
}
