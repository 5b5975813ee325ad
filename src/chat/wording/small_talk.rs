//! Messages that get a fixed reply, and no search.

use citewell_core::text::{self, Courtesy};

use super::phrases::Phrase;

const HELP: &[&str] = &[
    "help",
    "help me",
    "what can you do",
    "who are you",
    "ayuda",
    "aide",
    "hilfe",
];

/// The reply to a message that is only a greeting, thanks or a call for help, in any of the languages.
pub fn small_talk(message: &str) -> Option<Phrase> {
    let (courtesies, rest) = text::split_courtesies(message);
    let words: Vec<_> = text::tokens(rest)
        .into_iter()
        .map(|token| token.text)
        .filter(|word| word != "please")
        .collect();
    if !words.is_empty() {
        return HELP.contains(&words.join(" ").as_str()).then_some(Phrase::Help);
    }
    Some(match courtesies.into_iter().max() {
        Some(Courtesy::Farewell) => Phrase::Farewell,
        Some(Courtesy::Thanks) => Phrase::Thanks,
        Some(Courtesy::Greeting) => Phrase::Greeting,
        _ if message.contains(['👍', '🙏']) => Phrase::Thanks,
        _ => Phrase::Help,
    })
}

/// Takes the bot's name out of "Hi NAME, …", where it would be searched for.
pub fn without_name(message: &str, name: &str) -> String {
    let rest = text::split_courtesies(message).1;
    match rest.split_at_checked(name.len()) {
        Some((start, tail))
            if start.eq_ignore_ascii_case(name) && (tail.is_empty() || tail.starts_with([',', '!'])) =>
        {
            let greeting = message.strip_suffix(rest).unwrap_or_default();
            format!("{}{tail}", greeting.trim_end())
                .trim_start_matches([',', '!', ' '])
                .to_owned()
        }
        _ => message.to_owned(),
    }
}
