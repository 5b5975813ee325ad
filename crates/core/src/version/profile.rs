//! One document's own status and date, and whether another is a later version of it.

use std::{collections::BTreeSet, fmt};

use itertools::Itertools;

use super::{
    date,
    name::{Name, is_document_noun, without_number},
    word_lists::{ENDS, FILLERS, PERIODICALS},
};
use crate::{
    document::{Format, Markers, PartialDate, Status, Validity, VersionNumber, split_path},
    id::Fingerprint,
};

pub struct Profile {
    pub validity: Validity,
    pub evidence: Evidence,
    source: String,
    /// The subject words of its folders, of its file name and of its title.
    folders: BTreeSet<String>,
    name: BTreeSet<String>,
    title: BTreeSet<String>,
    has_effective_date: bool,
    is_periodical: bool,
    is_for_a_period: bool,
    is_revised: bool,
    /// At the end of its file name. It may be a version, or as well a chapter.
    number: Option<VersionNumber>,
    replaces: Option<Name>,
}

/// Why a document has its status.
#[derive(Clone, Debug, PartialEq)]
pub enum Evidence {
    None,
    /// A rule in the configuration, by its glob.
    Rule(String),
    Words(String),
    Name,
    Folder(String),
    Effective(PartialDate),
    Expired(PartialDate),
    /// A later version, by its path.
    Successor(String),
}

impl fmt::Display for Evidence {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::None => write!(out, "nothing says otherwise"),
            Self::Rule(glob) => write!(out, "the rule \"{glob}\" says so"),
            Self::Words(words) => write!(out, "it says \"{words}\""),
            Self::Name => write!(out, "its name or title says so"),
            Self::Folder(folder) => write!(out, "it is in the folder \"{folder}\""),
            Self::Effective(date) => write!(out, "it takes effect on {date}"),
            Self::Expired(date) => write!(out, "it was valid until {date}"),
            Self::Successor(path) => write!(out, "{path} is a later version"),
        }
    }
}

/// For the operator: the status and why, then the date and the version.
impl fmt::Display for Profile {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{}, because {}", self.validity.status, self.evidence)?;
        if let Some(date) = self.validity.date {
            write!(
                out,
                "; {} {date}",
                if self.has_effective_date { "effective" } else { "dated" }
            )?;
        }
        self.validity
            .version
            .iter()
            .try_for_each(|version| write!(out, "; version {version}"))
    }
}

/// Whether one document follows another, as far as their names and markers can tell.
#[derive(Clone, Debug, PartialEq)]
pub enum Succession {
    No,
    Yes,
    /// Only if the two texts are alike, and both contain each of these stems, which only one of the names has.
    IfAlike(BTreeSet<String>),
}

impl Profile {
    pub fn new(source: &str, path: &str, title: &str, markers: &Markers, today: PartialDate) -> Self {
        let (folder_path, file_name) = split_path(path);
        let folders = folder_path
            .rsplit('/')
            .map(|folder| (folder, Name::of_folder(folder)))
            .collect_vec();
        let is_mail = Format::of_name(path) == Format::Mail;
        let names_its_kind = [file_name, title]
            .iter()
            .flat_map(|text| date::pieces(text))
            .any(|word| is_document_noun(&word));
        let (file_name, number) = without_number(file_name);
        let name = Name::of_document(file_name);
        let title = Name::of_document(without_number(title).0);

        let in_path = || {
            name.date
                .or(title.date)
                .or(folders.iter().find_map(|(_, folder)| folder.date))
        };
        let by_folder = || {
            folders
                .iter()
                .find_map(|(written, folder)| Some((folder.status?, Evidence::Folder((*written).into()))))
        };
        let has_expired = markers.expires.filter(|end| today.is_after(*end));
        let is_to_come = markers.effective.filter(|start| start.is_after(today));
        // A mail about a draft is no draft.
        let own_words = markers
            .status
            .clone()
            .map(|(status, words)| (status, Evidence::Words(words)));
        let by_name = name.status.or(title.status).map(|status| (status, Evidence::Name));
        let (status, evidence) = own_words
            .or(by_name)
            .filter(|_| !is_mail)
            .or_else(by_folder)
            .or(has_expired.map(|end| (Status::Superseded, Evidence::Expired(end))))
            .or(is_to_come.map(|start| (Status::NotYetInForce, Evidence::Effective(start))))
            .unwrap_or((Status::Current, Evidence::None));
        Self {
            validity: Validity {
                status,
                date: markers.effective.or_else(in_path).or(markers.issued),
                version: markers
                    .version
                    .clone()
                    .or(name.version.clone())
                    .or(title.version.clone()),
            },
            evidence,
            source: source.to_owned(),
            folders: folders.iter().flat_map(|(_, folder)| folder.subject.clone()).collect(),
            has_effective_date: markers.effective.is_some(),
            is_periodical: is_mail
                || name
                    .subject
                    .union(&title.subject)
                    .any(|word| PERIODICALS.contains(&word.as_str())),
            is_for_a_period: in_path().is_some() && markers.effective.is_none() && !names_its_kind,
            is_revised: name.is_revised,
            number,
            name: name.subject,
            title: title.subject,
            replaces: markers.replaces.as_deref().filter(|_| !is_mail).map(replaced_name),
        }
    }

