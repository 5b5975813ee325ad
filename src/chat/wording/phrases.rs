//! Citewell's own words, in the languages that it speaks.

use std::sync::LazyLock;

use anyhow::{Result, anyhow};
use fluent_bundle::{FluentArgs, FluentResource, concurrent::FluentBundle};
use serde::{Deserialize, Serialize};
use strum::{IntoStaticStr, VariantArray};

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Locale {
    #[default]
    English,
    Spanish,
    French,
    German,
}

const LOCALES: [(Locale, &str, &str); 4] = [
    (Locale::English, "en", include_str!("locales/en.ftl")),
    (Locale::Spanish, "es", include_str!("locales/es.ftl")),
    (Locale::French, "fr", include_str!("locales/fr.ftl")),
    (Locale::German, "de", include_str!("locales/de.ftl")),
];

impl Locale {
    /// From a tag such as `es-MX`.
    pub fn of(tag: &str) -> Self {
        Self::spoken(tag).unwrap_or_default()
    }

    pub fn all() -> impl Iterator<Item = Self> {
        LOCALES.iter().map(|(locale, ..)| *locale)
    }

    pub fn code(self) -> &'static str {
        LOCALES
            .iter()
            .find(|(locale, ..)| *locale == self)
            .map_or("en", |(_, code, _)| code)
    }

    /// Nothing for a language that Citewell doesn't speak.
    pub fn spoken(tag: &str) -> Option<Self> {
        let language = tag.split(['-', '_']).next().unwrap_or_default();
        LOCALES
            .iter()
            .find(|(_, code, _)| code.eq_ignore_ascii_case(language))
            .map(|(locale, ..)| *locale)
    }
}

/// Its id in `locales/` is its name in kebab case.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "kebab-case")]
pub enum Phrase {
    Welcome,
    Introduction,
    Examples,
    AskIn,
    Help,
    Greeting,
    Thanks,
    Searching,
    Farewell,
    NotSure,
    NotStated,
    PartlyAnswered,
    Source,
    NotInWhatWasRead,
    Unread,
    Outline,
    Document,
    Variants,
    MoreVariants,
    FromDraft,
    FromSuperseded,
    FromNotYetInForce,
    Draft,
    Superseded,
    NotYetInForce,
    Version,
    QuotedMail,
    Recognised,
    Items,
    SayMore,
    EndOfSection,
    Contact,
    More,
    SomethingElse,
    ShowOutline,
    Summarise,
    PrivateLead,
    AlsoConsulted,
    NoAnswer,
    RoomNotice,
    WithoutModel,
    StillReading,
    Recalled,
    NeedsAccount,
    Warned,
    Blocked,
    Outage,
    Unsendable,
    TooFast,
    TooLong,
    Attachment,
    Page,
    Slide,
    Sheet,
    ExpertOffer,
    AskExpert,
    SeeOurChat,
    YourQuestion,
    WhichDesk,
    GoesToDesk,
    GoesToChosenDesk,
    SendQuestion,
    SentToDesk,
    QuestionSent,
    ChooseDesk,
    NoDesk,
    DeskDelayed,
    DeskDeclined,
    DeskLapsed,
    ExpertAnswered,
    VerifiedBy,
    AnExpert,
    FeedbackAskExpert,
    QuestionFrom,
    QuestionFromConsole,
    TicketOpen,
    TicketTaken,
    TicketAnswered,
    TicketDeclined,
    TicketLapsed,
    TicketWithdrawn,
    TicketHidden,
    TicketUndelivered,
    TicketReminder,
    TakeTicket,
    AnswerTicket,
    DeclineTicket,
    NotAnExpert,
    YouTookIt,
    YouDeclinedIt,
    AlreadyTaken,
    AlreadyClosed,
    QuestionForReaders,
    YourAnswer,
    WhoMayRead,
    ShareUnchanged,
    ShareAsker,
    ShareDesk,
    ShareMembers,
    WhichLabel,
    NoLabel,
    ReviewBy,
    RestsOn,
    NoDocument,
    PointAtPassage,
    NoPassage,
    AnswerOrPassage,
    AskerMayNotRead,
    QuotedDocumentGone,
    ChosenDocument,
    NameIsShown,
    KeepAnswer,
    AnswerKept,
    InvalidQuestion,
    InvalidAnswer,
    InvalidChoice,
    InvalidDate,
    ReviewDue,
    ReviewChanged,
    Review,
    RemoveAnswer,
    NotYours,
    AnswerConfirmed,
    AnswerRemoved,
    AnswerOvertaken,
    DocumentGone,
    OwnerLeft,
    FeedbackTitle,
    FeedbackLike,
    FeedbackDislike,
    FeedbackPlaceholder,
    FeedbackSubmit,
    FeedbackNotice,
    NumberOfRows,
    NumberOfValues,
    SumOf,
    AverageOf,
    MedianOf,
    Highest,
    Lowest,
    GroupedBy,
    PeriodOf,
    Rows,
    ValuesOf,
    Where,
    And,
    Or,
    Is,
    IsNot,
    Contains,
    IsBlank,
    IsFilled,
    IsBelow,
    IsAtMost,
    IsAtLeast,
    IsAbove,
    IsBefore,
    IsUntil,
    IsFrom,
    IsAfter,
    RowsOf,
    NoneFits,
    ShownSoFar,
    EachUnit,
    RowsLeftOut,
    TotalsLeftOut,
    SeveralTables,
    SeveralReadings,
    CannotCalculate,
    NoRows,
    OutOfRange,
    MixedUnits,
    AmbiguousDates,
    NearestTable,
    Money,
    ThousandsSeparator,
    DecimalSeparator,
    DocumentsFound,
    AtLeastFound,
    NoneInPeriod,
    WebPage,
    Mail,
    TextFile,
    InForce,
    Saved,
    ByAuthor,
    AuthorIs,
    NoAuthor,
    EndOfList,
    SideIsSilent,
    FromTo,
    Statements,
    StatementsOnThat,
    CountChanged,
    CountAdded,
    CountRemoved,
    NoChange,
    NoChangeOnThat,
    Automatic,
    Solved,
    GladItHelped,
    FilesRead,
    FilesPartlyRead,
    FilesForgotten,
    FileEncrypted,
    FileDamaged,
    FileTooLarge,
    FileUnsupported,
    FileHasNoText,
    FileUnknownLabel,
    FileExpired,
    FileElsewhere,
    FileUnreachable,
    Differences,
    NoDifferences,
    Contradicted,
    WasNow,
    Added,
    Removed,
    Unchanged,
    NoOtherVersion,
    SectionAdded,
    SectionRemoved,
    SummaryOfParts,
}

