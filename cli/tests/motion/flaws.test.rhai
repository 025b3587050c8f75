// Each right value is the size of a flaw that the test puts in.

fn stand(ground) { load_on(ground, "flaws.pose", "standing") }

fn test_a_clip_alone_has_no_flaw_at_any_rate_on_any_level_floor() {
    for ground in ["flat", "platform", "turntable"] {
        for graph in ["walking", "running", "retargeted"] {
            let hero = load_on(ground, "flaws.pose", graph);
            if graph == "walking" { hero.rate = 1.3; }
            for fps in [60, 30, 144] { hero.run(1.5, fps); }
            hero.assert_motion(1, 0.1);
            assert(hero.motion().hover.measured >= 7 && hero.motion().surge.worst < 0.5);
        }
    }
}

fn test_only_the_clips_on_the_hips_and_legs_count_and_additives_move_the_hips() {
    let hero = load_on("flat", "flaws.pose", "layered");
    hero.run(2);
    hero.assert_motion(1, 0.1);
    assert(!hero.last_motion().running);
    hero.bobs = 0.5;
    hero.run(2);
    assert_near(hero.motion().crouch.worst, 0, 0.001);
}

fn test_a_pop_is_its_own_size_at_any_frame_rate() {
    for fps in [20, 30, 60, 120, 144] {
        let hero = stand("flat");
        hero.run(0.5, fps);
        hero.knee = vec3(0, 0, 0.04);
        hero.run(0.5, fps);
        let jolt = hero.motion().jolt;
        assert_near(jolt.worst, 0.04, 0.0001);
        assert_near(jolt.multiple, 4, 0.02);
        assert(jolt.frame > fps / 2 && jolt.frame <= fps / 2 + 4, `${fps}: ${jolt}`);
    }
}

fn test_a_pop_is_found_at_its_joint_and_spoils_two_frames() {
    let hero = stand("flat");
    hero.run(1);
    hero.toe = vec3(0, 0.015, 0);
    hero.run(1);
    let jolt = hero.motion().jolt;
    assert_eq([jolt.joint, jolt.frame], ["ball_r", 61]);
    assert_near(jolt.within, 118.0 / 120, 0.000001);
    hero.reset_motion();
    hero.run(1);
    hero.assert_motion();
}

fn test_a_smooth_curve_is_the_same_at_any_frame_rate() {
    for fps in [30.0, 60.0, 144.0] {
        let hero = stand("flat");
        for frame in 1..20 {
            // 36 m/s² changes the movement of a frame of 1/60 s by 1 cm.
            hero.hips = vec3(0, 18 * (frame / fps) * (frame / fps), 0);
            hero.step(1 / fps);
        }
        assert_near(hero.motion().jolt.worst, 0.01, 0.0005);
    }
}

fn test_crouch_sink_and_hover_are_the_distances_moved() {
    let hero = stand("flat");
    let toe = hero.bone("ball_l").position.y;
    hero.hips = vec3(0, -0.05, 0);
    hero.run(1);
    assert_near(hero.motion().crouch.worst, 0.05, 0.0001);
    assert_near(hero.motion().sink.worst, 0.05 - toe, 0.0001);
    hero.hips = vec3(0, 0.03, 0);
    hero.run(1);
    assert_near(hero.motion().hover.worst, 0.03, 0.0001);
    assert_near(hero.last_motion().feet.ball_l.gap, 0.03, 0.0001);
}

fn test_a_standing_toe_slides_against_its_floor() {
    for ground in ["flat", "platform", "turntable"] {
        let hero = stand(ground);
        for frame in 0..=60 {
            hero.toe = vec3(0.0005 * frame, 0, 0);
            hero.step();
        }
        assert_near(hero.motion().slide.worst, 0.03, 0.0001);
        assert_eq(hero.motion().slide.joint, "ball_r");
        // Once it has come to rest, it is sliding no more.
        hero.run(0.5);
        assert_near(hero.last_motion().slide.value, 0, 0.0001);
    }
}

fn test_turning_on_the_spot_slides_a_toe_by_its_chord() {
    let hero = stand("flat");
    let toe = hero.bone("ball_l").position;
    for frame in 0..=60 {
        hero.place(vec3(0, 0, 0), PI() * frame / 60);
        hero.step();
    }
    assert_near(hero.motion().slide.worst, 2 * hypot(toe.x, toe.z), 0.0001);
}

