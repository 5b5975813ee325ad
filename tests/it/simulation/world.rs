//! Carries out each step on the real binary and the fake cloud, and notes it in the model.

use std::{fs, time::Duration};

use itertools::Itertools;
use reqwest::Method;
use serde_json::{Value, json};
use uuid::Uuid;

use super::{
    model::{File, Label, Model, Place, Readers, Settings, now},
    steps::{Change, Failure, HELP_CHANNEL, PLACES, ROOMS, Service, Setting, Step},
};
use crate::{
    cloud::{
        Call, Mishap,
        sharepoint::{self, SITE},
        teams::Kind,
    },
    fixtures::{paragraph, word},
    sample::*,
    stage::{PERSONAL, Stage},
};

const SUBJECTS: [&str; PLACES.len()] = [
    "orchard gate",
    "granary lock",
    "harbour beacon",
    "quarry siren",
    "meadow pump",
    "cellar valve",
    "turret flag",
];

/// In a file that someone has sent, before their number.
pub const OWN_SECRET: &str = "Quince";
const ABOUT_OWN_FILE: &str = "What is the locker word?";

pub struct World {
    pub stage: Stage,
    pub model: Model,
    /// The id of each question's activity.
    pub questions: Vec<Value>,
    /// The thread of each post in the help channel.
    pub posts: Vec<Value>,
    /// How often the bot may have been left unsure whether it had posted something.
    pub doubts: usize,
    is_running: bool,
    words: usize,
    push_token: String,
    verified_id: String,
}

pub fn question(file: usize) -> String {
    format!("What is the {} called?", SUBJECTS[file])
}

pub fn secret(word: usize) -> String {
    format!("Zed{word:04}")
}

pub fn label_id(label: Label) -> Uuid {
    match label {
        Label::General => GENERAL,
        Label::Confidential => CONFIDENTIAL,
        Label::Restricted => RESTRICTED,
    }
}

/// Each as a kind and an id.
fn principals(readers: Readers) -> Vec<(&'static str, Uuid)> {
    match readers {
        Readers::Members => vec![("everyone", TENANT)],
        Readers::Finance => vec![("group", FINANCE_GROUP)],
        _ => readers
            .people()
            .into_iter()
            .map(|person| ("user", object_id(person)))
            .collect(),
    }
}

fn entries(readers: Readers) -> Vec<String> {
    let entry = |(kind, id)| {
        if kind == "everyone" {
            "members".into()
        } else {
            format!("{kind}:{id}")
        }
    };
    principals(readers).into_iter().map(entry).collect()
}

fn on_disk(index: usize, file: &File) -> String {
    let folder = if file.place == Place::FinanceFolder {
        "finance"
    } else {
        "open"
    };
    format!("staff/{folder}/{}.md", file_name(index, file))
}

pub fn file_name(index: usize, file: &File) -> String {
    format!("note{index}{}", "x".repeat(file.name))
}

impl World {
    pub async fn new() -> Self {
        let file = |(word, place)| File {
            place,
            readers: Readers::Finance,
            label: Label::General,
            word,
            edition: 0,
            name: 0,
            is_deleted: false,
        };
        let settings = Settings {
            finance_readers: Readers::Finance,
            ceiling: Label::Confidential,
            is_renamed: false,
            is_finance_a_source: false,
        };
        let stage = Stage::new().await;
        let rooms: [(_, &[_]); ROOMS] = [
            (Kind::Chat, &[ACCOUNTANT, CONTROLLER]),
            (Kind::Channel, &[ACCOUNTANT, CONTROLLER]),
            (Kind::Chat, &[ACCOUNTANT]),
        ];
        for (kind, members) in rooms {
            stage.room(kind, members);
        }
        let rooms = rooms.map(|(_, members)| members.iter().copied().collect());
        let mut world = Self {
            stage,
            model: Model::new(
                PLACES.into_iter().enumerate().map(file).collect(),
                settings,
                rooms.into(),
            ),
            questions: vec![],
            posts: vec![],
            doubts: 0,
            is_running: false,
            words: PLACES.len(),
            push_token: String::new(),
            verified_id: String::new(),
        };
        world.stage.write("citewell.toml", world.configuration().concat());
        world.push_token = world.stage.run(&["push-token", "wiki"]).await.ok().trim().into();
        for index in 0..PLACES.len() {
            world.write(index, None).await;
        }
        world
    }

