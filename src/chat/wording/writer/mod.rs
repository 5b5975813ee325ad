//! Writes a reply as Markdown: each quotation under its heading and above its source.

mod calculation;
mod changes;
mod documents;

use citewell_core::document::{Kind, Status, Validity};
use itertools::Itertools;

use super::phrases::{Locale, Phrase, Phrases, Words};
use crate::{
    answer::{
        Answer, Caveats, Citation, CitedDocument, Line, Note, Quotation, Voice, WrongLanguage, report::Report,
        without_markers,
    },
    config::Identity,
};

/// More addresses than this would hide the sentence that they are in.
const LINKS_IN_A_LINE: usize = 2;

pub struct Writer<'a> {
    words: &'a Words<'a>,
    /// Makes a document's text safe for the front end.
    escape: fn(&str) -> String,
    bot: Identity<'a>,
    caveats: Caveats,
    offers_expert: bool,
}

impl<'a> Writer<'a> {
    pub fn new(words: &'a Words<'a>, escape: fn(&str) -> String) -> Self {
        Self {
            words,
            escape,
            bot: Identity::default(),
            caveats: Caveats::default(),
            offers_expert: false,
        }
    }

    /// For a terminal or an API, where nothing is rendered.
    pub fn plain(words: &'a Words<'a>) -> Self {
        Self::new(words, without_markers)
    }

    pub fn speaking_as(self, bot: Identity<'a>) -> Self {
        Self { bot, ..self }
    }

    pub fn noting(self, caveats: Caveats) -> Self {
        Self { caveats, ..self }
    }

    pub fn offering_expert(self, offers_expert: bool) -> Self {
        Self { offers_expert, ..self }
    }

    /// The welcome and the help have the bot's name, introduction and examples in them.
    pub fn phrase(&self, phrase: Phrase) -> String {
        let mut paragraphs = match phrase {
            Phrase::Welcome => {
                let usual = || self.words.say(Phrase::Introduction);
                let own = |text: &str| {
                    text.lines()
                        .map(self.escape)
                        .filter(|line| !line.is_empty())
                        .join("\n\n")
                };
                let hello = self.words.naming(phrase, &(self.escape)(self.bot.name));
                vec![format!("{hello} {}", self.bot.welcome.map_or_else(usual, own))]
            }
            Phrase::Help => vec![self.words.say(phrase)],
            _ => return self.words.say(phrase),
        };
        if !self.bot.examples.is_empty() {
            paragraphs.push(self.words.say(Phrase::Examples));
            paragraphs.push(
                self.bot
                    .examples
                    .iter()
                    .map(|example| format!("- {}", (self.escape)(example)))
                    .join("\n"),
            );
        }
        paragraphs.join("\n\n")
    }

    /// `notice` says that there is no answer.
    pub fn nothing(&self, notice: Phrase) -> String {
        [self.words.say(notice)]
            .into_iter()
            .chain(self.still_reading())
            .chain(self.referral())
            .join(" ")
    }

    pub fn reply(&self, answer: &Answer) -> String {
        let mut paragraphs = Vec::new();
        if let Some(report) = answer.report.as_ref().filter(|_| answer.is_only_a_report()) {
            paragraphs.extend(self.report(report, answer));
        } else if answer.voice == Voice::Phrased {
            paragraphs.extend(self.warning(answer));
            paragraphs.push(self.lines(&answer.lines, marks));
            let sources = answer
                .cited()
                .map(|(position, citation, source)| self.reference(position, citation, source));
            paragraphs.push(self.source_line(&sources.collect_vec()));
        } else {
            paragraphs.extend(self.lead(answer));
            paragraphs.extend(self.wording(answer));
            paragraphs.extend(answer.quotations().map(|quotation| self.quotation(&quotation, answer)));
            paragraphs.extend(answer.report.iter().flat_map(|report| self.report(report, answer)));
        }
        paragraphs.extend(self.still_reading());
        paragraphs.extend(self.closing(answer));
        paragraphs.join("\n\n")
    }

    /// Its paragraphs.
    fn report(&self, report: &Report, answer: &Answer) -> Vec<String> {
        match report {
            Report::Calculations(calculations) => self.calculations(calculations, answer),
            Report::CannotCalculate(cause) => self.cannot_calculate(cause.as_ref(), answer),
            Report::List(list) => self.document_list(list, answer),
            Report::Author(author) => self.author(author.as_deref(), answer),
            Report::Comparison { silent } => silent
                .iter()
                .map(|side| self.words.naming(Phrase::SideIsSilent, &(self.escape)(side)))
                .collect(),
            Report::NoOtherVersion => vec![self.words.naming(Phrase::NoOtherVersion, &self.reference_to(0, answer))],
            Report::Changes(list) => self.changes(list, answer),
        }
    }

    /// The reference to one of the answer's citations, by its index.
    fn reference_to(&self, index: usize, answer: &Answer) -> String {
        let cited = answer.cited().nth(index);
        cited
            .map(|(position, citation, source)| self.reference(position, citation, source))
            .unwrap_or_default()
    }

