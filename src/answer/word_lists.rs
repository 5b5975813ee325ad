//! Every list of words that the rules of answering look for. The words are folded.

/// Words with spaces between them.
#[derive(Clone, Copy)]
pub struct Words(&'static str);

impl Words {
    pub fn iter(self) -> impl Iterator<Item = &'static str> {
        self.0.split(' ')
    }

    pub fn has(self, word: &str) -> bool {
        self.iter().any(|listed| listed == word)
    }

    pub fn has_any(self, words: &[impl AsRef<str>]) -> bool {
        words.iter().any(|word| self.has(word.as_ref()))
    }
}

/// Phrases with commas between them.
#[derive(Clone, Copy)]
pub struct Phrases(&'static str);

impl Phrases {
    pub fn iter(self) -> impl Iterator<Item = &'static str> {
        self.0.split(',')
    }

    pub fn has(self, phrase: &str) -> bool {
        self.iter().any(|listed| listed == phrase)
    }

    /// The one that `text` ends with.
    pub fn ending(self, text: &str) -> Option<&'static str> {
        self.iter()
            .find(|phrase| format!(" {text}").ends_with(&format!(" {phrase}")))
    }

    /// Whether one of them stands in `text`, which is words with spaces between them.
    pub fn occurs_in(self, text: &str) -> bool {
        let text = format!(" {text} ");
        self.iter().any(|phrase| text.contains(&format!(" {phrase} ")))
    }
}

// Figures, and a table's row for a figure or a date.

pub const CURRENCIES: Words = Words("$ € £ euro euros eur dollar dollars usd pound pounds gbp chf");
pub const ORDINAL_ENDINGS: Words = Words("st nd rd th");
/// Each with its length in days.
pub const TIME_UNITS: [(Words, f64); 6] = [
    (Words("minute minutes mins minuten minutos"), 1.0 / 1440.0),
    (
        Words("hour hours hrs stunde stunden hora horas heure heures"),
        1.0 / 24.0,
    ),
    (Words("day days tag tage tagen dia dias jour jours"), 1.0),
    (Words("week weeks woche wochen semana semanas semaine semaines"), 7.0),
    (Words("month months monat monate monaten mes meses mois"), 30.0),
    (Words("year years yrs jahr jahre jahren ano anos ans"), 360.0),
];
pub const ASKS_FOR_A_FIGURE: Words = Words("cuando cuanto cuantos cuantas quand combien wann");
pub const FREQUENCIES: Words = Words("once twice every each daily weekly monthly quarterly annually yearly");
/// Between the two ends of a band.
pub const THROUGH: Words = Words("- – to through and bis a");
/// These four come before a figure, or in its column's header.
pub const AT_MOST: Phrases =
    Phrases("up to,including,at most,not more than,no more than,not exceeding,max,maximum,≤,bis,bis zu,hasta,jusqu a");
pub const BELOW: Phrases = Phrases("under,below,less than,fewer than,<,unter,menos de,moins de");
pub const AT_LEAST: Phrases = Phrases("from,at least,after,min,minimum,≥,ab,desde,a partir de");
pub const ABOVE: Phrases = Phrases("over,above,more than,greater than,exceeding,>,uber,mehr als,mas de,plus de");
/// These two come after a figure.
pub const OR_MORE: Phrases = Phrases("+,or more,or above,or over,and above,and over,and up");
pub const OR_LESS: Phrases = Phrases("or less,or fewer,or under,and under,and below");
/// The header of a column of days from which each row holds.
pub const STARTS: Words = Words("from effective commencing beginning starting ab desde");
pub const NEXT: Words = Words("next upcoming nachste nachsten proximo proxima prochain prochaine");
pub const LATEST: Words = Words("last latest recent previous letzte ultimo ultima dernier derniere");
pub const PRESENT: Phrases = Phrases("what is,what s,how much is,who is,who s");
pub const TODAY: Words = Words("today now current currently heute hoy");
/// The header of a cell that is kept when a wide row is cut, since it may qualify the others.
pub const REMARKS: Words =
    Words("note notes comment comments remark remarks condition conditions exception exceptions unit units currency");

// What no quotation answers.

pub const AGGREGATES: Words = Words(
    "highest lowest largest smallest biggest cheapest oldest newest longest shortest most least fewest best worst top total sum average",
);
pub const LISTING: Words = Words("any which what list all new latest");

// Follow-ups.