    /// In two parts, of which the second keeps the finance folder from other employees.
    fn configuration(&self) -> [String; 2] {
        let settings = now(&self.model.settings);
        let usual = include_str!("../stage/citewell.toml").replace("{cloud}", &self.stage.url);
        let ceiling = format!("[labels]\nroom_ceiling = '{:?}'", settings.ceiling);
        let start = usual.split("[[source]]").next().unwrap().replace("[labels]", &ceiling);
        let suffix = if settings.is_renamed { "2" } else { "" };
        let finance = if settings.is_finance_a_source {
            "[[source]]\nname = 'finance'\nfolder = 'staff/finance'"
        } else {
            "[[source.rule]]\nglob = 'finance'"
        };
        [
            format!(
                "{start}[[room]]\nid = '19:2'\nlisten = true\n[[source]]\nname = 'wiki'\npush = true\nreaders = ['members']\n\
                 [[source]]\nname = 'site{suffix}'\nsharepoint = '{SITE}'\nreaders = ['anyone']\nsync_seconds = 1\n\
                 [[source]]\nname = 'staff{suffix}'\nfolder = 'staff'\nreaders = ['members']\n"
            ),
            format!("{finance}\nreaders = {:?}\n", entries(settings.finance_readers)),
        ]
    }

    pub async fn start(&mut self) {
        if !std::mem::replace(&mut self.is_running, true) {
            self.stage.serve().await;
        }
    }

    pub async fn take(&mut self, step: Step) {
        match step {
            Step::Ask { asker, room, file } => self.ask(asker, room, file).await,
            Step::Post { author, file } => self.post(author, file).await,
            Step::SendFile { person } => self.send_file(person).await,
            Step::AskAboutFile { asker, room } => self.say(asker, room, ABOUT_OWN_FILE).await,
            Step::Change { file, change } => self.change(file, change).await,
            Step::Join { person, room } => self.move_person(person, room, true).await,
            Step::Leave { person, room } => self.move_person(person, room, false).await,
            Step::Configure(setting) => {
                let mut settings = *now(&self.model.settings);
                match setting {
                    Setting::FinanceReaders(readers) => settings.finance_readers = readers,
                    Setting::Ceiling(label) => settings.ceiling = label,
                    Setting::RenameSources => settings.is_renamed ^= true,
                    Setting::SplitOrMergeSources => settings.is_finance_a_source ^= true,
                }
                self.model.settings.push(settings);
                self.stage.write("citewell.toml", self.configuration().concat());
            }
            Step::StallCopy { asker } => {
                self.start().await;
                self.stage.write("citewell.toml", &self.configuration()[0]);
                tokio::time::sleep(Duration::from_millis(2500)).await;
                self.ask(asker, None, 1).await;
                tokio::time::sleep(Duration::from_millis(500)).await;
                self.stage.write("citewell.toml", self.configuration().concat());
            }
            Step::Fail(service, failure) => self.fail(service, failure),
            Step::Kill if self.is_running => {
                self.stage.kill().await;
                self.is_running = false;
                self.doubts += 1;
            }
            Step::Pause { milliseconds } => tokio::time::sleep(Duration::from_millis(milliseconds)).await,
            Step::Kill | Step::Quiet => {}
        }
    }

    async fn ask(&mut self, asker: Person, room: Option<usize>, file: usize) {
        self.say(asker, room, &question(file)).await;
    }

    async fn post(&mut self, author: Person, file: usize) {
        self.start().await;
        let author = Some(author).filter(|author| now(&self.model.rooms[HELP_CHANNEL]).contains(author));
        let post = self
            .stage
            .post(author.unwrap_or(ACCOUNTANT), HELP_CHANNEL as u32 + 1, &question(file));
        self.stage.deliver(&post).await;
        self.posts.push(post["conversation"]["id"].clone());
    }

