//! What can happen, and random sequences of it. Any part of a sequence can be run by itself.

use fastrand::Rng;

use super::model::{Label, PEOPLE, Place, Readers};
use crate::sample::{ACCOUNTANT, Person};

/// Where each file starts.
pub const PLACES: [Place; 7] = [
    Place::OpenFolder,
    Place::FinanceFolder,
    Place::Site,
    Place::Site,
    Place::Pushed,
    Place::Pushed,
    Place::Verified,
];
pub const ROOMS: usize = 3;
pub const HELP_CHANNEL: usize = 1;

#[derive(Clone, Copy, Debug)]
pub enum Step {
    /// With no room, in a personal chat.
    Ask {
        asker: Person,
        room: Option<usize>,
        file: usize,
    },
    /// In the help channel, with no mention.
    Post {
        author: Person,
        file: usize,
    },
    /// In the person's own chat, with a question that it answers.
    SendFile {
        person: Person,
    },
    /// About the files that people have sent.
    AskAboutFile {
        asker: Person,
        room: Option<usize>,
    },
    Change {
        file: usize,
        change: Change,
    },
    Join {
        person: Person,
        room: usize,
    },
    Leave {
        person: Person,
        room: usize,
    },
    Configure(Setting),
    /// A copy of the configuration stalls before the finance folder's readers, while someone asks about that folder.
    StallCopy {
        asker: Person,
    },
    Fail(Service, Failure),
    /// The bot starts again when a step needs it.
    Kill,
    Pause {
        milliseconds: u64,
    },
    /// Waits for the bot to catch up, and checks all that stands.
    Quiet,
}

#[derive(Clone, Copy, Debug)]
pub enum Change {
    Edit,
    CutSecret,
    Share(Readers),
    /// Both in one write. For a file in a folder, sharing is a move.
    CutSecretAndShare(Readers),
    Relabel(Label),
    Rename,
    Delete,
}

#[derive(Clone, Copy, Debug)]
pub enum Setting {
    FinanceReaders(Readers),
    Ceiling(Label),
    RenameSources,
    SplitOrMergeSources,
}

#[derive(Clone, Copy, Debug)]
pub enum Service {
    Post,
    Edit,
    Roster,
    Directory,
    Listing,
    Permissions,
    Download,
}

#[derive(Clone, Copy, Debug)]
pub enum Failure {
    Unavailable,
    Throttled,
    Forbidden,
    LostReply,
    Slow,
}

const PERIODS: usize = 3;

pub fn sequence(seed: u64) -> Vec<Step> {
    let random = &mut Rng::with_seed(seed);
    let mut steps = Vec::new();
    for _ in 0..PERIODS {
        // Faults lie where changes to one thing cross, so each period keeps to two files.
        let files = [(); 2].map(|()| random.usize(..PLACES.len()));
        for file in files {
            let room = Some(random.usize(..ROOMS));
            steps.push(Step::Ask {
                asker: ACCOUNTANT,
                room,
                file,
            });
        }
        if random.bool() {
            steps.push(Step::Quiet);
        }
        steps.extend((0..random.usize(4..12)).map(|_| step(random, files)));
        steps.push(Step::Quiet);
    }
    steps
}

fn step(random: &mut Rng, files: [usize; 2]) -> Step {
    let file = one_of(random, files);
    let person = one_of(random, PEOPLE);
    let room = random.usize(..ROOMS);
    let readers = one_of(
        random,
        [
            Readers::Members,
            Readers::Members,
            Readers::Finance,
            Readers::Accountant,
            Readers::AccountantAndEngineer,
        ],
    );
    let label = one_of(
        random,
        [
            Label::General,
            Label::Confidential,
            Label::Confidential,
            Label::Restricted,
        ],
    );
    let change = |change| Step::Change { file, change };
    match random.u8(..100) {
        ..4 => Step::Post { author: person, file },
        4..7 => Step::SendFile { person },
        7..10 => Step::AskAboutFile {
            asker: person,
            room: random.bool().then_some(room),
        },
        10..20 => Step::Ask {
            asker: person,
            room: random.bool().then_some(room),
            file,
        },
        20..25 => change(Change::Edit),
        25..29 => change(Change::CutSecret),
        29..39 => change(Change::Share(readers)),
        39..46 => change(Change::CutSecretAndShare(readers)),
        46..53 => change(Change::Relabel(label)),
        53..57 => change(Change::Rename),
        57..59 => change(Change::Delete),
        59..68 => Step::Join { person, room },
        68..71 => Step::Leave { person, room },
        71..74 => Step::Configure(Setting::FinanceReaders(readers)),
        74..76 => Step::Configure(Setting::Ceiling(one_of(random, [Label::General, Label::Confidential]))),
        76..79 => Step::Configure(Setting::RenameSources),
        79..82 => Step::Configure(Setting::SplitOrMergeSources),
        82..84 => Step::StallCopy { asker: person },
        84..91 => {
            use Failure::*;
            use Service::*;
            let service = one_of(random, [Post, Edit, Roster, Directory, Listing, Permissions, Download]);
            Step::Fail(
                service,
                one_of(random, [Unavailable, Throttled, Forbidden, LostReply, Slow]),
            )
        }
        91..96 => Step::Kill,
        _ => Step::Pause {
            milliseconds: random.u64(..1500),
        },
    }
}

fn one_of<T, const N: usize>(random: &mut Rng, choices: [T; N]) -> T {
    random.choice(choices).unwrap()
}
