//! What a question takes from the one before it.

use crate::{
    sample::*,
    stage::{PERSONAL, Stage, only},
};

#[tokio::test]
async fn and_swaps_the_thing_and_a_new_subject_takes_nothing() {
    let mut stage = Stage::new().await;
    stage.write(
        "staff/kit.md",
        "# Home office\n\n## Keyboards\n\nThe budget for a keyboard is £60.\n\n## Webcams\n\nA webcam is ordered online.\n\nThe budget for a webcam is £80.",
    );
    stage.serve().await;
    let after_the_keyboard = async |question| {
        stage
            .ask(ENGINEER, PERSONAL, "What is the budget for a keyboard?")
            .await;
        only(stage.ask(ENGINEER, PERSONAL, question).await).text().to_owned()
    };
    assert_has(
        &after_the_keyboard("and a webcam?").await,
        &["**The budget for a webcam"],
        &["£60"],
    );
    for new_subject in [
        "Are sabbaticals possible?",
        "Is there a gym?",
        "Is it possible to swim?",
        "What about sabbaticals?",
    ] {
        assert_has(&after_the_keyboard(new_subject).await, &["no answer"], &["£60"]);
    }
}
