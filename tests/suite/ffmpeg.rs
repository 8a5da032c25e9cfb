//! ffmpeg, which makes the files that people really have, and says what is in them.

use std::process::Command;

use crate::support::Project;

/// Four patches of colour, of which the left two are a quarter opaque.
pub const PATCHES: &str = "color=s=80x48:r=10:d=0.5,format=gbrap,\
    geq=r='if(lt(X,40),230,15)':g='if(lt(Y,24),25,190)':b=120:a='if(lt(X,40),64,255)'";
/// Twenty grey frames, each 12 levels lighter than the last.
pub const COUNTER: &str = "color=s=32x32:r=10:d=2,format=gbrp,geq=r='12*N':g='12*N':b='12*N'";

/// The arguments are separated by spaces. Returns the standard output.
#[track_caller]
pub fn ffmpeg(project: &Project, arguments: &str) -> Vec<u8> {
    let mut command = Command::new("ffmpeg");
    command.args(["-v", "error", "-nostdin", "-y"]).args(arguments.split_whitespace());
    let output = command.current_dir(project.path(".")).output().expect("ffmpeg is installed");
    assert!(output.status.success(), "{arguments}: {}", String::from_utf8_lossy(&output.stderr));
    output.stdout
}

/// `output` is options and then a name.
#[track_caller]
pub fn generate(project: &Project, filters: &str, output: &str) {
    ffmpeg(project, &format!("-f lavfi -i {filters} {output}"));
}

/// The pixels of all frames in a row, each from the top down.
#[track_caller]
pub fn decoded(project: &Project, name: &str) -> Vec<[u8; 4]> {
    // Its own decoder of VP9 leaves out alpha.
    let decoder = if name.ends_with(".webm") { "-c:v libvpx-vp9" } else { "" };
    let exactly = "-sws_flags accurate_rnd+full_chroma_int -fps_mode passthrough";
    ffmpeg(project, &format!("{decoder} -i {name} {exactly} -f rawvideo -pix_fmt rgba -"))
        .as_chunks()
        .0
        .into()
}

/// Left and right, at 44.1 kHz.
#[track_caller]
pub fn samples(project: &Project, name: &str) -> Vec<[f32; 2]> {
    bytemuck::pod_collect_to_vec(&ffmpeg(project, &format!("-i {name} -ac 2 -ar 44100 -f f32le -")))
}

#[track_caller]
pub fn assert_near(got: &[u8], right: &[u8], tolerance: u8, subject: &str) {
    let is_near = got.iter().zip(right).all(|(got, right)| got.abs_diff(*right) <= tolerance);
    assert!(is_near && got.len() == right.len(), "{subject}: got {got:?}, and {right:?} is right");
}