    /// The index terms by which its earlier versions find it.
    pub fn tags(&self) -> Vec<String> {
        let replaced = self.replaces.iter().filter(|name| !name.subject.is_empty());
        let may_follow = self.recency() != (None, None) || self.is_revised || self.replaces.is_some();
        let family = may_follow.then(|| self.family_tag());
        family
            .into_iter()
            .chain(replaced.map(|name| replacement_tag(&name.subject)))
            .collect()
    }

    /// The index terms that its later versions have.
    pub fn successor_tags(&self) -> Vec<String> {
        let names = [&self.name, &self.title]
            .into_iter()
            .filter(|name| !name.is_empty())
            .dedup();
        [self.family_tag()]
            .into_iter()
            .chain(names.map(replacement_tag))
            .collect()
    }

    /// Higher for a later version.
    pub fn recency(&self) -> (Option<PartialDate>, Option<&VersionNumber>) {
        (
            self.validity.date,
            self.validity.version.as_ref().or(self.number.as_ref()),
        )
    }

    /// Whether it holds until something replaces it, and isn't about one period as "Holidays 2026" is.
    pub fn is_standing(&self) -> bool {
        !self.is_periodical && !self.is_for_a_period
    }

    /// Versions of one document share this.
    fn family_tag(&self) -> String {
        tag(
            "family",
            &format!("{}\n{}", self.source, self.subject().iter().join(" ")),
        )
    }

    /// Whether its name or title is about the same thing as the other's, wherever they are kept.
    pub fn has_subject_of(&self, other: &Self) -> bool {
        [&self.name, &self.title]
            .iter()
            .any(|own| !own.is_empty() && [&other.name, &other.title].contains(own))
    }

    /// The stems of its folders, its name and its title.
    pub fn subject(&self) -> BTreeSet<String> {
        self.folders
            .iter()
            .chain(&self.name)
            .chain(&self.title)
            .cloned()
            .collect()
    }

    pub fn follows(&self, earlier: &Self) -> Succession {
        if self.says_it_replaces(earlier) {
            return Succession::Yes;
        }
        let is_another_issue = (self.is_periodical || earlier.is_periodical)
            && (self.validity.date != earlier.validity.date || self.number != earlier.number);
        if self.source != earlier.source || is_another_issue || !self.is_later_than(earlier) {
            return Succession::No;
        }
        let differing: BTreeSet<_> = self
            .subject()
            .symmetric_difference(&earlier.subject())
            .cloned()
            .collect();
        let both_say_so = (self.has_effective_date && earlier.has_effective_date)
            || (self.validity.version.is_some() && earlier.validity.version.is_some())
            || self.replaces.is_some();
        // "Shared parental leave" is no later version of "Parental leave", however alike they read.
        let is_namesake = self.title == earlier.title || (!self.name.is_empty() && self.name == earlier.name);
        if differing.is_empty() && both_say_so {
            Succession::Yes
        } else if differing.is_empty() || (self.folders == earlier.folders && is_namesake) {
            Succession::IfAlike(differing)
        } else {
            Succession::No
        }
    }

    fn says_it_replaces(&self, other: &Self) -> bool {
        let Some(replaced) = &self.replaces else { return false };
        let is_named = !replaced.subject.is_empty() && [&other.name, &other.title].contains(&&replaced.subject);
        // Poland's leave policy replaces "the leave policy" in Poland's folder, and not France's or the general one.
        let covers_it = self.source == other.source && self.folders.is_subset(&other.folders);
        let other_year = other.validity.date.map(|date| date.year);
        let has_that_year = replaced
            .date
            .is_none_or(|date| other_year.is_none_or(|year| year == date.year));
        // Two versions may each say that they replace "the leave policy".
        let is_in_order = if other.replaces.is_some() {
            self.is_later_than(other)
        } else {
            !other.is_later_than(self)
        };
        is_named && (covers_it || other.validity.status == Status::Superseded) && has_that_year && is_in_order
    }