pub const ARTICLES: Words = Words("a an the my our el la los las un una le les une der die das ein eine");
/// Words that refer to something said before, in the four languages that Citewell speaks.
pub const PRONOUNS: Words = Words(
    "it its they them their this that these those he she him his her eso esto ello lo cela ca elle dafur davon damit dazu ihn dies diese",
);
pub const CONJUNCTIONS: Words = Words("and y et und");
pub const QUESTION_WORDS: Words = Words(
    "what who when where which how why cual cuando quien cuanto cuantos donde como quel quelle quand combien comment wer wann wie wo welche welcher",
);
/// With one of these, "and can I …?" is a question of its own.
pub const AUXILIARIES: Words = Words("is are do does can must should will");

// Reading a question.

/// Common words of questions that a typo can be corrected to, though the index may lack them.
pub const OFTEN_MISTYPED: Words =
    Words("how who why what when where which long many much often the and for does have with need get");
/// Before the name of a source.
pub const IN_A_SOURCE: Words = Words("in en dans im");
pub const DRAFT: Words = Words("draft proposed borrador brouillon entwurf");
pub const EARLIER: Words =
    Words("old previous former earlier superseded archived antigua anterior ancienne alte alten");
pub const MEASURES: Phrases = Phrases(
    "how many,how much,how long,how old,how far,how often,how frequently,how soon,how big,wie viel,wie viele,wie lang,wie lange,wie alt,wie weit,wie oft,wie hoch,cuanto tiempo,combien temps",
);

// Requests that are no questions.

/// Folded phrases, separated by commas. These two are whole messages.
pub const MORE: Phrases = Phrases(
    "more,more please,tell me more,show more,show me more,go on,continue,the rest,show the rest,\
    mas,cuentame mas,sigue,continua,continuar,plus,la suite,suite,continuer,continuez,dis m en plus,mehr,weiter,mehr dazu",
);
pub const SOMETHING_ELSE: Phrases = Phrases(
    "that s not what i meant,thats not what i meant,that is not what i meant,not what i meant,\
    that s not what i asked,that s not it,not that,not that one,wrong answer,something else,anything else,\
    no es eso,no es lo que queria decir,eso no es lo que queria decir,no me referia a eso,otra cosa,\
    ce n est pas ca,ce n est pas ce que je voulais dire,autre chose,\
    das meinte ich nicht,das habe ich nicht gemeint,etwas anderes",
);
/// These are followed by a document's name.
pub const LOCATE: Phrases = Phrases(
    "where is,where s,wheres,where are,where can i find,where do i find,where can i get,where do i get,\
    find,send me,show me,link to,give me,donde esta,donde encuentro,donde puedo encontrar,ou est,ou se trouve,\
    ou trouver,ou puis je trouver,wo ist,wo finde ich",
);
pub const SUMMARISE: Phrases = Phrases(
    "summarise,summarize,summary of,give me a summary of,outline,outline of,sum up,resume,resumen de,\
    resumir,resumeme,resumez,resumer,resume de,fasse,fassen sie,zusammenfassung,zusammenfassung von",
);
pub const POLITE: Phrases = Phrases("can you,could you,no,nein,non,sorry");
/// These are followed by a number.
pub const CLAUSE: Words = Words(
    "clause section article paragraph clausula seccion articulo apartado paragraphe abschnitt klausel ziffer artikel punkt",
);
/// "What does clause 2 say?" asks for nothing but the clause.
pub const ASKING_WORDS: Words = Words("say says state states read show dice dit steht sagt");

// Reading a passage.

/// These begin a sentence that needs the one before it. They alone are not folded.
pub const REFERRING_BACK: Words =
    Words("It Its They Their This These That Those He She His Her Such However But Otherwise Therefore Then Both");
/// In a sentence that introduces a list or a table.
pub const POINTS_DOWN: Words = Words("following these below table siguientes suivants suivantes folgende folgenden");
/// These three mark a sentence that only says where a fact is.
pub const REFERS: Words = Words("see refer read consult check visit learn");
pub const TO_MORE: Words = Words("details detail information info guidance more");
pub const DESCRIBES: Words = Words("explains describes outlines");
/// In the first cell of the row for whatever the others don't name.
pub const CATCH_ALL: Words = Words("else elsewhere other others rest");

// Comparing a question with a verified answer's.

/// Two wordings of one question often differ in these alone.
pub const FILLER_WORDS: Words = Words(
    "allowed permitted possible ok okay may offer offers available option policy rules apply applies \
    get take bring company staff length",
);
/// Words that change what is asked, though most are stop words. Two questions must use the same groups of them.
pub const QUALIFIERS: [Words; 5] = [
    Words("not no never t without nicht kein ohne sin sans pas"),
    Words("before vor antes avant"),
    Words("after nach despues apres"),
    Words("give"),
    Words("must required mandatory compulsory"),
];
