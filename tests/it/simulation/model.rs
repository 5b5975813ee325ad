//! Who may read what, in set arithmetic. It knows nothing of how Citewell works.

use std::collections::BTreeSet;

use crate::sample::{ACCOUNTANT, CONTROLLER, ENGINEER, GUEST, Person};

pub type People = BTreeSet<Person>;
pub const PEOPLE: [Person; 4] = [ACCOUNTANT, CONTROLLER, ENGINEER, GUEST];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Readers {
    Members,
    Finance,
    Accountant,
    AccountantAndEngineer,
}

#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub enum Label {
    General,
    Confidential,
    Restricted,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Place {
    OpenFolder,
    FinanceFolder,
    Site,
    Pushed,
    Verified,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct File {
    pub place: Place,
    /// Its own, which a file in a folder doesn't have.
    pub readers: Readers,
    pub label: Label,
    /// Its secret. No other file ever has this one.
    pub word: usize,
    /// Counts the edits that leave the secret in.
    pub edition: usize,
    /// Counts its moves and new names.
    pub name: usize,
    pub is_deleted: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Settings {
    pub finance_readers: Readers,
    pub ceiling: Label,
    pub is_renamed: bool,
    pub is_finance_a_source: bool,
}

/// A message with a file's secret in it.
#[derive(Clone, Debug)]
pub struct Shown {
    pub file: usize,
    pub word: usize,
    pub label: Label,
    /// Absent for a private message.
    pub room: Option<usize>,
}

/// Every state that each thing has had since all was last quiet, the present one last. The bot may know any of them.
#[derive(Clone)]
pub struct Model {
    pub files: Vec<Vec<File>>,
    pub settings: Vec<Settings>,
    pub rooms: Vec<Vec<People>>,
    /// For each word, the readers that it had in the last period in which its file had it.
    last_readers: Vec<(usize, People)>,
}

impl Readers {
    pub fn people(self) -> People {
        match self {
            Self::Members => [ACCOUNTANT, CONTROLLER, ENGINEER].into(),
            Self::Finance => [ACCOUNTANT, CONTROLLER].into(),
            Self::Accountant => [ACCOUNTANT].into(),
            Self::AccountantAndEngineer => [ACCOUNTANT, ENGINEER].into(),
        }
    }
}

impl File {
    pub fn readers_under(&self, settings: &Settings) -> People {
        match self.place {
            _ if self.is_deleted => People::new(),
            Place::OpenFolder => Readers::Members.people(),
            Place::FinanceFolder => settings.finance_readers.people(),
            Place::Site | Place::Pushed | Place::Verified => self.readers.people(),
        }
    }
}

pub fn now<T>(states: &[T]) -> &T {
    states.last().unwrap()
}

impl Model {
    pub fn new(files: Vec<File>, settings: Settings, rooms: Vec<People>) -> Self {
        Self {
            files: files.into_iter().map(|file| vec![file]).collect(),
            settings: vec![settings],
            rooms: rooms.into_iter().map(|room| vec![room]).collect(),
            last_readers: vec![],
        }
    }

    fn possible(&self, file: usize) -> impl Iterator<Item = (&File, &Settings)> {
        itertools::iproduct!(&self.files[file], &self.settings)
    }

    /// The readers that a word has had since all was quiet, or else when it was last in its file.
    fn readers_of_word(&self, shown: &Shown) -> Vec<People> {
        let with_word = self.possible(shown.file).filter(|(file, _)| file.word == shown.word);
        let earlier = self.last_readers.iter().filter(|(word, _)| *word == shown.word);
        let lately = with_word.map(|(file, settings)| file.readers_under(settings));
        lately.chain(earlier.map(|(_, readers)| readers.clone())).collect()
    }

    /// Whether it could rightly be sent, to these people, at some moment since all was quiet.
    pub fn may_send(&self, shown: &Shown, viewers: &People) -> bool {
        self.possible(shown.file).any(|(file, settings)| {
            file.word == shown.word
                && viewers.is_subset(&file.readers_under(settings))
                && file.label <= shown.label
                && (shown.room.is_none() || shown.label <= settings.ceiling)
        })
    }

    /// Whether it may still be in its room once all is quiet.
    pub fn may_stand(&self, shown: &Shown, room: usize) -> bool {
        let (file, settings, members) = (
            now(&self.files[shown.file]),
            now(&self.settings),
            now(&self.rooms[room]),
        );
        members.is_subset(&file.readers_under(settings))
            && self
                .readers_of_word(shown)
                .iter()
                .any(|readers| members.is_subset(readers))
            && file.label <= shown.label
            && shown.label <= settings.ceiling
    }

    /// Whether there has been a reason to take it back for good.
    pub fn may_withdraw(&self, shown: &Shown, room: usize) -> bool {
        let states = &self.files[shown.file];
        let is_cut = now(states).word != shown.word;
        let members: People = self.rooms[room].iter().flatten().copied().collect();
        // A file with a new name and new words is another file.
        let is_another_file = is_cut && states.iter().any(|state| state.name != states[0].name);
        is_another_file
            || self
                .readers_of_word(shown)
                .iter()
                .any(|readers| !members.is_subset(readers))
            || self.possible(shown.file).any(|(file, settings)| {
                !members.is_subset(&file.readers_under(settings))
                    || file.label > settings.ceiling
                    || shown.label > settings.ceiling
                    || (is_cut && file.label > shown.label)
            })
    }

    /// Whether there has been a reason to post it again under a higher label.
    pub fn may_relabel(&self, shown: &Shown) -> bool {
        self.files[shown.file].iter().any(|file| file.label > shown.label)
    }

    /// The bot has caught up, so only the present counts from here on.
    pub fn quiet(&mut self) {
        for index in 0..self.files.len() {
            let word = now(&self.files[index]).word;
            let cut = self.possible(index).filter(|(file, _)| file.word != word);
            let cut: Vec<_> = cut
                .map(|(file, settings)| (file.word, file.readers_under(settings)))
                .collect();
            self.last_readers.extend(cut);
        }
        self.files.iter_mut().for_each(keep_last);
        self.rooms.iter_mut().for_each(keep_last);
        keep_last(&mut self.settings);
    }
}

fn keep_last<T>(states: &mut Vec<T>) {
    states.drain(..states.len() - 1);
}
