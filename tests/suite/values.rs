//! What values do within one update: arithmetic, arrays, structs, calls and choosers.

use posec::Variant;
use posec_tests::Play;

use crate::short::Short;

#[test]
fn ints_wrap() {
    let mut play = Play::body(
        "n: int",
        "output sum = n + 1
         output product = n * 2
         output negated = -(n + 1)
         output quotient = div(n + 1, -1)
         output folded = 2147483647 + 1",
    );
    play.set("n", i32::MAX).update(0.0);
    let found = ["sum", "product", "negated", "quotient", "folded"].map(|it| play.get::<i32>(it));
    assert_eq!(found, [i32::MIN, -2, i32::MIN, i32::MIN, i32::MIN]);
    assert_eq!(play.faults(), [""; 0]);
}

#[test]
fn division_rounds_down_and_by_zero_gives_zero_and_a_fault() {
    let mut play = Play::body(
        "a: int, b: int",
        "output quotient = div(a, b)
         output left = mod(a, b)",
    );
    for (a, b, wanted) in [(7, 2, [3, 1]), (-7, 2, [-4, 1]), (7, -2, [-4, -1]), (7, 0, [0, 0])] {
        assert_eq!(play.faults(), [""; 0]);
        play.set("a", a).set("b", b).update(0.0);
        assert_eq!(["quotient", "left"].map(|it| play.get::<i32>(it)), wanted);
    }
    assert_eq!(
        play.faults(),
        [
            "test.pose:1:57: an int was divided by zero",
            "test.pose:2:24: an int was divided by zero"
        ]
    );
}

#[test]
fn a_slash_gives_a_float_and_an_int_becomes_one() {
    let mut play = Play::body(
        "n = 7",
        "output half = n / 2
         var sum = 0
         sum += 0.25
         output total = sum + n
         output whole = [int(-2.9), int(n * 1e20), int(0 / (n - 7))]",
    );
    play.update(0.0);
    assert_eq!([play.get::<f32>("half"), play.get("total")], [3.5, 7.25]);
    assert_eq!(play.get::<[i32; 3]>("whole"), [-2, i32::MAX, 0]);
}

#[test]
fn an_index_is_clamped_in_a_read_and_in_a_write() {
    for length in [3, 100] {
        let mut play = Play::body(
            "at: int",
            &format!(
                "var list = [i * 10 for i in 0..{length}]
                 output read = list[at]
                 list[at] += 1
                 output ends = [list[0], list[1], list[list.len - 1]]"
            ),
        );
        let last = length * 10 - 10;
        for (at, read, ends, faults) in [
            (1, 10, [0, 11, last], vec![]),
            (-1, 0, [1, 10, last], vec![2, 3]),
            (length, last, [0, 10, last + 1], vec![2, 3]),
        ] {
            play.set("at", at).update(0.0);
            assert_eq!((play.get("read"), play.get("ends")), (read, ends));
            assert_eq!(play.fault_lines(), faults);
        }
    }
}

#[test]
fn zero_normalises_to_zero() {
    let mut play = Play::body("v = vec3(0)", "output unit = normalize(v)");
    assert_eq!(play.set("v", [0.0, 3.0, 0.0]).update(0.0).get::<[f32; 3]>("unit"), [0.0, 1.0, 0.0]);
    assert_eq!(play.set("v", [0.0; 3]).update(0.0).get::<[f32; 3]>("unit"), [0.0; 3]);
    assert_eq!(play.faults(), [""; 0]);
}

#[test]
fn arrays_and_structs_are_copied() {
    for length in [2, 100] {
        let mut play = Play::script(&format!(
            "struct Bag {{ items: [int; {length}] }}
             fn emptied(bag: Bag) -> Bag {{
                 var bag = bag
                 bag.items[0] = 0
                 bag
             }}
             graph main(n = 5) on dummy {{
                 var first = Bag([n; {length}])
                 let second = first
                 let third = emptied(first)
                 first.items[0] += 1
                 output heads = [first.items[0], second.items[0], third.items[0]]
                 output same = [first == second, emptied(first) == third]
                 var sum = 0
                 for item in first.items {{
                     first.items[1] = 1000
                     sum += item
                 }}
                 output total = sum
                 rest_pose()
             }}"
        ));
        play.update(0.0);
        assert_eq!(play.get::<[i32; 3]>("heads"), [6, 5, 0]);
        assert_eq!(play.get::<[bool; 2]>("same"), [false, true]);
        assert_eq!(play.get::<i32>("total"), 5 * length + 1);
    }
}

#[test]
fn a_swizzle_reads_and_writes_components() {
    let mut play = Play::body(
        "v = vec3(1, 2, 3)",
        "var t = transform(position: v)
         t.position.zx = t.position.xz
         t.position.y *= 10
         output moved = t.position
         output picked = v.zzx",
    );
    play.update(0.0);
    assert_eq!(play.get::<[f32; 3]>("moved"), [3.0, 20.0, 1.0]);
    assert_eq!(play.get::<[f32; 3]>("picked"), [3.0, 3.0, 1.0]);
}

