/**
 * The shapes of the demo's API, for the type checker. The browser never loads this file.
 *
 * @typedef {{ id: string, name: string, role: string, guest: boolean }} Person
 * @typedef {{ id: string, name: string, kind: "groupChat" | "channel", members: string[] }} Room
 * @typedef {{ id: string, name: string, rank: number }} Label
 * @typedef {{ id: string, title: string, path: string, label: string | null, labels: string[], messages: string[] }} SourceDocument
 * @typedef {{ case: string, question: string, person: string, room: string, after?: string }} Suggestion
 * @typedef {"like" | "dislike"} Reaction
 */

/**
 * @typedef {object} State
 * @property {string} company
 * @property {"llm" | "local" | "keyword"} engine
 * @property {string[]} notices
 * @property {string | null} progress
 * @property {Person[]} people
 * @property {Room[]} rooms
 * @property {Label[]} labels
 * @property {SourceDocument[]} documents Those that were cited, with the labels that each can be given.
 * @property {Suggestion[]} suggestions
 * @property {Turn[]} turns Oldest first.
 */

/**
 * @typedef {object} Turn A question, and all that Citewell sent because of it.
 * @property {string} id
 * @property {string} person
 * @property {string} room A room's id, or "personal".
 * @property {string} text Empty where Citewell wrote unasked.
 * @property {boolean} done
 * @property {string | null} why
 * @property {Message[]} messages
 */

/**
 * @typedef {object} Message
 * @property {string} id
 * @property {"room" | "private" | "targeted"} route
 * @property {boolean} edited
 * @property {Activity} activity
 * @property {Record<string, { reaction: Reaction, comment: string }>} votes By person.
 */

/**
 * @typedef {object} Activity The parts of a Bot Framework activity that the page draws.
 * @property {string} type
 * @property {string} [text]
 * @property {Entity[]} [entities]
 * @property {{ content: Card }[]} [attachments]
 * @property {{ feedbackLoop?: object }} [channelData]
 * @property {{ actions: { type: string, title: string, value: unknown }[] }} [suggestedActions]
 */

/**
 * @typedef {{ "@id"?: string, name: string, description?: string }} UsageInfo
 * @typedef {{ position: number, appearance: Appearance }} Citation
 * @typedef {{ type: string, streamType?: string, additionalType?: string[], usageInfo?: UsageInfo,
 *   citation?: Citation[] }} Entity
 * @typedef {{ name: string, abstract?: string, url?: string, keywords?: string[], image?: { name: string },
 *   usageInfo?: UsageInfo }} Appearance
 */

/**
 * @typedef {{ type: string, title: string, data?: { msteams?: object } }} CardAction
 * @typedef {{ text: string, weight?: string, isSubtle?: boolean, color?: string }} TextRun
 * @typedef {{ type: string, id?: string, text?: string, label?: string, placeholder?: string, title?: string,
 *   value?: string, maxLength?: number, choices?: { title: string, value: string }[], inlines?: TextRun[],
 *   actions?: CardAction[] }} CardElement
 * @typedef {{ body: CardElement[], actions?: CardAction[] }} Card
 * @typedef {{ title: string, card: { content: Card } }} Task
 */

/**
 * @typedef {object} View The state, seen from where the visitor stands.
 * @property {State} state
 * @property {Person} person
 * @property {Room | undefined} room Absent in the personal chat.
 */

/**
 * @typedef {object} Manner How a message is sent.
 * @property {boolean} [post] In a channel, with no mention.
 * @property {File | undefined} [file] In a personal chat.
 */

/**
 * @typedef {object} Actions What a part of the page may ask of the whole.
 * @property {(person: string, room: string) => void} go
 * @property {(text: string, manner?: Manner) => Promise<boolean>} ask Resolves to whether it was accepted.
 * @property {() => void} refresh
 * @property {(error: unknown) => void} report
 */

export {};