    /// A language model's sentences. They need marks only if there are several quotations.
    fn wording(&self, answer: &Answer) -> Option<String> {
        let has_several = answer.citations.len() > 1;
        let text = self.lines(
            &answer.wording,
            |line| if has_several { marks(line) } else { String::new() },
        );
        Some(text).filter(|text| !text.is_empty())
    }

    /// Says what the question was, since the answer comes in another conversation.
    pub fn private_lead(&self, question: &str) -> String {
        self.words.naming(
            Phrase::PrivateLead,
            &(self.escape)(&citewell_core::text::shorten(question, 300)),
        )
    }

    fn lead(&self, answer: &Answer) -> Option<String> {
        let quoted = answer
            .quotations()
            .filter(|quotation| !quotation.lines.is_empty())
            .count() as u32;
        match (answer.voice, answer.note) {
            (_, Some(Note::EndOfSection)) if quoted == 0 => None,
            (_, Some(Note::FilesRead | Note::FilesPartlyRead)) => Some(self.words.say(Phrase::FilesRead)),
            (_, Some(Note::Differences)) if quoted == 0 => Some(self.words.say(Phrase::NoDifferences)),
            (_, Some(Note::Differences)) => Some(self.words.say(Phrase::Differences)),
            (Voice::Closest, _) if quoted == 0 => Some(self.words.say(Phrase::NotInWhatWasRead)),
            (_, Some(Note::NotStated)) => Some(self.not_stated()),
            (Voice::Closest, _) => Some(self.words.numbered(Phrase::NotSure, quoted)),
            (Voice::Outline, _) => Some(self.words.say(Phrase::Outline)),
            (Voice::Document, _) => Some(self.words.numbered(Phrase::Document, answer.citations.len() as u32)),
            // A model's wording says so itself.
            (_, Some(Note::Variants | Note::SomeVariants)) if answer.wording.is_empty() => {
                Some(self.words.say(Phrase::Variants))
            }
            _ => self.warning(answer),
        }
    }

    /// In the question's own language, as a model's answer would be, if Citewell speaks it.
    fn not_stated(&self) -> String {
        match self
            .caveats
            .asked_in
            .and_then(|language| Locale::spoken(language.code()))
        {
            Some(locale) => Phrases::of(locale).say(Phrase::NotStated),
            None => self.words.say(Phrase::NotStated),
        }
    }

    /// For an answer from a document that is not in force.
    fn warning(&self, answer: &Answer) -> Option<String> {
        let phrase = answer.sources.iter().find_map(|source| match source.validity.status {
            Status::Current => None,
            Status::Draft => Some(Phrase::FromDraft),
            Status::Superseded => Some(Phrase::FromSuperseded),
            Status::NotYetInForce => Some(Phrase::FromNotYetInForce),
        });
        phrase.map(|phrase| self.words.say(phrase))
    }

    fn closing(&self, answer: &Answer) -> Option<String> {
        let is_cut_short =
            answer.voice == Voice::Quoted && answer.citations.first().is_some_and(|first| first.items.is_some());
        match answer.note {
            Some(Note::PartlyAnswered) => Some(self.words.say(Phrase::PartlyAnswered)),
            Some(Note::FilesPartlyRead) => Some(self.words.say(Phrase::FilesPartlyRead)),
            Some(Note::SomeVariants) => Some(self.words.say(Phrase::MoreVariants)),
            Some(Note::EndOfSection) if answer.is_only_a_report() => Some(self.words.say(Phrase::EndOfList)),
            Some(Note::SummaryOfParts) => Some(self.words.say(Phrase::SummaryOfParts)),
            Some(Note::EndOfSection) => Some(self.words.say(Phrase::EndOfSection)),
            Some(Note::SectionGoesOn) => Some(self.words.say(Phrase::SayMore)),
            None if is_cut_short => Some(self.words.say(Phrase::SayMore)),
            _ => self.referral().filter(|_| !answer.is_sure()),
        }
    }

    fn still_reading(&self) -> Option<String> {
        self.caveats.is_incomplete.then(|| self.words.say(Phrase::StillReading))
    }

    fn referral(&self) -> Option<String> {
        let contact = self.bot.contact.map(|contact| {
            self.words
                .naming(Phrase::Contact, &(self.escape)(contact.trim_end_matches('.')))
        });
        let expert = self.offers_expert.then(|| self.words.say(Phrase::ExpertOffer));
        let advice = self.caveats.wrong_language.map(|wrong| self.language_advice(wrong));
        let without_model = self.caveats.fallback.map(|_| self.words.say(Phrase::WithoutModel));
        Some(
            without_model
                .into_iter()
                .chain(advice)
                .chain(expert)
                .chain(contact)
                .join(" "),
        )
        .filter(|referral| !referral.is_empty())
    }

    /// In the question's own language, if Citewell speaks it.
    fn language_advice(&self, WrongLanguage { asked_in, documents }: WrongLanguage) -> String {
        let name = Locale::spoken(documents.code()).map_or(documents.own_name(), Locale::code);
        match Locale::spoken(asked_in.code()) {
            Some(locale) => Phrases::of(locale).naming(Phrase::AskIn, name),
            None => self.words.naming(Phrase::AskIn, name),
        }
    }