fn test_a_jump_is_the_controller_s_and_feet_do_not_count_in_it() {
    let hero = stand("flat");
    hero.run(0.5);
    for frame in 1..=60 {
        let time = frame / 60.0;
        let rise = 5 * time * (1 - time);
        hero.place(vec3(0, rise, 3 * time), 4 * time);
        hero.step();
        assert_eq(hero.last_motion().airborne, frame < 60);
    }
    hero.run(0.5);
    hero.assert_motion(1, 0.01);
}

fn test_a_clip_in_place_is_planted_only_at_its_own_speed() {
    for graph in ["in_place", "scrubbed"] {
        for speed in [1.4, 1.7] {
            let hero = load_on("flat", "flaws.pose", graph);
            let planted = 0;
            let longest = 0;
            for frame in 1..=180 {
                hero.place(vec3(0, 0, speed * frame / 60), 0);
                hero.step();
                planted = if hero.last_motion().feet.ball_l.planted { planted + 1 } else { 0 };
                longest = max(longest, planted);
            }
            // The foot is down for 40 frames of each 64, and its toe for most of those.
            assert(longest > 30 && longest <= 42, `${longest}`);
            assert_near(hero.motion().slide.worst, (speed - 1.4) * (longest - 1) / 60, 0.005);
            assert_near(hero.motion().jolt.worst, 0, 0.001);
        }
    }
}

fn test_a_foot_that_an_inertializer_holds_in_the_air_is_not_planted() {
    let hero = load_on("flat", "flaws.pose", "stopping");
    while hero.bone("ball_r").position.y < 0.06 || hero.root().position.z < 1 { hero.step(); }
    hero.stops = true;
    hero.run(0.05);
    assert(!hero.last_motion().feet.ball_r.planted);
    hero.run(1);
    assert(hero.last_motion().feet.ball_r.planted);
    assert(hero.motion().hover.multiple < 1 && hero.motion().crouch.multiple < 1);
}

fn test_a_sudden_change_of_root_motion_is_a_surge() {
    let hero = load_on("flat", "flaws.pose", "walking");
    hero.run(1);
    hero.rate = 1.5;
    hero.run(1);
    // 0.7 m/s more, within one frame.
    assert_near(hero.motion().surge.worst, 0.7 * 60, 0.5);
    assert_eq(hero.motion().surge.frame, 61);
}

fn test_limits_go_by_the_ground_the_gait_and_the_leg() {
    for row in [["flat", "walking", 1, 2], ["stairs", "walking", 2.5, 22], ["rough", "running", 5, 22]] {
        let hero = load_on(row[0], "flaws.pose", row[1]);
        hero.run(1);
        assert_near(hero.last_motion().jolt.limit * 100, row[2], 0.01);
        assert_near(hero.last_motion().crouch.limit * 100, row[3], 0.02);
    }
    let giant = load_on("flat", "flaws.pose", "retargeted");
    giant.run(1);
    let joints = ["thigh_l", "calf_l", "foot_l"].map(|name| giant.bone(name).position);
    let leg = length(joints[0] - joints[1]) + length(joints[1] - joints[2]);
    assert_near(giant.last_motion().sink.limit, 0.01 * leg / 0.86, 0.00001);
}

fn test_each_character_has_its_own_ground_and_its_sockets_and_curves() {
    let rider = load_on("platform", "flaws.pose", "probing");
    let other = load_on("flat", "flaws.pose", "probing");
    rider.run(2);
    other.run(1);
    // The platform is at its highest.
    assert_near(rider.bone("head").position.y, 0.5, 0.0001);
    assert_near(other.socket("hat").position, vec3(0, 0.2, 0), 0.0001);
    assert_eq([other.curve("Grip"), stand("flat").curve("Grip")], [0.75, 0.25]);
}

fn draw(dice) { dice.float() }

fn test_a_random_source_is_split_mix_and_keeps_to_its_range() {
    let dice = random_source(0);
    // The top 24 bits of SplitMix64's first two numbers from a seed of zero.
    assert_near(draw(dice), 0xe220a8 / 16777216.0, 0.0000001);
    assert_near(draw(dice), 0x6e789e / 16777216.0, 0.0000001);
    let counts = [0, 0, 0];
    for turn in 0..900 {
        counts[dice.int(4, 6) - 4] += 1;
        assert_near(dice.float(-3, -1), -2, 1);
        assert_near(length(dice.direction() * vec3(1, 0, 1)), 1, 0.00001);
    }
    assert(counts.all(|count| count > 250), `${counts}`);
}
