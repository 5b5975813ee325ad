//! A detail about the asker that most answers don't depend on: "How long is leave on a salary of 52750?"

use citewell_core::text::Language;
use itertools::Itertools;

use super::content_words;
use crate::answer::figures::{Figure, Unit, figures};

/// The question without a phrase at its start or end that gives a figure, and that figure.
pub fn split_off(question: &str) -> Option<(String, Figure)> {
    let opens = |piece: &str| ["on", "with"].contains(&piece.to_lowercase().as_str());
    let (rest, aside) = match question.split_once(", ") {
        Some((first, rest)) if first.split(' ').next().is_some_and(opens) => (rest.to_owned(), first.to_owned()),
        _ => {
            let pieces = question.split(' ').collect_vec();
            let (rest, aside) = pieces.split_at(pieces.iter().rposition(|piece| opens(piece))?);
            (
                format!("{}?", rest.join(" ").trim_end_matches([',', '?'])),
                aside.join(" "),
            )
        }
    };
    let figure = figures(&aside, Language::English).into_iter().exactly_one().ok()?;
    // In "on 3 May" and "with Office 365" the figure is part of what is asked.
    let says_of_what = aside.contains(" of ") || matches!(figure.unit, Some(Unit::Money | Unit::Time(_)));
    (says_of_what && !content_words(&rest).is_empty()).then_some((rest, figure))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_figure_about_the_asker_is_set_aside() {
        let rest = |question: &str| split_off(question).map(|(rest, _)| rest);
        assert_eq!(rest("When is payday on a salary of 52750?").unwrap(), "When is payday?");
        assert_eq!(
            rest("With 7 years of service, when is payday?").unwrap(),
            "when is payday?"
        );
        assert_eq!(rest("Who is on call on 3 May?"), None);
        assert_eq!(rest("How do I sign in with Office 365?"), None);
    }
}