    fn quotation(&self, quotation: &Quotation, answer: &Answer) -> String {
        let Quotation {
            position,
            citation,
            source,
            lines,
        } = quotation;
        let reference = self.reference(*position, citation, source);
        if source.is_unread || answer.voice == Voice::Document {
            let named = if source.is_unread {
                self.words.naming(Phrase::Unread, &reference)
            } else {
                reference
            };
            return format!(
                "{named}\n\n{}",
                (self.escape)(source.url.as_ref().unwrap_or(&source.path))
            );
        }
        let heading = quotation
            .heading()
            .map(|heading| (self.escape)(&heading))
            .filter(|heading| !heading.is_empty());
        let text = Some(self.lines(lines, |_| String::new())).filter(|text| !text.is_empty());
        let mut source_line = self.source_line(&[reference]);
        if let Some(items) = citation.items {
            source_line = format!(
                "{source_line} · {}",
                self.words.part_of(Phrase::Items, items.shown, items.total)
            );
        }
        let mut quoted = heading
            .map(|heading| format!("*{heading}*"))
            .into_iter()
            .chain(text)
            .join("\n\n");
        // Under a model's wording, a block quote tells the document's own words from the model's.
        if !answer.wording.is_empty() {
            quoted = quoted
                .lines()
                .map(|line| format!("> {line}").trim_end().to_owned())
                .join("\n");
        }
        let warning = citation.contradicts.then(|| self.words.say(Phrase::Contradicted));
        [warning.unwrap_or_default(), quoted, source_line]
            .into_iter()
            .filter(|part| !part.is_empty())
            .join("\n\n")
    }

    /// The title, with what the title doesn't say of its date, version and status, and the citation's mark.
    fn reference(&self, position: usize, citation: &Citation, source: &CitedDocument) -> String {
        let mut details = self.details(&source.validity, &source.title);
        // A quotation has its variant in its heading.
        details.extend(
            citation
                .variant
                .as_deref()
                .filter(|_| citation.context.is_empty())
                .map(self.escape),
        );
        details.extend(citation.is_quoted_mail.then(|| self.words.say(Phrase::QuotedMail)));
        details.extend(citation.is_recognised.then(|| self.words.say(Phrase::Recognised)));
        details.extend(source.verification.as_ref().map(|verification| {
            let expert = verification
                .by
                .as_deref()
                .map_or_else(|| self.words.say(Phrase::AnExpert), self.escape);
            format!(
                "{}, {}",
                self.words.naming(Phrase::VerifiedBy, &expert),
                verification.on
            )
        }));
        let details = if details.is_empty() {
            String::new()
        } else {
            format!(" ({})", details.join(", "))
        };
        format!("{}{details} [{position}]", (self.escape)(&source.title))
    }

    pub fn details(&self, validity: &Validity, title: &str) -> Vec<String> {
        let date = validity
            .date
            .map(|date| date.to_string())
            .filter(|date| !title.contains(date));
        let version = validity
            .version
            .as_ref()
            .map(|version| self.words.naming(Phrase::Version, &version.to_string()));
        let status = match validity.status {
            Status::Current => None,
            Status::Draft => Some(Phrase::Draft),
            Status::Superseded => Some(Phrase::Superseded),
            Status::NotYetInForce => Some(Phrase::NotYetInForce),
        };
        let status = status
            .map(|status| self.words.say(status))
            .filter(|status| !title.to_lowercase().contains(status));
        date.into_iter().chain(version).chain(status).collect()
    }

    fn source_line(&self, sources: &[String]) -> String {
        format!(
            "{} {}",
            self.words.numbered(Phrase::Source, sources.len() as u32),
            sources.join(", ")
        )
    }

    fn lines(&self, lines: &[Line], marks: impl Fn(&Line) -> String) -> String {
        let mut text = String::new();
        let mut in_list = false;
        for line in lines {
            let gap = if in_list && line.kind.is_list_item() {
                "\n"
            } else {
                "\n\n"
            };
            match line.kind {
                Kind::More => text.push(' '),
                Kind::Paragraph | Kind::Row => text.push_str(gap),
                Kind::Bullet => text.extend([gap, "- "]),
                Kind::Step(number) => text.push_str(&format!("{gap}{number}. ")),
            }
            in_list = line.kind.is_list_item() || (in_list && line.kind == Kind::More);
            let bold = if line.is_key { "**" } else { "" };
            text.extend([bold, &(self.escape)(&with_addresses(line)), bold, &marks(line)]);
        }
        text.trim_start().to_owned()
    }
}

fn marks(line: &Line) -> String {
    line.cites.iter().map(|index| format!(" [{}]", index + 1)).collect()
}

/// The line's text, with each link's address after its words.
fn with_addresses(line: &Line) -> String {
    let mut text = String::new();
    let mut rest = line.text.as_str();
    for link in line.links.iter().take(LINKS_IN_A_LINE) {
        if let Some((before, after)) = rest.split_once(&link.words) {
            text.extend([before, &link.words, " (", &link.address, ")"]);
            rest = after;
        }
    }
    text + rest
}
