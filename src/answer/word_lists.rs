//! The longer and the shared lists of words that the rules of answering look for. The words are folded.

/// Words with spaces between them.
#[derive(Clone, Copy)]
pub struct Words(&'static str);

impl Words {
    pub fn iter(self) -> impl Iterator<Item = &'static str> {
        self.0.split(' ')
    }

    pub fn has(self, word: &str) -> bool {
        // The search for a substring is many times quicker than splitting, and rules out most words.
        self.0.contains(word) && self.iter().any(|listed| listed == word)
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

/// These two are whole messages.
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

// Requests for a calculation, a list of documents, a comparison or the changes.

pub const REQUEST_OPENINGS: Phrases = Phrases(
    "can you,could you,would you,tell me,i want to know,i d like to know,i would like to know,do you know,calculate,compute,work out",
);
/// Each phrase is a group of words that stand for one another in a table's header or name.
pub const SYNONYMS: Phrases = Phrases(
    "company corporate firm organisation organization,customer client,supplier vendor,employee staff people person,\
    salary pay wage,quantity qty unit,department dept,average avg,maximum max,minimum min,location site,\
    job opening position vacancy role,price cost,value worth,percent percentage pct %",
);

// What to calculate.

pub const HOW_MANY: Phrases =
    Phrases("how many,number of,count,count of,how often,cuantos,cuantas,combien de,wie viele");
pub const HOW_MUCH: Phrases = Phrases("how much");
pub const SUM: Phrases = Phrases("total,totals,sum,add up,altogether,combined,suma,somme,summe");
pub const AVERAGE: Phrases = Phrases("average,avg,mean,promedio,moyenne,durchschnitt");
pub const MEDIAN: Phrases = Phrases("median");
pub const DISTINCT: Phrases = Phrases("different,distinct,unique");
pub const HIGHEST: Phrases = Phrases("highest,largest,biggest,greatest,longest,peak");
pub const LOWEST: Phrases = Phrases("lowest,smallest,shortest");
pub const MOST: Phrases = Phrases("most");
pub const LEAST: Phrases = Phrases("least,fewest");
pub const MOST_IN: Phrases = Phrases("most in,most on,most for");
pub const LEAST_IN: Phrases = Phrases("least in,least on,least for");
pub const TOP: Phrases = Phrases("top");
pub const BOTTOM: Phrases = Phrases("bottom");
pub const MAXIMUM: Phrases = Phrases("maximum,max");
pub const MINIMUM: Phrases = Phrases("minimum,min");
pub const DEAREST: Phrases = Phrases("most expensive,priciest,dearest,costliest,costs the most,cost the most");
pub const CHEAPEST: Phrases = Phrases("cheapest,least expensive,costs the least,cost the least");
pub const NEWEST: Phrases = Phrases("latest,newest,most recent,most recently");
pub const OLDEST: Phrases = Phrases("earliest,oldest");
pub const BY: Phrases = Phrases("by,per,each,every");
pub const LIST: Phrases = Phrases("which,what,list,show,show me,give me,name the,name all,when");
pub const WHO: Phrases = Phrases("who");
pub const NOT: Phrases = Phrases("not,no,non,without,except,excluding,other than,outside,missing");
pub const OR: Phrases = Phrases("or");

// What rows must keep to.

pub const LOWER_THAN: Phrases = Phrases("lower than,smaller than,cheaper than,shorter than");
pub const HIGHER_THAN: Phrases = Phrases("higher than,larger than,bigger than,longer than,exceed,exceeds,exceeded");
pub const EQUAL_TO: Phrases = Phrases("exactly,equal to,equals,=");
pub const UNTIL: Phrases = Phrases("until,by,up to,on or before");
pub const BEFORE: Phrases = Phrases("before,earlier than,prior to");
pub const SINCE: Phrases = Phrases("since,on or after");
pub const AFTER: Phrases = Phrases("after,later than");

// How a request speaks of a table.

pub const BEFORE_A_NAME: Words = Words("in from of on the our");
pub const TABLE_NOUNS: Words = Words(
    "file sheet spreadsheet workbook table tab csv excel data dataset report list log tracker register inventory",
);
/// In a table's name, these follow the word for what each row is.
pub const REGISTERS: Words = Words("list log register inventory directory roster");
pub const ROW_NOUNS: Words =
    Words("row rows entry entries record records item items line lines reading readings one ones");
/// Words that add no condition to a request.
pub const ABOUT_ROWS: Words = Words(
    "across overall currently right get got made make hold held located listed recorded logged received receive earned \
    generated brought spent spend paid sold based assigned owned owns belong work works working appear appears come \
    comes went go goes broken breakdown split grouped usage figure figures ever still marked us",
);
/// Stop words that make a question one about a rule or about the asker, or change which rows are meant.
pub const NOT_ABOUT_ROWS: Words = Words(
    "i my me can could may must should shall would why how if off out down same other against before after above below over under between more than nor few until",
);
/// These don't tell one column from another.
pub const GENERAL_HEADERS: Words = Words("name id date amount value level type");
pub const UNITS: Words = Words("$ € £ % usd eur gbp percent pct kg g lbs km mb gb mbps ms");
pub const UNIT_HEADERS: Words = Words("unit units currency");
pub const QUANTITIES: Words = Words("quantity qty units stock count headcount");
pub const PRICES: Words = Words("price cost fee rate");
pub const NOT_ADDITIVE: Words = Words("price rate rating score average avg age min max percent temperature time");
pub const PEOPLE: Words = Words("rep owner employee assignee salesperson manager person author agent name");
pub const YES: Words = Words("yes y true ja si oui ✓");
pub const NO: Words = Words("no n false nein non");

// Finding documents.

pub const FINDING: Phrases = Phrases(
    "list,find,find me,show,show me,give me,send me,search for,look for,i m looking for,i am looking for,looking for,\
    i need,which,what,what are,how many,where is,where s,where are,where can i find,is there,are there,do we have,\
    do you have,have we got,que,quels,welche",
);
pub const DETERMINERS: Words = Words("all any a an the our your of every some");
/// After the word for the documents, these ask only whether they exist.
pub const HAVING: Phrases = Phrases(
    "do we have,do you have,have we got,have you got,we have,you have,are there,is there,exist,are available,available,\
    can you see,can you read,can you search,can i see,do you know,do you know about,have you read,access to,that,which,\
    are,is,still,were,was,have been,on file,tienes,hay,as tu,avez vous,hast du,gibt es",
);
/// These come between that word and the subject.
pub const ABOUT: Phrases = Phrases(
    "about,on,of,for,with,in,from,under,regarding,related to,relating to,cover,covers,covering,called,named,\
    talk about,talks about,deal with,deals with,sobre,sur,uber,zu",
);
pub const MENTIONING: Words = Words("mention mentions mentioning contain contains containing discuss discusses");
pub const RECENT: Words = Words("new newest latest recent recently updated added changed modified edited published");
pub const ANY_DOCUMENT: Words = Words("document doc file documento dokument dokumente");
pub const DECKS: Words = Words("deck presentation slide powerpoint pptx");
pub const WORKBOOKS: Words = Words("spreadsheet workbook excel xlsx csv sheet");
pub const MAILS: Words = Words("email mail");
pub const OTHER_DOCUMENTS: Words = Words("agreement contract catalog catalogue list brochure faq specification minute");
pub const WHO_WROTE: Phrases = Phrases(
    "who wrote,who authored,who created,who made,who prepared,who sent,who is the author of,who s the author of,who is the author,\
    author of,quien escribio,qui a ecrit,wer schrieb",
);

// Comparing things, and versions.

pub const COMPARING: Words =
    Words("compare compared compares comparison differ differs difference differences different vs versus");
/// What each comparative compares.
pub const COMPARATIVES: [(Words, &str); 4] = [
    (Words("cheaper dearer expensive pricier cheapest"), "price"),
    (Words("faster slower quicker sooner longer shorter"), "time"),
    (Words("heavier lighter heaviest lightest"), "weight"),
    (
        Words("more less higher lower bigger larger smaller better worse stricter"),
        "",
    ),
];
pub const ON_A_POINT: Phrases = Phrases("on,regarding,in terms of,when it comes to,as to,about,by");
pub const CHANGING: Words = Words("changed change changes new updated updates added removed diff cambio geandert");
pub const BEFORE_CHANGES: Words = Words("show list main key summarise summarize");
pub const HISTORIES: Phrases = Phrases("revision history,version history,document history,change history,change log");
pub const BEFORE_A_REFERENCE: Words = Words("section clause table figure appendix page revision version");
pub const VERSIONS: Words =
    Words("version versions edition editions revision revisions old previous earlier last latest current draft");

// A post in a help channel.

/// A post that begins with one of these tells, and doesn't ask.
pub const ANNOUNCING: Phrases = Phrases(
    "reminder,a reminder,friendly reminder,fyi,psa,heads up,update,announcement,tip,pro tip,poll,solved,resolved,fixed,never mind,nevermind,ignore",
);
/// These lead up to what is asked, and are no part of it.
pub const ASKING_AROUND: Phrases = Phrases(
    "does anyone know,does anybody know,does someone know,anyone know,anybody know,do you know,do we know,who knows,any idea,any ideas,\
     can someone tell me,could someone tell me,can anyone tell me,can you tell me,could you tell me,can someone remind me,\
     can anyone remind me,can someone confirm,can anyone confirm,can someone explain,can someone point me to,can anyone point me to,\
     can anyone help,can someone help,i was wondering,just wondering,wondering,i need to know,need to know,i d like to know,\
     not sure,trying to find out,quick question,quick one,question",
);
/// Any other word that is set apart at the start of a post is taken for a name.
pub const CALLING_ALL: Words = Words(
    "all everyone everybody team folks guys people there help sorry so also ok okay question urgent please hr it",
);
/// A question with one of these is about the readers, unless it is also about the author.
pub const READERS: Words = Words("you your yours anyone anybody everyone everybody someone somebody questions");
pub const AUTHOR: Words = Words("i me my mine im ive we our us");
/// These come first in a question that takes yes or no.
pub const INVERTED_VERBS: Words = Words("is are am was were do does did can could may must should will would has have");
pub const SUBJECTS: Words = Words("i we there it the a an my our this that");

// A file that the asker has sent.

pub const THIS: Words =
    Words("this these that the my attached uploaded diese dieser dieses dem der die este esta el la ce cette le");
pub const FILES: Words = Words("file files attachment attachments upload pdf datei anhang archivo adjunto fichier");
/// These name the file only after "this", since the organisation has such things too.
pub const KINDS_OF_FILE: Words =
    Words("document doc sheet spreadsheet workbook table deck presentation dokument documento");
pub const FORGET: Words =
    Words("forget delete remove discard vergiss vergessen olvida olvide olvidar oublie oubliez oublier");
/// "Delete the contract I uploaded".
pub const SENT: Words = Words("sent uploaded attached shared");
/// A message with no other content word asks what the file is about.
pub const GIST: Words = Words(
    "say says contain read look tl dr tldr gist key main points takeaways overview summary outline show tell give quick short",
);
/// "Is this ok under the policy?" asks for a comparison.
pub const AGREEING: Words = Words(
    "comply complies compliant conflict conflicts contradict consistent check ok okay allowed line match matches fit fits",
);