impl Phrase {
    fn id(self) -> &'static str {
        self.into()
    }
}

pub struct Phrases(Vec<(Locale, FluentBundle<FluentResource>)>);

/// The phrases of one language.
pub struct Words<'a>(Option<&'a FluentBundle<FluentResource>>);

impl Phrases {
    pub fn load() -> Result<Self> {
        let load = |(locale, code, source): (Locale, &str, &str)| {
            let mut bundle = FluentBundle::new_concurrent(vec![code.parse::<unic_langid::LanguageIdentifier>()?]);
            bundle.set_use_isolating(false);
            bundle.add_resource_overriding(
                FluentResource::try_new(source.into()).map_err(|_| anyhow!("{code}.ftl is not valid"))?,
            );
            Ok((locale, bundle))
        };
        LOCALES.into_iter().map(load).collect::<Result<_>>().map(Self)
    }

    /// For the command line, the console and Copilot, which has its own way to the asker's language.
    pub fn english() -> Words<'static> {
        Self::of(Locale::English)
    }

    pub fn of(locale: Locale) -> Words<'static> {
        static LOADED: LazyLock<Option<Phrases>> = LazyLock::new(|| Phrases::load().ok());
        LOADED.as_ref().map_or(Words(None), |phrases| phrases.spoken_in(locale))
    }

    pub fn spoken_in(&self, wanted: Locale) -> Words<'_> {
        Words(
            self.0
                .iter()
                .find(|(locale, _)| *locale == wanted)
                .map(|(_, bundle)| bundle),
        )
    }
}

impl Words<'_> {
    pub fn say(&self, phrase: Phrase) -> String {
        self.numbered(phrase, 0)
    }

    pub fn numbered(&self, phrase: Phrase, number: u32) -> String {
        self.part_of(phrase, number as usize, 0)
    }

    pub fn part_of(&self, phrase: Phrase, number: usize, total: usize) -> String {
        self.format(phrase, (number, total), ("", ""))
    }

    /// `name` goes in as it is, so it must be escaped already.
    pub fn naming(&self, phrase: Phrase, name: &str) -> String {
        self.relating(phrase, name, "")
    }

    /// As [`Self::naming`], with a second text.
    pub fn relating(&self, phrase: Phrase, name: &str, value: &str) -> String {
        self.format(phrase, (0, 0), (name, value))
    }

    /// As [`Self::naming`], with a number.
    pub fn counting(&self, phrase: Phrase, number: usize, name: &str) -> String {
        self.format(phrase, (number, 0), (name, ""))
    }

    fn format(&self, phrase: Phrase, (number, total): (usize, usize), (name, value): (&str, &str)) -> String {
        let mut arguments = FluentArgs::new();
        arguments.set("number", number);
        arguments.set("total", total);
        arguments.set("name", name);
        arguments.set("value", value);
        arguments.set("limit", crate::answer::Question::MAX_CHARACTERS);
        let format = |bundle: &FluentBundle<_>| {
            let pattern = bundle.get_message(phrase.id())?.value()?;
            Some(
                bundle
                    .format_pattern(pattern, Some(&arguments), &mut vec![])
                    .into_owned(),
            )
        };
        self.0.and_then(format).unwrap_or_else(|| phrase.id().to_owned())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_phrase_is_in_every_language() {
        for (locale, bundle) in Phrases::load().unwrap().0 {
            for phrase in Phrase::VARIANTS {
                assert!(bundle.has_message(phrase.id()), "{locale:?} lacks {}", phrase.id());
                assert!(
                    !Words(Some(&bundle)).say(*phrase).contains(['[', '{']),
                    "{locale:?} {}",
                    phrase.id()
                );
            }
        }
    }
}
