//! What moves with time: keys, counters, cuts, and levels that follow a sound.

#[cfg(feature = "media")]
use crate::ffmpeg::{COUNTER, generate, samples};
use crate::support::{GREEN, Project, judging, painting};

#[test]
fn a_uniform_goes_through_its_keys_as_each_says() {
    for (ease, right) in [
        ("'linear'", [0, 0, 40, 80, 120, 160, 160]),
        ("'smooth'", [0, 0, 25, 80, 135, 160, 160]),
        ("'step'", [0, 0, 0, 0, 0, 160, 160]),
        ("[0.25, 0.25, 0.75, 0.75]", [0, 0, 40, 80, 120, 160, 160]),
    ] {
        let keys = format!("[{{ time = 1, value = 0 }}, {{ time = 5, value = 160, ease = {ease} }}]");
        let project = Project::single(
            &format!("[k]\nuniform = 9.0\nkeys = {keys}\n[[pass]]"),
            &painting("vec3(k / 255.)"),
        );
        assert_eq!(project.reds("--fps 1 --frames 7"), right, "{ease}");
        assert_eq!(project.reds("--fps 1 --frames 3..4 --set k=7"), [7]);
    }
}

#[test]
fn vectors_and_matrices_take_keys_too() {
    let toml = "[v]\nuniform = [0, 0, 0]\nkeys = [{ time = -1, value = 2 }, { time = 1, value = [4, 6, 8] }]\n\
        [m]\nuniform = [0, 0, 0, 0, 0, 0, 0, 0, 0]\n\
        keys = [{ time = -1, value = 0 }, { time = 1, value = [2, 0, 0, 0, 2, 0, 0, 0, 2] }]\n[[pass]]";
    assert_eq!(Project::single(toml, &judging("v == vec3(3, 4, 5) && m == mat3(1)")).draw([1, 1]), [GREEN]);
}

#[test]
fn a_counter_numbers_the_turns_of_a_loop() {
    let toml = "[[pass]]\nloop = 4\noptions = { counter = 'step' }\nblend = { src = 'one', dst = 'one' }";
    assert_eq!(Project::single(toml, &painting("vec3(1 << step) / 255.")).draw([1, 1]), [[15; 3]]);
}

#[test]
#[cfg(feature = "media")]
fn a_clip_plays_its_cut() {
    for (keys, right) in [
        ("start = 0.5\nend = 0.8", [5, 6, 7, 5, 6, 7]),
        ("start = 0.5\nend = 0.8\nloop = false", [5, 6, 7, 7, 7, 7]),
        ("start = 1.4\nspeed = 2", [14, 16, 18, 14, 16, 18]),
        ("speed = 0.5", [0, 0, 1, 1, 2, 2]),
        ("start = 1.7\nloop = false", [17, 18, 19, 19, 19, 19]),
    ] {
        for output in ["-c:v png a.mov", "a.apng"] {
            let name = output.rsplit(' ').next().unwrap();
            let toml = format!("[a]\nvideo = '{name}'\n{keys}\n[[pass]]\ns = 'a'");
            let project = Project::single(&toml, &painting("texture(s, p).rgb"));
            generate(&project, COUNTER, output);
            let right = right.map(|frame| 12 * frame);
            assert_eq!(project.reds("--fps 10 --frames 6"), right, "{name}: {keys}");
            assert_eq!(project.reds("--fps 10 --frames 4..6"), right[4..], "{name}: {keys}");
        }
    }
}

#[test]
#[cfg(feature = "media")]
fn a_sound_plays_its_cut_at_its_volume() {
    let toml = "[a]\naudio = 'a.wav'\nstart = 0.2\nend = 0.6\nspeed = 2\nvolume = 0.5\n[[pass]]";
    let project = Project::single(toml, &painting("vec3(1)"));
    generate(&project, "aevalsrc=t|t:d=1", "a.wav");
    project.run("render scene.glsl --fps 10 --frames 4 -o out.wav").succeeds();
    let sound = samples(&project, "out.wav");
    for (seconds, right) in [(0.05, 0.15), (0.15, 0.25), (0.25, 0.15)] {
        let got = sound[(seconds * 44_100.0) as usize][0];
        assert!((got - right).abs() < 1e-3, "at {seconds}: {got}");
    }
}

#[test]
#[cfg(feature = "media")]
fn a_kick_lands_on_its_own_frame_at_any_rate_and_in_any_range() {
    let toml = "[music]\naudio = 'a.wav'\n[bass]\nuniform = 0.0\n\
        follow = { audio = 'music', band = [20, 150], release = 0.05 }\n[[pass]]";
    let project = Project::single(toml, &painting("vec3(bass)"));
    let kick = "0.6*sin(2*PI*80*(t-1))*gte(t,1)*exp(-30*(t-1))";
    generate(&project, &format!("aevalsrc='{kick}+0.3*sin(2*PI*3000*t)':d=2:c=stereo"), "a.wav");
    let slow = project.reds("--fps 25 --frames 50");
    assert!(slow[2..25].iter().all(|level| *level < 5), "{slow:?}");
    assert!(slow[25] > 100 && slow[25..32].is_sorted_by(|one, next| one > next), "{slow:?}");
    let quick = project.reds("--fps 100 --frames 200");
    assert!(quick.iter().step_by(4).eq(&slow));
    assert_eq!(project.reds("--fps 25 --frames 26..30"), slow[26..30]);
}