    fn is_later_than(&self, other: &Self) -> bool {
        let own = &self.validity;
        let others = &other.validity;
        match (own.date.zip(others.date), self.recency().1.zip(other.recency().1)) {
            (Some((own, others)), _) if own.is_after(others) || others.is_after(own) => own.is_after(others),
            (_, Some((own, others))) => own > others,
            // The first version of a document seldom has a number.
            _ => {
                let is_revision =
                    self.is_revised || own.version.as_ref().is_some_and(VersionNumber::is_after_the_first);
                is_revision && !other.is_revised && others.version.is_none() && others.date.is_none()
            }
        }
    }
}

/// The name and date of the replaced document, from words such as "the Travel policy of 2024, which is withdrawn".
fn replaced_name(words: &str) -> Name {
    let name = words
        .split(' ')
        .take_while(|word| !ENDS.contains(word))
        .filter(|word| !FILLERS.contains(word))
        .join(" ");
    Name {
        date: Name::of_document(words).date,
        ..Name::of_document(&name)
    }
}

fn replacement_tag(subject: &BTreeSet<String>) -> String {
    tag("replaces", &subject.iter().join(" "))
}

/// Starts with `#`, which no word of a document or a question has, so a search for words never matches a tag.
fn tag(kind: &str, key: &str) -> String {
    ["#", kind, Fingerprint::of(key).as_str().split_at(20).0].concat()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::version::read_markers;

    fn profile(path: &str, opening: &str) -> Profile {
        let today = PartialDate {
            year: 2026,
            month: Some(6),
            day: Some(15),
        };
        Profile::new(
            "drive",
            path,
            split_path(path).1,
            &read_markers(crate::version::MarkerLines {
                opening: &opening.lines().collect_vec(),
                ..Default::default()
            }),
            today,
        )
    }

    #[test]
    fn a_status_comes_from_the_text_the_name_the_folder_or_the_dates() {
        for (path, opening, status) in [
            ("Travel.md", "Status: withdrawn", Status::Superseded),
            ("Travel DRAFT.md", "", Status::Draft),
            ("HR/Archive/Travel.md", "", Status::Superseded),
            ("Travel.md", "Valid until 31 December 2025", Status::Superseded),
            ("Travel.md", "Effective 1 July 2026", Status::NotYetInForce),
            ("Annual report 2019.md", "", Status::Current),
            ("RE Travel draft.eml", "", Status::Current),
        ] {
            assert_eq!(profile(path, opening).validity.status, status, "{path}: {opening}");
        }
    }

    #[test]
    fn a_later_version_follows_and_a_variant_or_a_later_report_does_not() {
        let follows = |later: (&str, &str), earlier: (&str, &str)| {
            profile(later.0, later.1).follows(&profile(earlier.0, earlier.1))
        };
        let new = "Effective 1 May 2026";
        let old = "Effective 1 May 2024";
        assert_eq!(
            follows(("Travel final.md", new), ("Policies/Travel.md", old)),
            Succession::Yes
        );
        assert_eq!(
            follows(("Travel v2.10.md", ""), ("Travel v2.9.md", "")),
            Succession::Yes
        );
        assert_eq!(
            follows(
                ("Trips.md", "This policy replaces the Travel policy."),
                ("Travel.md", "")
            ),
            Succession::Yes
        );
        assert_eq!(
            follows(("Travel 2026.md", ""), ("Travel 2024.md", "")),
            Succession::IfAlike([].into())
        );
        assert_eq!(
            follows(("Travel rev B.md", ""), ("Travel rev A.md", "")),
            Succession::Yes
        );
        assert_eq!(
            follows(("Travel final v2.md", ""), ("Travel final.md", "")),
            Succession::IfAlike([].into())
        );
        assert_eq!(
            follows(
                ("Poland/Time off.md", "It replaces the leave policy."),
                ("France/Leave.md", "")
            ),
            Succession::No
        );
        assert_eq!(follows(("Travel.md", old), ("Travel final.md", new)), Succession::No);
        assert_eq!(
            follows(("Poland/Leave.md", new), ("France/Leave.md", old)),
            Succession::No
        );
        assert_eq!(
            follows(
                ("Poland/Leave.md", "It replaces the leave policy."),
                ("France/Leave.md", "")
            ),
            Succession::No
        );
        assert_eq!(
            follows(("Annual report 2026.md", ""), ("Annual report 2024.md", "")),
            Succession::No
        );
    }
}
