//! Damaged copies of our own cases: each must be accepted whole or refused in the user's terms.

use grimoire::Language;

use crate::support::{Project, entries};

const SPARE_WORDS: &str = "void float int uint bool vec2 vec3 ivec4 mat2 mat3x2 sampler2D struct const in out inout uniform \
    flat if else for do while switch case default break continue return discard true 0 1 -1 1.0 2u 1e39 99999 \
    ( ) [ ] { } ; , . ? : = += ++ -- + - * / % << && || ^^ == < ! ~ # ## \\ .x .xyz .length() \
    main gl_FragCoord gl_Position iChannel0 iTime texture mix";

/// Words, numbers and single marks, each with the space after it.
fn pieces(text: &str) -> Vec<&str> {
    let is_word = |byte: u8| byte.is_ascii_alphanumeric() || byte == b'_';
    let bytes = text.as_bytes();
    let starts = |&n: &usize| {
        text.is_char_boundary(n)
            && !bytes[n].is_ascii_whitespace()
            && !(is_word(bytes[n]) && is_word(bytes[n - 1]))
    };
    let cuts: Vec<usize> =
        std::iter::once(0).chain((1..bytes.len()).filter(starts)).chain([bytes.len()]).collect();
    cuts.windows(2).map(|cut| &text[cut[0]..cut[1]]).collect()
}

fn mutate(text: &str, random: &mut fastrand::Rng) -> String {
    let mut pieces: Vec<String> = pieces(text).into_iter().map(str::to_owned).collect();
    let spare: Vec<&str> = SPARE_WORDS.split_whitespace().collect();
    for _ in 0..random.usize(1..=2) {
        let here = random.usize(..pieces.len());
        let there = random.usize(..pieces.len());
        let word = format!(" {} ", spare[random.usize(..spare.len())]);
        match random.u8(..5) {
            0 => pieces[here].clear(),
            1 => pieces.swap(here, there),
            2 => pieces[here] = pieces[there].clone(),
            3 => pieces[here] = word,
            _ => pieces.insert(here, word),
        }
    }
    pieces.concat()
}

/// `MUTATIONS` in the environment makes a longer run.
#[test]
fn damaged_cases_never_reach_naga_or_panic() {
    let rounds: usize = std::env::var("MUTATIONS").map_or(2500, |count| count.parse().unwrap());
    let mut files = ["dialects", "glsl", "scenes", "shadertoy"]
        .map(|kind| entries(format!("tests/cases/{kind}")))
        .concat();
    files.retain(|path| path.is_file());
    let project = Project::new();
    let mut random = fastrand::Rng::with_seed(1);
    let mut refused = 0;
    for path in files.iter().cycle().take(rounds) {
        let text = mutate(&std::fs::read_to_string(path).unwrap(), &mut random);
        let name = format!("mutant.{}", path.extension().unwrap().display());
        project.write(&name, &text);
        match std::panic::catch_unwind(|| project.load(&name))
            .unwrap_or_else(|_| panic!("loading panicked on:\n{text}"))
        {
            Ok(scene) => assert!(scene.translate(Language::SpirV).is_ok(), "no SPIR-V for:\n{text}"),
            Err(report) => {
                let message = report.to_string();
                assert!(
                    message.contains(&name)
                        && !message.contains("report this bug")
                        && !message.contains("┌─ <")
                        && !message.contains("`grimoire_"),
                    "{message}\n{text}"
                );
                refused += 1;
            }
        }
    }
    assert!((rounds / 2..rounds).contains(&refused), "{refused} of {rounds} were refused");
}
