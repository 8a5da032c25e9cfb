//! Random inputs from fixed seeds, made of the pieces that each reader cares about.

use fastrand::Rng;

use crate::glsl::Language;

fn soups(pieces: &'static str, count: u64) -> impl Iterator<Item = String> {
    let pieces: Vec<&str> = pieces.split('|').collect();
    (0..count).map(Rng::with_seed).map(move |mut random| {
        (0..random.usize(1..30)).map(|_| pieces[random.usize(..pieces.len())]).collect()
    })
}

#[test]
fn preprocessing_is_stable() {
    let pieces = "\n#define A |\n#define F(x,y) |\n#if |\n#ifdef A\n|\n#else\n|\n#endif\n|\n#undef A\n|\n#line |\n| A| F(| x| y|,|)|##|1|.5e|+|-|/|*|\\\n|é|//|/*|*/| defined|\r\n";
    soups(pieces, 3000).for_each(|text| super::preprocessor(&text));
}

#[test]
fn any_run_of_tokens_is_refused_in_place_or_compiles() {
    let pieces = " a| i|;|;|=|+|*|(|)|[1]|.x|1.|2|?|:|,|{|}| if (i > 0)| for (;;)| float b| vec2(a)| return| break| discard|++|\n#if 0\n|é";
    let shader = |body| format!("void main() {{ float a; int i; {body}; gl_FragColor = vec4(a); }}");
    let compiled = soups(pieces, 1500).filter_map(|body| super::parser(shader(body).as_bytes())).count();
    assert!(compiled > 10, "only {compiled} compiled");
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

/// What is printed for an expression, with the names that the source gave its parameters.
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
    for seed in 0..150 {
        let first = printed(&expression(&mut Rng::with_seed(seed), 3));
        assert_eq!(printed(&first), first, "seed {seed}");
    }
}

#[test]
fn metadata_always_becomes_xml() {
    let pieces = "/*|/*|*/|//|\n|<meta id=\"a\">|<meta id='é\"'>|</meta>|</meta>|<min>|</min>|<|&|&amp;|&#0;|]]>|<![CDATA[|<!--|-->|\u{1}|€| |x|\r|<é/>|<?xml?>";
    soups(pieces, 5000).for_each(|text| super::metadata(&text));
}

#[test]
fn scenes_are_refused_in_place_or_take_a_written_value() {
    let pieces = "\n[[pass]]\nfragment = 'a.frag'\n|\n[[pass]]\nfragment = 'a.frag'\n|\n[a]\n|\n[é]\n|\nuniform = |\nwidth = |\nbuffer = |\ns = |\ndraw = |\nclear = \
                  |\nblend = |'a'|1|nan|[1, 2]|{ count = 2 }|true|# é\n|{\"renderpass\": [|{\"type\": \"image\", \"code\": \"é\"}|]}|{\"settings\": ";
    soups(pieces, 1500).for_each(|text| super::scene(text.as_bytes()));
}
