//! `grimoire adapters`: lists the graphics adapters, or tests them.

use grimoire_diagnostics::Diagnostic;

use super::arguments::AdaptersArguments;
use super::console::{progress_bar, say, say_json};
use crate::Result;
use crate::app::{code, self_test};
use crate::render::gpu::AdapterChoice;

pub fn adapters(arguments: AdaptersArguments) -> Result<()> {
    let choice = arguments.choice.into();
    if let [folder, names @ ..] = arguments.draw_cases.as_slice() {
        let tell = |message: &_| say(serde_json::to_string(message).expect("all keys are text"));
        self_test::work(&choice, folder, names, tell)
    } else if arguments.test {
        test(&choice, arguments.json)
    } else {
        list(&choice, arguments.json)
    }
}

fn list(choice: &AdapterChoice, as_json: bool) -> Result<()> {
    let adapters = choice.list();
    if adapters.is_empty() {
        return Err(choice.none_found().into());
    }
    if as_json {
        say_json(&adapters);
    } else {
        for adapter in adapters {
            say(adapter);
        }
    }
    Ok(())
}

fn test(choice: &AdapterChoice, as_json: bool) -> Result<()> {
    let bar = progress_bar("cases");
    let progress = |done, total| {
        bar.set_length(total);
        bar.set_position(done);
    };
    let results = self_test::run(choice, &progress)?;
    drop(bar);
    if as_json {
        say_json(&results);
    } else {
        say(results.to_string().trim_end());
    }
    if results.passed {
        return Ok(());
    }
    Err(Diagnostic::error(code::SELF_TEST_FAILED, "some cases are wrong")
        .note("please report this, with all of the output")
        .into())
}
