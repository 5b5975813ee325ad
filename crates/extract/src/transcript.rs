//! A meeting's transcript in WebVTT, as each speaker's turns without their times.

use citewell_core::document::Kind;
use itertools::Itertools;

use crate::Outline;

pub fn is_one(text: &str) -> bool {
    text.starts_with("WEBVTT")
}

pub fn read(text: &str, outline: &mut Outline) {
    let cues = text.split("\n\n").filter_map(cue);
    for (speaker, turn) in &cues.chunk_by(|(speaker, _)| speaker.clone()) {
        let speech = turn.map(|(_, speech)| speech).join(" ");
        outline.block(Kind::Paragraph, &speaker.iter().chain([&speech]).join(": "));
    }
}

/// Its speaker and its speech. A block with no times is the file's header, a note or a style.
fn cue(block: &str) -> Option<(Option<String>, String)> {
    let (_, rest) = block.split_once("-->")?;
    let (_, payload) = rest.split_once('\n')?;
    let voice = payload
        .split_once("<v")
        .and_then(|(_, rest)| rest.split_once('>')?.0.split_once(' '));
    let untagged: String = payload
        .split('<')
        .enumerate()
        .map(|(index, piece)| {
            if index == 0 {
                piece
            } else {
                piece.split_once('>').map_or("", |(_, text)| text)
            }
        })
        .collect();
    let decoded = |text: &str| html_escape::decode_html_entities(text).into_owned();
    Some((voice.map(|(_, name)| decoded(name)), decoded(&untagged)))
}
