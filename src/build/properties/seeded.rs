//! Checks the properties with random inputs from fixed seeds, made of the tokens that each reader cares
//! about.

use std::collections::HashSet;

use fastrand::Rng;
use grimoire_glsl::Language;

fn soups(pieces: &'static str, count: u64) -> impl Iterator<Item = String> {
    let pieces: Vec<&str> = pieces.split('|').collect();
    (0..count).map(Rng::with_seed).map(move |mut random| {
        (0..random.usize(1..30)).map(|_| pieces[random.usize(..pieces.len())]).collect()
    })
}

#[test]
fn preprocessing_is_stable() {
    let pieces = "\n#define A |\n#define F(x,y) |\n#if |\n#ifdef A\n|\n#else\n|\n#endif\n|\n#undef A\n|\n#line |\n| A| F(| x| y|,|)|##|1|.5e|+|-|/|*|\\\n|é|//|/*|*/| defined|\r\n";
    let tried = soups(pieces, 3000).filter(|text| super::preprocessor(text)).count();
    assert!(tried >= 300, "only {tried} came through the preprocessor");
}

#[test]
fn any_run_of_tokens_is_refused_in_place_or_compiles() {
    let pieces = " a| i|;|;|=|+|*|(|)|[1]|.x|1.|2|?|:|,|{|}| if (i > 0)| for (;;)| float b| vec2(a)| return| break| discard|++|\n#if 0\n|é";
    let compiled = soups(pieces, 1000).filter_map(|body| super::parser(shader(&body).as_bytes())).count();
    assert!(compiled > 5, "only {compiled} compiled");
}

/// Random tokens seldom parse, so these pieces are whole statements and their heads.
#[test]
fn runs_of_statements_often_compile_and_then_naga_takes_what_is_printed() {
    let pieces = " a += 1.;| i++;| a = i-- > 0 ? a : -a;| if (i > 0)| for (; i < 3; i++)| while (a < 2.)| { float a = 2.; i += int(a); }\
                  | if (a > 1.) return; else| a *= vec2(a, i)[i & 1];| switch (i) { case 1: a++; default: i = 2; }| discard;| i = a;";
    let compiled = soups(pieces, 300).filter_map(|body| super::parser(shader(&body).as_bytes())).count();
    assert!((90..300).contains(&compiled), "{compiled} of 300 compiled");
}

fn shader(body: &str) -> String {
    format!("void main() {{ float a; int i; {body}; gl_FragColor = vec4(a); }}")
}

fn expression(random: &mut Rng, depth: u32) -> String {
    let mut part = || expression(&mut random.fork(), depth - 1);
    if depth == 0 {
        return ["a", "b", "1.5", "-2e-7"][random.usize(..4)].into();
    }
    let forms = [
        format!("{} - {}", part(), part()),
        format!("({} + {}) * {}", part(), part(), part()),
        format!("{} / ({} * a)", part(), part()),
        format!("- {}", part()),
        format!("({} < {} ? a : b)", part(), part()),
        format!("float(int({}) << 2 & 5 | int(b))", part()),
        format!("vec2({}, b).y", part()),
    ];
    forms[random.usize(..forms.len())].clone()
}

/// The GLSL that is generated for an expression, with its parameters renamed back to their names in the
/// source.
fn printed(expression: &str) -> String {
    let source = format!(
        "float f(float a, float b) {{ return {expression}; }} void main() {{ gl_FragColor.x = f(iTime, iFrame); }}"
    );
    let text = String::from_utf8(
        super::parser(source.as_bytes()).unwrap().translate(Language::Glsl).unwrap().remove(1),
    )
    .unwrap();
    let (head, body) = text.split_once("float f_").unwrap().1.split_once("return ").unwrap();
    let names: Vec<&str> =
        head.split("float ").skip(1).map(|parameter| parameter.split([',', ')']).next().unwrap()).collect();
    body.split_once(';').unwrap().0.replace(names[1], "b").replace(names[0], "a")
}

#[test]
fn printing_and_parsing_again_changes_nothing() {
    let mut with_variables = HashSet::new();
    for seed in 0..150 {
        let first = printed(&expression(&mut Rng::with_seed(seed), 3));
        assert_eq!(printed(&first), first, "seed {seed}");
        if first.split(|letter: char| !letter.is_alphanumeric()).any(|word| word == "a" || word == "b") {
            with_variables.insert(first);
        }
    }
    // An expression that folds to a constant does not test the printer.
    assert!(with_variables.len() >= 120, "only {} differ and are not constant", with_variables.len());
}

#[test]
fn metadata_always_becomes_xml() {
    let pieces = "/*|/*|*/|//|\n|<meta id=\"a\">|<meta id='é\"'>|</meta>|</meta>|<min>|</min>|<|&|&amp;|&#0;|]]>|<![CDATA[|<!--|-->|\u{1}|€| |x|\r|<é/>|<?xml?>";
    for text in soups(pieces, 5000) {
        super::metadata(&text);
    }
}

#[test]
fn scenes_are_refused_in_place_or_take_a_written_value() {
    let pieces = "\n[[pass]]\nfragment = 'a.frag'\n|\n[[pass]]\nfragment = 'a.frag'\n|\n[a]\n|\n[é]\n|\nuniform = |\nwidth = |\nbuffer = |\ns = |\ndraw = |\nclear = \
                  |\nblend = |'a'|1|nan|[1, 2]|{ count = 2 }|true|# é\n|{\"renderpass\": [|{\"type\": \"image\", \"code\": \"é\"}|]}|{\"settings\": ";
    let tried = soups(pieces, 1500).filter(|text| super::scene(text.as_bytes())).count();
    assert!(tried > 0, "none was a scene");
}

/// Random tokens seldom make a scene, so these pieces are whole lines.
#[test]
fn scenes_of_whole_lines_often_load_and_then_take_a_written_value() {
    let pieces = "[[pass]]\nfragment = 'a.frag'\n|[[pass]] # é\r\nfragment = \"a.frag\"\r\nloop = 2\r\n|\n|\n|# [written_value]\n|# é\n|  \n|\r\n";
    let heads = [
        "",
        "[a]\nuniform = 1\n",
        "[written_value]\nuniform = [1, 2] # old\n",
        "written_value = { uniform = [0, 0] }\n",
    ];
    let texts = soups(pieces, 200).zip(heads.iter().cycle()).map(|(passes, head)| format!("{head}{passes}"));
    let tried = texts.filter(|text| super::scene(text.as_bytes())).count();
    assert!(tried >= 150, "only {tried} of 200 were scenes");
}
