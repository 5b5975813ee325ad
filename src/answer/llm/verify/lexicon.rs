//! The words that play a part of their own in a claim.

#[rustfmt::skip]
pub const NEGATIONS: &[&str] = &[
    "no", "not", "never", "none", "nobody", "nothing", "neither", "nor", "cannot", "unable", "without", "nunca", "ni", "sin",
    "ningun", "ninguna", "nadie", "pas", "jamais", "aucun", "aucune", "sans", "nicht", "nie", "kein", "keine", "keinen",
    "ohne",
];
/// Words that say no by themselves, so that a faithful sentence may have a negation where its source has one of these.
#[rustfmt::skip]
pub const IMPLICIT_NEGATIONS: &[&str] = &[
    "free", "only", "unless", "except", "forbidden", "prohibited", "banned", "excluded", "excludes", "excluding",
    "owes", "outstanding", "refused", "refuse", "refuses", "closed", "rather", "instead", "unspent", "unused", "unpaid",
    "fails", "optional", "avoid", "lost", "lose",
];
#[rustfmt::skip]
pub const CLAUSE_OPENERS: &[&str] =
    &[
    "but", "although", "while", "whereas", "because", "unless", "if", "when", "so", "and", "or",
];
#[rustfmt::skip]
pub const SMALL_NUMBERS: [&str; 20] = [
    "zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve",
    "thirteen", "fourteen", "fifteen", "sixteen", "seventeen", "eighteen", "nineteen",
];
#[rustfmt::skip]
pub const TENS: [&str; 8] = [
    "twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety",
];
#[rustfmt::skip]
pub const ORDINALS: [&str; 10] =
    [
    "first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth", "tenth",
];
/// Words that are part of a figure or a date, so that changing the word changes the figure or the date.
#[rustfmt::skip]
pub const MEASURES: &[&str] = &[
    "million", "billion", "half", "minute", "hour", "day", "week", "month", "year", "monday", "tuesday", "wednesday",
    "thursday", "friday", "saturday", "sunday", "january", "february", "march", "april", "june", "july", "august",
    "september", "october", "november", "december", "dollar", "euro", "pound", "percent",
];
/// Words for who acts. Naming the wrong actor is as bad as giving the wrong name.
#[rustfmt::skip]
pub const ACTORS: &[&str] = &[
    "accountant", "administrator", "adviser", "assistant", "auditor", "board", "author", "chair", "chief", "commander",
    "committee", "controller", "coordinator", "council", "customer", "department", "desk", "director", "doctor",
    "employer", "engineer", "executive", "head", "host", "investigator", "lawyer", "manager", "nurse", "officer",
    "owner", "payroll", "president", "reception", "representative", "secretary", "supervisor", "supplier", "team",
    "technician", "treasurer",
];
/// Forms that the stemmer misses, and the commonest synonyms in rules.
#[rustfmt::skip]
pub const SAME: &[&[&str]] = &[
    &["pay", "paid", "payment"], &["keep", "kept", "hold", "holds", "held", "retained"], &["lose", "lost"], &["lead", "led"],
    &["choose", "chosen"], &["sell", "sold", "sale", "sales"], &["buy", "bought", "purchase"], &["send", "sent"], &["write", "written"],
    &["spend", "spent"], &["lend", "lends", "lent", "borrow"], &["tell", "told", "notify", "inform"], &["ask", "asked", "request", "wanted"],
    &["start", "starts", "begin", "begins"], &["last", "lasts", "runs", "valid"], &["limit", "limited", "capped", "maximum"],
    &["succeed", "succeeds", "success"], &["raise", "increase", "rise"], &["cost", "costs", "price", "fee"],
];
/// Titles that make the word before them part of a name, as in "finance director".
#[rustfmt::skip]
pub const TITLES: [&str; 6] = [
    "director", "manager", "officer", "team", "department", "desk",
];
/// Words of an answer's own voice, which claim nothing.
#[rustfmt::skip]
pub const FILLERS: &[&str] = &[
    "must", "may", "need", "needs", "get", "gets", "got", "according", "document", "passage", "yes", "per", "every",
    "within", "take", "takes", "make", "give", "given", "use", "able", "allowed", "permitted", "counts", "involves",
    "required", "including", "include", "includes", "come", "comes", "go", "goes", "back", "put", "time", "least",
    "expect", "expected",
];

#[derive(Clone, Copy, PartialEq)]
pub enum Qualifier {
    Must,
    Should,
    May,
    Before,
    After,
    Over,
    Under,
}

impl Qualifier {
    /// `previous` is the word before it.
    pub fn of(word: &str, previous: &str) -> Option<Self> {
        Some(match (previous, word) {
            (_, "must" | "shall" | "required" | "mandatory" | "compulsory" | "obliged")
            | ("have" | "has" | "need" | "needs", "to") => Self::Must,
            (_, "should" | "recommended" | "encouraged") => Self::Should,
            (_, "may" | "can" | "might" | "could" | "allowed" | "permitted" | "optional") => Self::May,
            (_, "before" | "earlier" | "until" | "prior") => Self::Before,
            (_, "after" | "later") => Self::After,
            (_, "over" | "above" | "more" | "exceed" | "exceeds" | "exceeding" | "least" | "minimum") => Self::Over,
            (_, "under" | "below" | "less" | "fewer" | "maximum" | "within") | ("at", "most") | ("up", "to") => {
                Self::Under
            }
            _ => return None,
        })
    }
}