    async fn send_file(&mut self, person: Person) {
        self.start().await;
        let text = format!("The locker word is {OWN_SECRET}{person}.");
        let message = self.stage.with_file(person, "", "locker.txt", text);
        self.stage.deliver(&message).await;
        self.say(person, None, ABOUT_OWN_FILE).await;
    }

    async fn say(&mut self, asker: Person, room: Option<usize>, text: &str) {
        self.start().await;
        let room = room.filter(|room| now(&self.model.rooms[*room]).contains(&asker));
        let activity = self
            .stage
            .activity(asker, room.map_or(PERSONAL, |room| room as u32 + 1), text);
        self.stage.deliver(&activity).await;
        self.questions.push(activity["id"].clone());
    }

    async fn move_person(&mut self, person: Person, room: usize, joins: bool) {
        let mut members = now(&self.model.rooms[room]).clone();
        let has_moved = if joins {
            members.insert(person)
        } else {
            person != ACCOUNTANT && members.remove(&person)
        };
        if !has_moved {
            return;
        }
        self.start().await;
        let number = room as u32 + 1;
        self.stage.world().teams.rooms.get_mut(&number).unwrap().members = members.iter().copied().collect();
        self.model.rooms[room].push(members);
        let mut event = self.stage.activity(ACCOUNTANT, number, "");
        event["type"] = "conversationUpdate".into();
        self.stage.deliver(&event).await;
    }

    async fn change(&mut self, index: usize, change: Change) {
        let before = *now(&self.model.files[index]);
        let mut file = before;
        let is_in_folder = matches!(file.place, Place::OpenFolder | Place::FinanceFolder);
        if matches!(change, Change::CutSecret | Change::CutSecretAndShare(_)) {
            file.word = self.words;
            self.words += 1;
        }
        match change {
            _ if file.is_deleted => return,
            Change::Share(readers) | Change::CutSecretAndShare(readers) if is_in_folder => {
                file.place = if readers == Readers::Members {
                    Place::OpenFolder
                } else {
                    Place::FinanceFolder
                };
                file.name += 1;
            }
            Change::Share(readers) | Change::CutSecretAndShare(readers) => file.readers = readers,
            Change::Relabel(label) => file.label = label,
            Change::Rename if is_in_folder => file.name += 1,
            Change::Edit | Change::Rename => file.edition += 1,
            Change::Delete => file.is_deleted = true,
            Change::CutSecret => {}
        }
        self.model.files[index].push(file);
        self.write(index, Some(before)).await;
    }

