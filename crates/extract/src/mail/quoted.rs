//! Tells a reply's own text from the earlier mail that it quotes.

use citewell_core::{
    document::Sentence,
    text::{self, word_count},
};
use itertools::Itertools;

use crate::{Outline, Section, plain};

/// A reply with fewer words of its own, such as "Thanks!", corrects nothing.
const FEWEST_OWN_WORDS: usize = 5;
const FORWARDED: &[&str] = &["fw", "fwd", "wg", "tr", "rv"];

/// Reads a plain body, in which quoted lines begin with `>`.
pub fn read_plain(body: &str, outline: &mut Outline) {
    for (is_quoted, lines) in &body.lines().chunk_by(|line| line.starts_with('>')) {
        let text = lines.map(|line| line.trim_start_matches(['>', ' '])).join("\n");
        outline.open_section();
        plain::read(&text, outline);
        if let Some(section) = outline.sections.last_mut() {
            section.is_quoted_mail = is_quoted;
        }
    }
    outline.sections.retain(|section| !section.blocks.is_empty());
}

/// Marks all that follows a line such as "On Monday, Kim wrote:". What is forwarded is the message, and isn't marked.
pub fn mark(outline: &mut Outline) {
    let sections = &mut outline.sections;
    let has_quote_marks = sections.iter().any(|section| section.is_quoted_mail);
    let start = sections
        .iter()
        .enumerate()
        .find_map(|(index, section)| Some((index, start_of_history(section)?)));
    if let Some((index, block)) = start
        && let Some(section) = sections.get_mut(index)
    {
        let is_header = |block: &Sentence| {
            let line = text::fold(&block.text);
            let is_field = ["--", "from:", "sent:", "date:", "to:", "cc:", "subject:"]
                .iter()
                .any(|start| line.starts_with(start));
            is_field && !line.ends_with('.')
        };
        let blocks = section
            .blocks
            .split_off(block)
            .into_iter()
            .skip_while(is_header)
            .collect_vec();
        let history = Section {
            page: section.page,
            heading: section.heading.clone(),
            blocks,
            is_quoted_mail: true,
        };
        sections.insert(index + 1, history);
        // With `>` marks, the reply may go on between and below the quoted lines.
        sections
            .iter_mut()
            .skip(index + 1)
            .for_each(|section| section.is_quoted_mail |= !has_quote_marks);
    }
    let own = sections.iter().filter(|section| !section.is_quoted_mail);
    let own_words: usize = own.map(|section| word_count(&section.text())).sum();
    let prefix = outline
        .shown_title
        .as_deref()
        .and_then(|subject| subject.split_once(':'))
        .map(|(prefix, _)| text::fold(prefix));
    if own_words < FEWEST_OWN_WORDS || prefix.is_some_and(|prefix| FORWARDED.contains(&prefix.trim())) {
        sections.iter_mut().for_each(|section| section.is_quoted_mail = false);
    }
}

fn start_of_history(section: &Section) -> Option<usize> {
    let line = |index: usize| {
        section
            .blocks
            .get(index)
            .map(|block| text::fold(&block.text))
            .unwrap_or_default()
    };
    (0..section.blocks.len()).find(|&index| {
        let this = line(index);
        let next = line(index + 1);
        let begins = |openings: &[&str]| openings.iter().any(|opening| this.starts_with(opening));
        let has = |line: &str, words: &[&str]| words.iter().any(|word| line.contains(word));
        let is_attribution = begins(&["on ", "el ", "le ", "am "])
            && this.contains(|c: char| c.is_ascii_digit())
            && this.ends_with(':')
            && has(&this, &["wrote", "escribio", "a ecrit", "schrieb"]);
        let dates = ["sent:", "date:", "enviado", "envoye", "gesendet:"];
        let is_header = begins(&["from:", "de:", "de :", "von:"]) && (has(&this, &dates) || has(&next, &dates));
        is_attribution || is_header || (begins(&["--"]) && has(&this, &["original", "ursprungliche", "d'origine"]))
    })
}