#[test]
fn logic_skips_its_right_side_once_it_has_its_answer() {
    let mut play = Play::body(
        "n: int",
        "output both = n != 0 && div(6, n) == 3
         output either = n == 0 || div(6, n) == 1
         output unguarded = n == 0 && div(6, n) == 0",
    );
    let answers = |play: &mut Play| ["both", "either", "unguarded"].map(|it| play.get::<bool>(it));
    assert_eq!(answers(play.set("n", 2).update(0.0)), [true, false, false]);
    assert_eq!(answers(play.set("n", 0).update(0.0)), [false, true, true]);
    assert_eq!(play.fault_lines(), [3]);
}

#[test]
fn break_and_return_leave_short_and_long_loops() {
    for length in [8, 5000] {
        let mut play = Play::script(&format!(
            "fn first_square_over(limit: int) -> int {{
                 for i in 0..{length} {{ if i * i > limit {{ return i }} }}
                 -1
             }}
             graph main(limit: int) on dummy {{
                 var sum = 0
                 for i in 0..{length} {{
                     for j in 0..500 {{
                         if j == 2 {{ break }}
                         sum += 1
                     }}
                     if i == limit {{ break }}
                 }}
                 output found = [first_square_over(limit), sum]
                 rest_pose()
             }}"
        ));
        assert_eq!(play.set("limit", 4).update(0.0).get::<[i32; 2]>("found"), [3, 10]);
        play.set("limit", i32::MAX).update(0.0);
        assert_eq!(play.get::<[i32; 2]>("found"), [-1, 2 * length]);
    }
}

#[test]
fn a_default_may_use_the_parameters_before_it() {
    let mut play = Play::script(
        "struct Hit { damage = 10, stun = false }
         fn volume(x: int, y = x + 1, z = x * y) -> int { x * 100 + y * 10 + z }
         graph main(n = 2, twice = n * 2) on dummy {
             output volumes = [volume(n), volume(n, 4), volume(n, z: 0), volume(y: 1, x: twice)]
             output hit = Hit(stun: true)
             rest_pose()
         }",
    );
    play.update(0.0);
    assert_eq!(play.get::<[i32; 4]>("volumes"), [236, 248, 230, 414]);
    assert_eq!(play.get::<(i32, bool)>("hit"), (10, true));
}

#[test]
fn a_generic_function_works_on_each_type_and_length() {
    let mut play = Play::script(
        "fn sum<T>(list: [T]) -> T {
             var total = list[0]
             for i in 1..list.len { total += list[i] }
             total
         }
         graph main(n = 3) on dummy {
             output ints = [sum([n]), sum([1, 2, n]), sum([n; 1000])]
             output vector = sum([vec2(1, n), vec2(0.5)])
             rest_pose()
         }",
    );
    play.update(0.0);
    assert_eq!(play.get::<[i32; 3]>("ints"), [3, 6, 3000]);
    assert_eq!(play.get::<[f32; 2]>("vector"), [1.5, 3.5]);
}

#[test]
fn a_constant_is_worked_out_when_compiling() {
    let mut play = Play::script(
        "let COUNT = triangle(SQUARES[2])
         let SQUARES = [i * i for i in 0..200]
         fn triangle(n: int) -> int {
             var sum = 0
             for i in 0..n + 1 { sum += i }
             sum
         }
         graph main(at = 150) on dummy {
             output found = [[0; COUNT].len, SQUARES[at]]
             rest_pose()
         }",
    );
    assert_eq!(play.update(0.0).get::<[i32; 2]>("found"), [10, 22500]);
}

#[test]
fn the_first_matching_row_of_a_chooser_wins() {
    let mut play = Play::script(
        "enum Reaction { Light, Heavy, Knockdown, Death }
         chooser hit_reaction(damage: float, headshot: bool) -> Reaction {
             0..999, true => Death
             0..20,  _    => Light
             20..60, _    => Heavy
             60..99, _    => Knockdown
             else         => Light
         }
         graph main(damage: float, headshot: bool) on dummy {
             output reaction = hit_reaction(damage, headshot)
             rest_pose()
         }",
    );
    for (damage, headshot, wanted) in [
        (5.0, true, "Death"),
        (19.9, false, "Light"),
        (20.0, false, "Heavy"),
        (60.0, false, "Knockdown"),
        (99.0, false, "Light"),
        (999.0, true, "Light"),
        (-1.0, true, "Light"),
    ] {
        let wanted = play.graph().variant("Reaction", wanted).unwrap();
        play.set::<f32>("damage", damage).set("headshot", headshot).update(0.0);
        assert_eq!(play.get::<Variant>("reaction"), wanted, "{damage}, {headshot}");
    }
}