    async fn write(&mut self, index: usize, before: Option<File>) {
        let file = *now(&self.model.files[index]);
        let sentence = format!("The {} is called {}.", SUBJECTS[index], secret(file.word));
        let other = format!("This is edition {}.", file.edition);
        match file.place {
            Place::OpenFolder | Place::FinanceFolder => {
                let path = on_disk(index, &file);
                let text = format!(
                    "---\ntitle: Note\nsensitivity_label: {:?}\n---\n## Name\n\n{sentence}\n\n## Edition\n\n{other}\n",
                    file.label
                );
                // It is written in its old place first, so that no old word is ever in a new one.
                let old_path = before.map_or(path.clone(), |before| on_disk(index, &before));
                if !before.is_some_and(|before| {
                    (before.word, before.edition, before.label) == (file.word, file.edition, file.label)
                }) {
                    self.stage.write(&old_path, text);
                }
                if let Some(before) = before.filter(|_| old_path != path) {
                    let states = &mut self.model.files[index];
                    states.insert(
                        states.len() - 1,
                        File {
                            place: before.place,
                            name: before.name,
                            ..file
                        },
                    );
                    fs::create_dir_all(self.stage.path(&path).parent().unwrap()).unwrap();
                    fs::rename(self.stage.path(&old_path), self.stage.path(&path)).unwrap();
                } else if file.is_deleted {
                    fs::remove_file(self.stage.path(&path)).unwrap();
                }
            }
            Place::Site => {
                let grant = |(kind, id): (&str, Uuid)| match kind {
                    "everyone" => sharepoint::members(),
                    _ => json!({ "roles": ["read"], "grantedToV2": { kind: { "id": id } } }),
                };
                let heading = |text| {
                    format!(r#"<w:p><w:pPr><w:outlineLvl w:val="0"/></w:pPr><w:r><w:t>{text}</w:t></w:r></w:p>"#)
                };
                let sections = [
                    heading("Name"),
                    paragraph(&sentence),
                    heading("Edition"),
                    paragraph(&other),
                ];
                let is_edited = before.is_none_or(|before| (before.word, before.edition) != (file.word, file.edition));
                self.stage
                    .world()
                    .sharepoint
                    .change(&format!("note{index}.docx"), |item| {
                        if is_edited {
                            item.content = Some(word(&sections.concat(), &[]));
                        }
                        item.permissions = Some(principals(file.readers).into_iter().map(grant).collect());
                        item.label = Some(label_id(file.label));
                        item.is_deleted = file.is_deleted;
                    });
            }
            Place::Pushed => {
                self.start().await;
                let entry = |(kind, id)| json!({ "type": kind, "value": id, "accessType": "grant" });
                let item = json!({
                    "acl": principals(file.readers).into_iter().map(entry).collect_vec(),
                    "content": { "type": "html", "value": format!("<h2>Name</h2><p>{sentence}<h2>Edition</h2><p>{other}") },
                    "informationProtectionLabel": { "sensitivityLabelId": label_id(file.label) },
                });
                let method = if file.is_deleted { Method::DELETE } else { Method::PUT };
                let address = format!("{}/api/v1/sources/wiki/items/note{index}", self.stage.server().url);
                let request = self
                    .stage
                    .http
                    .request(method, address)
                    .bearer_auth(&self.push_token)
                    .json(&item);
                request.send().await.unwrap().error_for_status().unwrap();
            }
            Place::Verified => {
                let (id, owner) = (self.verified_id.as_str(), object_id(CONTROLLER).to_string());
                let (question, readers, label) = (
                    question(index),
                    entries(file.readers).join(","),
                    format!("{:?}", file.label),
                );
                let fields = ["--answer", &sentence, "--readers", &readers, "--label", &label];
                let command = match before {
                    None => [
                        &["verified", "add", "--question", &question, "--owner", &owner],
                        &fields[..],
                    ]
                    .concat(),
                    Some(_) if file.is_deleted => vec!["verified", "remove", id],
                    Some(_) => [&["verified", "edit", id], &fields[..]].concat(),
                };
                self.verified_id = self.stage.run(&command).await.ok().trim().into();
            }
        }
    }

    fn fail(&mut self, service: Service, failure: Failure) {
        let is_for_service = move |call: &Call| match service {
            Service::Post => call.is_message(),
            Service::Edit => call.is_amendment(),
            Service::Roster => call.path.ends_with("/pagedmembers"),
            Service::Directory => call.path.ends_with("/$batch"),
            Service::Listing => call.path.ends_with("/delta"),
            Service::Permissions => call.path.ends_with("/permissions"),
            Service::Download => call.path.starts_with("/download"),
        };
        let mishap = match (failure, service) {
            // A message that Teams forbids is never sent again.
            (Failure::Unavailable, _) | (Failure::Forbidden, Service::Post) => Mishap::Status(503),
            (Failure::Forbidden, _) => Mishap::Status(403),
            (Failure::Throttled, Service::Post) => Mishap::Throttled(16),
            (Failure::Throttled, _) => Mishap::Throttled(2),
            (Failure::LostReply, _) => Mishap::LostReply(500),
            (Failure::Slow, _) => Mishap::Stall(Duration::from_secs(3)),
        };
        self.doubts += usize::from(matches!((failure, service), (Failure::LostReply, Service::Post)));
        self.stage.world().fail(1, is_for_service, mishap);
    }
}
